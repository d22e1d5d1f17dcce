#include "in_turns.hpp"
#include "skerry/detail/vector_data.hpp"
#include "skerry/error.hpp"

namespace skerry::detail {
namespace {

template <class Code>
VectorKernels& prepared(const Grid& grid, const Code& code) {
  VectorKernels& kernels = grid.device().vector_kernels();
  if (kernels.is_prepared(&code)) return kernels;
  try {
    compile_in_turns(grid, [&] { kernels.prepare(code); });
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

}  // namespace

VectorKernels& kernels_for(const Grid& grid, const SemiringCode& code) {
  return prepared(grid, code);
}

void evaluate(const ExpressionCode& code, const VectorData& a, const VectorData* b, Scalar s,
              VectorData& out) {
  require_like("the result", out, a);
  const Operands in = operands_of(a, b);
  VectorKernels& kernels = prepared(a.grid(), code);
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
  prepared(a.grid(), code).select(code, operands_of(a, b), s, out.output());
}

// The ranks' sums are added in their order, so that all get the same bits.
Scalar reduce(const SemiringCode& code, const VectorData& a, const VectorData* b) {
  const Scalar own = prepared(a.grid(), code).reduce(code, operands_of(a, b));
  a.grid().wait();
  if (a.grid().world().size() == 1) return own;
  Scalar sum = code.zero;
  for (const Scalar& part : a.grid().world().allgather(own))
    code.cpu->add(part.bytes.data(), nullptr, sum.bytes.data(), {0, 1});
  return sum;
}

void blend(const SemiringCode& code, const Blend& how, const VectorData& x, VectorData& y) {
  require_like("y", y, x);
  if (how.beta) y.input();
  prepared(x.grid(), code).blend(code, how, x.input().values, nullptr, y.output().values);
  y.written();
}

void scatter(const SemiringCode& code, const VectorData& x, bool adds, VectorData& y) {
  if (!x.is_sparse()) return blend(code, {}, x, y);
  require_like("y", y, x);
  const SparseArrays& entries = x.input();
  y.input();
  prepared(x.grid(), code)
      .scatter(code, entries.values, entries.places, {0, entries.count}, adds, y.output().values);
  y.written();
}

}  // namespace skerry::detail
