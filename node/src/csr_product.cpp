#include "skerry/csr_product.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <functional>

#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/exact_sum.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/detail/product_kernels.hpp"
#include "skerry/detail/require.hpp"

namespace skerry::detail {
namespace {

std::vector<LocalIndex> row_lengths_of(const CsrPattern& pattern) {
  const auto& [width, offsets, columns] = pattern;
  require(width >= 0, "a matrix cannot have a negative width");
  require(!offsets.empty() && offsets.front() == 0 && offsets.back() == std::ssize(columns) &&
              std::ranges::is_sorted(offsets),
          fmt::format("the offsets must rise from 0 to the {} entries", columns.size()));
  std::vector<LocalIndex> lengths(offsets.size() - 1);
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    const auto row = columns.subspan(to_size(offsets[i]), to_size(offsets[i + 1] - offsets[i]));
    lengths[i] = static_cast<LocalIndex>(row.size());
    if (row.empty() || (row.front() >= 0 && row.back() < width &&
                        std::ranges::adjacent_find(row, std::greater_equal()) == row.end()))
      continue;
    throw Error(Fault::bad_input,
                fmt::format("the columns of row {} must ascend, from 0 to under {}", i, width));
  }
  return lengths;
}

// A copy of a matrix of integers, by which a product that would overflow is refused.
class ExactRows {
 public:
  ExactRows(const CsrPattern& pattern, const SemiringCode& code, int threads)
      : offsets_(pattern.offsets), columns_(pattern.columns), code_(code), threads_(threads) {
    for (std::size_t row = 1; row < offsets_.size(); ++row)
      longest_ = std::max(longest_, offsets_[row] - offsets_[row - 1]);
  }

  void load(std::span<const std::byte> values) {
    values_ = Buffer<std::byte>(values);
    largest_ = bound_on(values_);
  }

  void require_fit(std::span<const std::byte> x) const {
    if (surely_fits(bound_of(code_.is_min_plus, largest_, bound_on(x), longest_), code_.type))
      return;
    parallel_for(threads_, offsets_.size() - 1, [&](std::size_t row) {
      ExactSum sum(code_.type, code_.is_min_plus);
      for (std::size_t at = to_size(offsets_[row]); at < to_size(offsets_[row + 1]); ++at)
        sum.add(integer_at(code_.type, values_.data(), at),
                integer_at(code_.type, x.data(), to_size(columns_[at])));
      if (!sum.value()) refuse_overflow(fmt::format("entry {} of the product", row), code_.type);
    });
  }

 private:
  double bound_on(std::span<const std::byte> values) const {
    return size_bound(code_.type, values, code_.zero, threads_);
  }

  Buffer<std::int32_t> offsets_;
  Buffer<std::int32_t> columns_;
  Buffer<std::byte> values_;
  const SemiringCode& code_;
  int threads_;
  std::int32_t longest_ = 0;
  double largest_ = 0;
};

class OnDevice final : public CsrEngine {
 public:
  OnDevice(const CsrPattern& pattern, const SemiringCode& code, const Plan& plan)
      : threads_(plan.threads.value_or(omp_get_max_threads())), bytes_(bytes_of(code.type)) {
    const ProductVariant variant = detail::variant_for<ProductVariant>(plan);
    require_variant_on(variant, plan.device.kind);
    require(variant != ProductVariant::symmetric, "the variant symmetric needs a Matrix");
    require(threads_ >= 1, "a product needs at least one thread");
    require_valid(plan.tuning, variant, code.type);
    device_ = Device::open(plan.device, plan.limits, threads_, plan.tuning.sharing);
    const Submatrix matrix = in_shards(pattern);
    x_bytes_ = matrix.width * bytes_;
    y_bytes_ = matrix.height * bytes_;
    product_ = device_->product(matrix, {code, variant, plan.tuning, threads_});
    if (code.can_overflow()) exact_.emplace(pattern, code, threads_);
    if (plan.device.kind == DeviceKind::cpu) return;
    x_.emplace(*device_, x_bytes_);
    y_.emplace(*device_, y_bytes_);
  }

  const DeviceInfo& device_info() const override { return device_->info(); }

  void load(std::span<const std::byte> values) override {
    require_length("there are", values.size(), shards_.back().end() * bytes_, "entries");
    std::vector<Buffer<std::byte>> copies;
    copies.reserve(shards_.size());
    for (const Extent shard : shards_)
      copies.emplace_back(values.subspan(shard.offset * bytes_, shard.count * bytes_));
    product_->load(copies);
    if (exact_) exact_->load(values);
    device_->wait();
  }

  void multiply(std::span<const std::byte> x, std::span<std::byte> y) override {
    require_length("x has", x.size(), x_bytes_, "columns");
    require_length("y has", y.size(), y_bytes_, "rows");
    require(!std::less()(x.data(), y.data() + y.size()) ||
                !std::less<const std::byte*>()(y.data(), x.data() + x.size()),
            "x and y must not overlap");
    if (exact_) exact_->require_fit(x);
    if (!x_ || !y_) {
      Bytes result(y);
      return product_->multiply(Bytes({const_cast<std::byte*>(x.data()), x.size()}), result);
    }
    std::ranges::copy(x, x_->write({0, x.size()}).begin());
    product_->multiply(*x_, *y_);
    std::ranges::copy(y_->read({0, y.size()}), y.begin());
    device_->wait();
  }

 private:
  void require_length(const char* subject, std::size_t given, std::size_t needed,
                      const char* what) const {
    if (given == needed) return;
    throw Error(Fault::bad_input, fmt::format("{} {} values for {} {}", subject, given / bytes_,
                                              needed / bytes_, what));
  }

  // Half an allocation leaves a layout room for padding.
  Submatrix in_shards(const CsrPattern& pattern) {
    const std::vector<LocalIndex> lengths = row_lengths_of(pattern);
    const std::size_t limit =
        device_->info().largest_allocation / 2 / std::max(bytes_, sizeof(LocalIndex));
    Submatrix matrix{static_cast<LocalIndex>(lengths.size()),
                     static_cast<LocalIndex>(pattern.width)};
    for (const Extent rows : ranges_within(lengths, limit)) {
      Panel panel = Panel::with_room(rows.offset, matrix.width,
                                     std::span(lengths).subspan(rows.offset, rows.count), 0);
      const Extent entries{to_size(pattern.offsets[rows.offset]), panel.own_columns.size()};
      std::copy_n(pattern.columns.data() + entries.offset, entries.count, panel.own_columns.data());
      matrix.portions.push_back({panel.first_row, matrix.width, std::move(panel.offsets),
                                 panel.columns, std::move(panel.own_columns), shards_.size()});
      shards_.push_back(entries);
    }
    return matrix;
  }

  int threads_;
  std::size_t bytes_;
  std::size_t x_bytes_ = 0;
  std::size_t y_bytes_ = 0;
  std::vector<Extent> shards_;  // Their entries.
  std::unique_ptr<Device> device_;
  std::unique_ptr<LocalProduct> product_;
  std::optional<Bytes> x_;  // Unless the CPU works alone.
  std::optional<Bytes> y_;
  std::optional<ExactRows> exact_;
};

}  // namespace

std::unique_ptr<CsrEngine> prepare_csr(const CsrPattern& pattern, const SemiringCode& code,
                                       const Plan& plan) {
  return std::make_unique<OnDevice>(pattern, code, plan);
}

}  // namespace skerry::detail
