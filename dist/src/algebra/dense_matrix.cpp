#include <fmt/format.h>

#include "algebra/direct_product.hpp"
#include "algebra/overflow.hpp"
#include "skerry/detail/dense_data.hpp"
#include "skerry/detail/require.hpp"

namespace skerry::detail {
namespace {

class DenseRowsProduct final : public DenseProductEngine {
 public:
  DenseRowsProduct(SharedMatrix matrix, const SemiringCode& code)
      : matrix_(operand_of(std::move(matrix))), code_(code) {}

  void multiply(const DenseData& x, DenseData& y) override {
    require_side("X", x, Along::columns);
    require_side("Y", y, Along::rows);
    if (x.width() != y.width())
      throw Error(Fault::bad_input,
                  fmt::format("X has {} columns, but Y {}", x.width(), y.width()));
    if (&x == &y) {
      DenseData other(y.distribution(), static_cast<Index>(y.width()), code_.type, {});
      multiply(x, other);
      y = std::move(other);
      return;
    }
    matrix_->bring_up_to_date();
    for (Index j = 0; code_.can_overflow() && to_size(j) < x.width(); ++j) {
      const VectorData factors = x.column(j);
      guard_.require_exact(factors, y.column(j), false, {}, nullptr);
    }
    if (std::exchange(width_, x.width()) != width_) product_.emplace(matrix_, code_, width_);
    product_.value().multiply(&x.array(), y.array(), false);
  }

 private:
  void require_side(const char* name, const DenseData& operand, Along along) const {
    require_layout(name, *operand.distribution(), *side_of(*matrix_, along),
                   [&] { return name_of_side(*matrix_, along); });
  }

  SharedMatrix matrix_;
  const SemiringCode& code_;
  ProductGuard guard_{matrix_, code_};
  std::size_t width_ = 0;
  std::optional<DirectProduct> product_;
};

}  // namespace

DenseData::DenseData(SharedDistribution distribution, Index columns, Type type, Scalar value)
    : distribution_(std::move(distribution)), type_(type), width_(to_size(columns)) {
  require(distribution_ != nullptr, "a dense matrix needs a distribution");
  require(columns > 0, "a dense matrix needs at least one column");
  const Grid& grid = distribution_->grid();
  const double count =
      static_cast<double>(distribution_->piece_size()) * static_cast<double>(columns);
  grid.context().require_memory(count * static_cast<double>(bytes_of(type)), "a dense matrix");
  grid.world().together([&] {
    if (count >= 0x1p32)
      throw Error(Fault::resources,
                  "a rank holds under 2^32 values of a dense matrix; use more ranks");
    array_ = std::make_unique<Bytes>(grid.device(), to_size(count) * bytes_of(type));
    fill(*array_, type, value, grid.threads());
  });
}

// The array goes before the distribution, which may be the last to keep its device.
DenseData& DenseData::operator=(DenseData&& other) noexcept {
  array_ = std::move(other.array_);
  distribution_ = std::move(other.distribution_);
  type_ = other.type_;
  width_ = other.width_;
  return *this;
}

void DenseData::require_column(Index number) const {
  if (number >= 0 && to_size(number) < width_) return;
  throw Error(
      Fault::bad_input,
      fmt::format("the column index {} lies outside a dense matrix of {} columns", number, width_));
}

VectorData DenseData::column(Index number) const {
  require_column(number);
  VectorData vector = VectorData::blank(distribution_, type_);
  with_kernels(distribution_->grid(), &bitwise_code(type_), [&](MatrixKernels& kernels) {
    kernels.copy(type_, distribution_->piece_size(), *array_, {to_size(number), width_},
                 vector.output().values, {});
  });
  return vector;
}

void DenseData::set_column(Index number, const VectorData& values) {
  require_column(number);
  require_layout("the vector", values, *distribution_, [] { return "the dense matrix's rows"; });
  with_kernels(distribution_->grid(), &bitwise_code(type_), [&](MatrixKernels& kernels) {
    kernels.copy(type_, distribution_->piece_size(), values.input().values, {}, *array_,
                 {to_size(number), width_});
  });
}

Buffer<std::byte> DenseData::values() const {
  const Grid& grid = distribution_->grid();
  const std::size_t bytes = width_ * bytes_of(type_);
  Buffer<std::byte> values = grid.world().together([&] {
    Buffer<std::byte> held(array_->size());
    const auto by_place = array_->read({0, array_->size()});
    parallel_for(grid.threads(), distribution_->piece_size(), [&](std::size_t position) {
      const LocalIndex place = distribution_->place_of(static_cast<LocalIndex>(position));
      std::copy_n(&by_place[place * bytes], bytes, &held[position * bytes]);
    });
    grid.device().wait();
    return held;
  });
  if (const Migration* migration = distribution_->migration())
    migration->to_owners(values.data(), bytes);
  return values;
}

void DenseData::set_piece(std::span<const std::byte> values) {
  const Grid& grid = distribution_->grid();
  const std::size_t bytes = width_ * bytes_of(type_);
  const Migration* migration = distribution_->migration();
  Buffer<std::byte> held = grid.world().together([&] {
    if (values.size() != array_->size()) {
      throw Error(
          Fault::bad_input,
          fmt::format("rank {} gives {} values for its {} rows of {}", grid.world().rank(),
                      values.size() / bytes_of(type_), distribution_->piece_size(), width_));
    }
    return migration != nullptr ? Buffer<std::byte>(values) : Buffer<std::byte>();
  });
  if (migration != nullptr) {
    migration->to_holders(held.data(), bytes);
    values = held;
  }
  const auto by_place = array_->write({0, array_->size()});
  parallel_for(grid.threads(), distribution_->piece_size(), [&](std::size_t position) {
    const LocalIndex place = distribution_->place_of(static_cast<LocalIndex>(position));
    std::copy_n(&values[position * bytes], bytes, &by_place[place * bytes]);
  });
}

std::unique_ptr<DenseProductEngine> prepare_dense_product(SharedMatrix matrix,
                                                          const SemiringCode& code) {
  return std::make_unique<DenseRowsProduct>(std::move(matrix), code);
}

}  // namespace skerry::detail
