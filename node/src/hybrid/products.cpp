// A product with a dense vector, on one processor or with its rows split between the two.

#include <numeric>

#include "hybrid/kernels.hpp"
#include "hybrid/side_by_side.hpp"

namespace skerry::detail::hybrid {
namespace {

class LoneProduct final : public LocalProduct {
 public:
  LoneProduct(Processors& processors, Side side, const Submatrix& matrix, const ProductSetup& setup)
      : processors_(processors),
        side_(side),
        entries_(static_cast<double>(matrix.entries())),
        product_(processors[side].product(matrix, setup)) {}

  void load(BlockValues values) override { product_->load(values); }
  void prepare_transposed() override { product_->prepare_transposed(); }
  void multiply(const Bytes& x, Bytes& y) override { ready_for(x, y).multiply(x, y); }
  void multiply_transposed(const Bytes& x, Bytes& y) override {
    ready_for(x, y).multiply_transposed(x, y);
  }

 private:
  LocalProduct& ready_for(const Bytes& x, const Bytes& y) {
    if (side_ == Side::cpu) show_cpu(&x);
    give_blank(side_, y);
    processors_.count_step(side_, entries_);
    return *product_;
  }

  Processors& processors_;
  Side side_;
  double entries_;
  std::unique_ptr<LocalProduct> product_;
};

class SplitProduct final : public LocalProduct {
 public:
  SplitProduct(Processors& processors, Device& owner, const Submatrix& matrix,
               const ProductSetup& setup, const RowSplit& split)
      : processors_(processors),
        owner_(owner),
        code_(setup.code),
        width_(matrix.width),
        both_(processors, owner, setup.code, split) {
    Both<Submatrix> parts{{static_cast<LocalIndex>(split.cpu_rows().size()), width_},
                          {matrix.height, width_}};
    for (const Portion& portion : matrix.portions) {
      parts.device.portions.push_back(split.part_of(portion, Side::device));
      Portion packed = split.packed(portion);
      if (packed.rows().height() > 0) parts.cpu.portions.push_back(std::move(packed));
    }
    for (const Side side : sides) products_[side] = processors[side].product(parts[side], setup);
  }

  void load(BlockValues values) override {
    for (const Side side : sides) products_[side]->load(values);
  }

  void prepare_transposed() override {
    for (const Side side : sides) products_[side]->prepare_transposed();
    cpu_terms_.emplace(owner_, width_ * bytes_of(code_.type));
    const HostView<LocalIndex> columns = all_columns_.emplace(owner_, width_).write({0, width_});
    std::iota(columns.begin(), columns.end(), 0);
  }

  void multiply(const Bytes& x, Bytes& y) override {
    give_blank(Side::device, y);
    const Frozen input(x);
    both_.run([&] { products_.device->multiply(x, y); },
              [&] { products_.cpu->multiply(x, both_.cpu_sums()); });
    both_.join(y);
  }

  // The CPU's rows have terms for all of y.
  void multiply_transposed(const Bytes& x, Bytes& y) override {
    const Array<LocalIndex>& rows = both_.cpu_rows();
    Bytes& own_x = both_.cpu_sums();
    Bytes& terms = cpu_terms_.value();
    show_cpu(&rows);
    give_blank(Side::cpu, terms);
    give_blank(Side::device, y);
    const Frozen input(x);
    both_.run([&] { products_.device->multiply_transposed(x, y); },
              [&] {
                processors_.cpu().vector_kernels().gather(code_, x, rows, {0, rows.size()}, own_x);
                products_.cpu->multiply_transposed(own_x, terms);
              });
    both_.join(terms, all_columns_.value(), true, y);
  }

 private:
  Processors& processors_;
  Device& owner_;
  const SemiringCode& code_;
  LocalIndex width_;
  SideBySide both_;
  Both<std::unique_ptr<LocalProduct>> products_;
  std::optional<Bytes> cpu_terms_;
  std::optional<Array<LocalIndex>> all_columns_;
};

std::optional<Side> only_side_with(ProductVariant variant) {
  const auto lacks = [&](DeviceKind kind) {
    return std::ranges::count(product_variants(kind), variant) == 0;
  };
  if (lacks(DeviceKind::cpu)) return Side::device;
  return lacks(DeviceKind::opencl) ? std::optional(Side::cpu) : std::nullopt;
}

}  // namespace

std::unique_ptr<LocalProduct> make_product(Processors& processors, Device& owner,
                                           const Submatrix& matrix, const ProductSetup& setup) {
  const std::size_t bytes = bytes_of(setup.code.type);
  const auto make = [&](double share) -> std::unique_ptr<LocalProduct> {
    if (share > 0 && share < 1) {
      const RowSplit split(row_lengths(matrix.portions), share);
      if (!split.cpu_rows().empty())
        return std::make_unique<SplitProduct>(processors, owner, matrix, setup, split);
    }
    const Side side = share < 1 ? Side::device : Side::cpu;
    return std::make_unique<LoneProduct>(processors, side, matrix, setup);
  };

  // In a solver x comes from the last y, so the trial has it written where that lies.
  std::optional<Bytes> x;
  std::optional<Bytes> y;
  const auto warm_up = [&](LocalProduct& product) {
    const std::size_t x_bytes = matrix.width * bytes;
    std::ranges::fill(x.emplace(owner, x_bytes).write({0, x_bytes}), std::byte{});
    y.emplace(owner, matrix.height * bytes);
    product.load({});
  };
  const auto run = [&](LocalProduct& product) {
    product.multiply(x.value(), y.value());
    give(memory_of(y.value()).is_on_cpu() ? Side::cpu : Side::device, x.value());
  };
  return fastest_split(
      processors,
      {static_cast<double>(matrix.entries()), static_cast<double>(matrix.width * bytes),
       static_cast<double>(matrix.height * bytes), only_side_with(setup.variant)},
      make, warm_up, run);
}

}  // namespace skerry::detail::hybrid
