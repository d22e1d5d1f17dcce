#pragma once

#include "skerry/detail/cpu/product_loops.hpp"
#include "skerry/detail/cpu/sparse_loops.hpp"
#include "skerry/detail/cpu/spgemm_loops.hpp"

namespace skerry::detail::cpu {

template <class S>
class SemiringLoops : public CpuSemiring {
 public:
  using T = typename S::Value;

  void clear(void* y, Extent items) const override {
    std::fill_n(as<T>(y) + items.offset, items.count, S::zero());
  }

  void add(const void* x, const LocalIndex* places, void* y, Extent items) const override {
    for (std::size_t i = items.offset; i < items.end(); ++i) {
      T& sum = as<T>(y)[places != nullptr ? places[i] : i];
      sum = S::add(sum, as<T>(x)[i]);
    }
  }

  void blend(const Blend& how, const void* x, MaskView mask, void* y, Extent items) const override {
    const bool scales = how.alpha.has_value();
    const bool keeps = how.beta.has_value();
    const T alpha = how.alpha.value_or(Scalar()).template get<T>();
    const T beta = how.beta.value_or(Scalar()).template get<T>();
    for (std::size_t i = items.offset; i < items.end(); ++i) {
      if (!mask.allows(i)) continue;
      const T term = scales ? S::multiply(alpha, as<T>(x)[i]) : as<T>(x)[i];
      as<T>(y)[i] = keeps ? S::add(term, S::multiply(beta, as<T>(y)[i])) : term;
    }
  }

  Scalar reduce(const void* a, const void* b, const LocalIndex* places,
                Extent items) const override {
    if (b == nullptr) return sum_of(items, [&](std::size_t i) { return as<T>(a)[i]; });
    return sum_of(items, [&](std::size_t i) {
      T first = as<T>(a)[i];
      if constexpr (std::is_same_v<T, Complex>) first = std::conj(first);
      return S::multiply(first, as<T>(b)[places != nullptr ? places[i] : i]);
    });
  }

  void multiply(const Laid& a, const void* x, void* y) const override {
    multiply_with<Products>(a, as<T>(x), as<T>(y));
  }

  void add_transposed(const Laid& a, const void* x, void* y,
                      LocalIndex first_column) const override {
    const auto visit = transposed_visitor(a, x, y, first_column);
    std::visit([&](const auto& layout) { layout.for_each({0, layout.height}, visit); }, a.layout);
  }

  void add_transposed_block(const Laid& a, std::size_t block, const void* x,
                            void* y) const override {
    std::get<Csb>(a.layout).for_each_in(block, transposed_visitor(a, x, y, 0));
  }

  void add_mirrored(const Laid* diagonal, const Laid& a, MirroredVectors vectors) const override {
    add_mirrored_with<Products, T>(diagonal, a, vectors);
  }

  void multiply_row(const DenseTerms& row, const void* x, std::size_t width,
                    void* y) const override {
    const T* values = as<T>(row.values);
    if (x == nullptr) {
      *as<T>(y) = reduce(values, nullptr, nullptr, {0, row.columns.size()}).template get<T>();
      return;
    }
    if (width == 1) {
      const auto term = [&](std::size_t i) {
        return S::multiply(values[i], as<T>(x)[row.columns[i]]);
      };
      *as<T>(y) = sum_of({0, row.columns.size()}, term).template get<T>();
      return;
    }
    clear(y, {0, width});
    for (const LocalIndex column : row.columns) {
      const T value = *values++;
      for (std::size_t j = 0; j < width; ++j)
        Products::add_term(as<T>(y)[j], value, as<T>(x)[column * width + j]);
    }
  }

  void scatter_row(const DenseTerms& row, const void* x, void* y) const override {
    const T* value = as<T>(row.values);
    for (const LocalIndex column : row.columns)
      Products::add_term(as<T>(y)[column], *value++, *as<T>(x));
  }

  LocalIndex* push(const Panel& a, SparseSpan x, Accumulator sums,
                   LocalIndex* found) const override {
    Sparse::for_each_term(
        a, x, [&](LocalIndex row, T term) { found = Sparse::accumulate(row, term, sums, found); });
    return found;
  }

  void push(const Panel& a, SparseSpan x, std::span<TermBin> bins) const override {
    Sparse::for_each_term(a, x, [=](LocalIndex row, T term) {
      bins[row / TermBin::stretch & (bins.size() - 1)].add(row, term);
    });
  }

  void push(const Panel& a, SparseSpan x, DenseSums dense) const override {
    Sparse::for_each_term(a, x, [dense](LocalIndex row, T term) {
      as<T>(dense.sums)[row] = S::add(as<T>(dense.sums)[row], term);
      dense.touched[row] = true;
    });
  }

  LocalIndex* add_touched(DenseSums dense, Extent rows, Accumulator sums,
                          LocalIndex* found) const override {
    for (auto row = static_cast<LocalIndex>(rows.offset); row < rows.end(); ++row) {
      if (dense.touched[row]) found = Sparse::accumulate(row, as<T>(dense.sums)[row], sums, found);
    }
    return found;
  }

  LocalIndex* add_terms(std::span<const std::byte> terms, Accumulator sums,
                        LocalIndex* found) const override {
    return Sparse::add_terms(terms, sums, found);
  }

  LocalIndex* add_entries(SparseSpan x, Accumulator sums, LocalIndex* found) const override {
    for (std::size_t i = 0; i < x.places.size(); ++i) {
      found = Sparse::accumulate(x.places[i], as<T>(x.values)[i], sums, found);
    }
    return found;
  }

  LocalIndex* pull(const Panel& a, Extent rows, Accumulator x, MaskView mask, Accumulator sums,
                   LocalIndex* found) const override {
    return Sparse::pull(a, rows, x, mask, sums, found);
  }

  void drain(std::span<const LocalIndex> rows, Accumulator sums, void* values) const override {
    Sparse::drain(rows, sums, as<T>(values));
  }

  void add_at(const RowTerms& row, const LocalIndex* positions, void* sums) const override {
    SpgemmLoops<S>::add_at(row, positions, as<T>(sums));
  }

  void sum_by_column(const RowTerms& row, std::span<const LocalIndex> columns, void* dense,
                     void* sums) const override {
    SpgemmLoops<S>::sum_by_column(row, columns, as<T>(dense), as<T>(sums));
  }

 private:
  using Products = ProductLoops<S>;
  using Sparse = SparseLoops<S>;

  template <class Term>
  static Scalar sum_of(Extent items, Term&& term) {
    std::array<T, 4> sums{S::zero(), S::zero(), S::zero(), S::zero()};
    std::size_t i = items.offset;
    for (; i + sums.size() <= items.end(); i += sums.size()) {
      for (std::size_t k = 0; k < sums.size(); ++k) sums[k] = S::add(sums[k], term(i + k));
    }
    for (; i < items.end(); ++i) sums[0] = S::add(sums[0], term(i));
    return Scalar(S::add(S::add(sums[0], sums[1]), S::add(sums[2], sums[3])));
  }

  static auto transposed_visitor(const Laid& a, const void* x, void* y, LocalIndex first_column) {
    const T* values = as<T>(a.values.bytes().data());
    return [=](LocalIndex row, LocalIndex column, LocalIndex at) {
      Products::add_term(as<T>(y)[column - first_column], values[at], as<T>(x)[row]);
    };
  }
};

}  // namespace skerry::detail::cpu
