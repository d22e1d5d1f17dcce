#include <array>

#include "cpu/cpu_device.hpp"
#include "skerry/detail/exact_sum.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/detail/product_kernels.hpp"

namespace skerry::detail::cpu {
namespace {

class CpuVectorKernels final : public VectorKernels {
 public:
  explicit CpuVectorKernels(int threads)
      : threads_(threads), sums_(to_size(threads)), counts_(to_size(threads)) {}

  bool is_prepared(const void* /*code*/) const override { return true; }
  void forget(const void* /*code*/) override {}
  void prepare(const SemiringCode& /*code*/) override {}
  void prepare(const ExpressionCode& /*code*/) override {}

  void copy(const Array<LocalIndex>& from, std::size_t count, Array<LocalIndex>& to) override {
    parallel_for(threads_, count, [&](std::size_t i) { to.data()[i] = from.data()[i]; });
  }

  void gather(const SemiringCode& code, const Bytes& from, const Array<LocalIndex>& places,
              Extent items, Bytes& to) override {
    with_type(code.type, [&]<class T>(T) {
      parallel_for(threads_, items.count, [&](std::size_t k) {
        const std::size_t i = items.offset + k;
        as<T>(to.data())[i] = as<T>(from.data())[places.data()[i]];
      });
    });
  }

  void scatter(const SemiringCode& code, const Bytes& from, const Array<LocalIndex>& places,
               Extent items, bool adds, Bytes& to) override {
    in_shares(items.count, [&](std::size_t, Extent share) {
      share.offset += items.offset;
      if (adds) return code.cpu->add(from.data(), places.data(), to.data(), share);
      with_type(code.type, [&]<class T>(T) {
        for (std::size_t i = share.offset; i < share.end(); ++i)
          as<T>(to.data())[places.data()[i]] = as<T>(from.data())[i];
      });
    });
  }

  void blend(const SemiringCode& code, const Blend& how, const Bytes& x, const Bytes* mask,
             Bytes& y) override {
    in_shares(y.size() / bytes_of(code.type), [&](std::size_t, Extent share) {
      code.cpu->blend(how, x.data(), {as<bool>(data_of(mask)), how.complement}, y.data(), share);
    });
  }

  Scalar reduce(const SemiringCode& code, const Operands& in) override {
    const std::size_t parts = in_shares(in.count, [&](std::size_t part, Extent share) {
      sums_[part] = code.cpu->reduce(in.a.data(), data_of(in.b), data_of(in.places), share);
    });
    for (std::size_t part = 1; part < parts; ++part) {
      code.cpu->add(sums_[part].bytes.data(), nullptr, sums_[0].bytes.data(), {0, 1});
    }
    return sums_[0];
  }

  double bound_sizes(const SemiringCode& code, const Bytes& a, std::size_t count) override {
    return size_bound(code.type, {a.data(), count * bytes_of(code.type)}, code.zero, threads_);
  }

  void evaluate(const ExpressionCode& code, const Operands& in, Scalar s, Bytes& out) override {
    in_shares(in.count, [&](std::size_t, Extent share) {
      evaluate_some(code, in, s, share, out.data() + share.offset * bytes_of(code.result));
    });
  }

  // Counts first, so that the result keeps the order of its input.
  void select(const ExpressionCode& code, const Operands& in, Scalar s,
              SparseArrays& out) override {
    const std::size_t parts = in_shares(in.count, [&](std::size_t part, Extent share) {
      std::size_t count = 0;
      for_each_chosen(code, in, s, share, [&](std::size_t) { ++count; });
      counts_[part] = count;
    });
    out.count = 0;
    for (std::size_t part = 0; part < parts; ++part)
      out.count += std::exchange(counts_[part], out.count);
    const std::size_t bytes = bytes_of(code.type);
    in_shares(in.count, [&](std::size_t part, Extent share) {
      std::size_t to = counts_[part];
      for_each_chosen(code, in, s, share, [&](std::size_t i) {
        out.places.data()[to] =
            in.places != nullptr ? in.places->data()[i] : static_cast<LocalIndex>(i);
        std::memcpy(out.values.data() + to++ * bytes, in.a.data() + i * bytes, bytes);
      });
    });
  }

 private:
  template <class T>
  static const T* data_of(const Array<T>* array) {
    return array != nullptr ? array->data() : nullptr;
  }

  // Returns the number of shares.
  template <class Body>
  std::size_t in_shares(std::size_t count, Body&& body) const {
    const int parts = threads_for(count, threads_);
    parallel_shares(parts, count, [&](std::size_t part, std::size_t begin, std::size_t end) {
      body(part, Extent{begin, end - begin});
    });
    return to_size(parts);
  }

  static void evaluate_some(const ExpressionCode& code, const Operands& in, Scalar s, Extent items,
                            void* out) {
    if (in.b == nullptr) return code.evaluate(in.a.data(), in.a.data(), nullptr, s, items, out);
    code.evaluate(in.a.data(), in.b->data(), data_of(in.places), s, items, out);
  }

  template <class Visit>
  static void for_each_chosen(const ExpressionCode& code, const Operands& in, Scalar s,
                              Extent items, Visit&& visit) {
    std::array<bool, 1024> chosen{};
    for (std::size_t first = items.offset; first < items.end(); first += chosen.size()) {
      const std::size_t count = std::min(chosen.size(), items.end() - first);
      evaluate_some(code, in, s, {first, count}, chosen.data());
      for (std::size_t k = 0; k < count; ++k) {
        if (chosen[k]) visit(first + k);
      }
    }
  }

  int threads_;
  std::vector<Scalar> sums_;
  std::vector<std::size_t> counts_;
};

}  // namespace

std::unique_ptr<VectorKernels> make_vector_kernels(Resources resources) {
  return std::make_unique<CpuVectorKernels>(resources.threads);
}

}  // namespace skerry::detail::cpu
