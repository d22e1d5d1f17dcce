#include "algebra/overflow.hpp"
#include "communication/leader_first.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/detail/vector_data.hpp"
#include "skerry/error.hpp"

namespace skerry::detail {
namespace {

template <class Code>
VectorKernels& prepared(const Grid& grid, const Code& code) {
  VectorKernels& kernels = grid.device().vector_kernels();
  if (kernels.is_prepared(&code)) return kernels;
  try {
    compile_leader_first(grid, [&] { kernels.prepare(code); });
  } catch (const Error&) {
    // Ranks that did succeed must not skip the next try, which the others will join.
    kernels.forget(&code);
    throw;
  }
  return kernels;
}

void require_like(const char* name, const VectorData& vector, const VectorData& x) {
  require_layout(name, vector, *x.distribution(), [] { return "x"; });
}

Operands operands_of(const VectorData& a, const VectorData* b) {
  if (b != nullptr) require_like("y", *b, a);
  const SparseArrays& first = a.input();
  return {first.values, b != nullptr ? &b->input().values : nullptr,
          a.is_sparse() ? &first.places : nullptr, first.count};
}

// On the host, since no device can tell of an overflow.
void rehearse(const ExpressionCode& code, const Grid& grid, const Operands& in, Scalar s) {
  if (code.rehearse == nullptr) return;
  grid.world().together([&] {
    const bool has_b = in.b != nullptr && in.b != &in.a;
    const auto a = in.a.read({0, in.count * bytes_of(code.type)});
    const auto b = has_b ? in.b->read({0, in.b->size()}) : in.a.read({0, 0});
    std::optional<HostView<const LocalIndex>> places;
    if (has_b && in.places != nullptr) places.emplace(in.places->read({0, in.count}));
    parallel_chunks(grid.threads(), in.count, 1 << 14, [&](std::size_t begin, std::size_t end) {
      code.rehearse(a.data(), has_b ? b.data() : a.data(), places ? places->data() : nullptr, s,
                    {begin, end - begin});
    });
  });
}

}  // namespace

VectorKernels& kernels_for(const Grid& grid, const SemiringCode& code) {
  return prepared(grid, code);
}

void evaluate(const ExpressionCode& code, const VectorData& a, const VectorData* b, Scalar s,
              VectorData& out) {
  require_like("the result", out, a);
  const Operands in = operands_of(a, b);
  VectorKernels& kernels = prepared(a.grid(), code);
  rehearse(code, a.grid(), in, s);
  kernels.evaluate(code, in, s, out.output().values);
  if (in.places != nullptr && &out != &a) kernels.copy(*in.places, in.count, out.output().places);
  out.output().count = in.count;
  out.written();
}

void select(const ExpressionCode& code, const VectorData& a, const VectorData* b, Scalar s,
            VectorData& out) {
  if (&out == &a)
    throw Error(Fault::bad_input, "select needs another vector than x for its result");
  require_like("the result", out, a);
  const Operands in = operands_of(a, b);
  rehearse(code, a.grid(), in, s);
  prepared(a.grid(), code).select(code, in, s, out.output());
}

// The ranks' sums are added in their order, so that all get the same bits.
Scalar reduce(const SemiringCode& code, const VectorData& a, const VectorData* b) {
  const Operands in = operands_of(a, b);
  if (code.can_overflow()) require_exact_sum(code, a, b);
  const Scalar own = prepared(a.grid(), code).reduce(code, in);
  a.grid().wait();
  if (a.grid().world().size() == 1) return own;
  Scalar sum = code.zero;
  for (const Scalar& part : a.grid().world().allgather(own))
    code.cpu->add(part.bytes.data(), nullptr, sum.bytes.data(), {0, 1});
  return sum;
}

void blend(const SemiringCode& code, const Blend& how, const VectorData& x, VectorData& y) {
  require_like("y", y, x);
  if (code.can_overflow()) require_exact_update(code, how, x, y);
  if (how.beta) y.input();
  prepared(x.grid(), code).blend(code, how, x.input().values, nullptr, y.output().values);
  y.written();
}

void scatter(const SemiringCode& code, const VectorData& x, bool adds, VectorData& y) {
  if (!x.is_sparse()) return blend(code, {}, x, y);
  require_like("y", y, x);
  if (adds && code.can_overflow() && code.is_plus_times)
    require_exact_update(
        code, {.beta = with_integer(code.type, []<class T>(T) { return Scalar(T{1}); })}, x, y);
  const SparseArrays& entries = x.input();
  y.input();
  prepared(x.grid(), code)
      .scatter(code, entries.values, entries.places, {0, entries.count}, adds, y.output().values);
  y.written();
}

}  // namespace skerry::detail
