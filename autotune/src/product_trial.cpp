#include "product_trial.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "skerry/detail/parallel.hpp"
#include "skerry/error.hpp"
#include "time_runs.hpp"

namespace skerry::autotune {
namespace {

using detail::VectorData;

// In [1, 2).
double weight_of(const Distribution& distribution, std::size_t position) {
  const Index index = distribution.partition().index(distribution.grid().world().rank(), position);
  return 1 + static_cast<double>(detail::mix(detail::to_size(index)) >> 44) * 0x1p-20;
}

VectorData trial_vector(const VectorData::Shared& distribution, detail::Type type) {
  VectorData x = VectorData::dense(distribution, type, {});
  detail::with_type(type, [&]<class T>(T) {
    auto piece = x.grid().world().together([&] { return Buffer<T>(distribution->piece_size()); });
    detail::parallel_for(x.grid().threads(), piece.size(), [&](std::size_t i) {
      const double weight = weight_of(*distribution, i);
      piece[i] = static_cast<T>(std::is_integral_v<T> ? std::floor(8 * (weight - 1)) : weight);
    });
    x.set_piece(std::as_bytes(std::span(piece)));
  });
  return x;
}

}  // namespace

ProductTrial::Fingerprint ProductTrial::fingerprint_of(const VectorData& y) {
  const Buffer<std::byte> bytes = y.values();
  std::array<double, 3> sums{};
  detail::with_type(y.type(), [&]<class T>(T) {
    for (std::size_t i = 0; i < bytes.size() / sizeof(T); ++i) {
      const T entry = detail::as<T>(bytes.data())[i];
      const double value =
          static_cast<double>(std::real(entry)) + 2 * static_cast<double>(std::imag(entry));
      const double weight = weight_of(*y.distribution(), i);
      const bool bounded = std::abs(value) < (std::is_integral_v<T> ? 0x1p62 : 0x1p900);
      sums[0] += bounded ? weight * value : 0;
      sums[1] += bounded ? weight * std::abs(value) : 0;
      sums[2] += bounded ? 0 : weight;
    }
  });
  y.grid().world().sum_each<double>(sums);
  return y.grid().world().broadcast(Fingerprint{sums[0], sums[1], sums[2]}, 0);
}

Measurement ProductTrial::of(const detail::MatrixData& matrix, detail::ProductEngine& product,
                             int runs) {
  const VectorData x = trial_vector(transposed_ ? matrix.rows : matrix.columns, matrix.type);
  VectorData y = VectorData::dense(transposed_ ? matrix.columns : matrix.rows, matrix.type, {});
  const auto multiply = [&] { product.multiply(x, y, transposed_, {}, nullptr); };
  multiply();
  const Fingerprint found = fingerprint_of(y);
  if (!first_) first_ = found;
  const double tolerance = matrix.type == detail::Type::f32 ? 1e-4 : 1e-9;
  if (std::abs(found.sum - first_->sum) > tolerance * first_->size ||
      found.unbounded != first_->unbounded) {
    throw Error(Fault::check_failed,
                fmt::format("the variant {} in {} order gives another product than the first plan",
                            product.plan().variant, to_string(product.plan().order)));
  }
  multiply();  // The check has emptied the caches.
  return time_runs(matrix, runs, multiply);
}

}  // namespace skerry::autotune
