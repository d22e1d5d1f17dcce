// A product of two matrices as its user sees it: operands of any layout, an estimate, and a result
// that is held, refilled or streamed.

#include <fmt/format.h>

#include <map>

#include "algebra/entrywise/operands.hpp"
#include "algebra/spgemm/estimate.hpp"
#include "algebra/spgemm/exact_product.hpp"
#include "algebra/spgemm/layers.hpp"
#include "algebra/spgemm/on_device.hpp"
#include "algebra/spgemm/stages.hpp"
#include "files/row_batches.hpp"
#include "skerry/detail/require.hpp"
#include "skerry/text.hpp"

namespace skerry::detail {
namespace {

void require_fit(const Factors& given) {
  const MatrixData& a = *given.a;
  require_product_shapes({a.rows->size(), a.columns->size()},
                         {given.b->rows->size(), given.b->columns->size()});
  require_same_grid(a, given.b->grid(), "B");
  if (given.mask) require_same_grid(a, given.mask->grid(), "the mask");
  if (!given.mask) return require(!given.complement, "there is no mask to complement");
  require_mask_shape({given.mask->rows->size(), given.mask->columns->size()},
                     {a.rows->size(), given.b->columns->size()});
}

SpgemmVariant usual_on(const Grid& grid) {
  return grid.plan().device.kind == DeviceKind::cpu ? SpgemmVariant::progressive
                                                    : SpgemmVariant::two_pass;
}

SpgemmSetup setup_for(const Grid& grid, const SemiringCode& code,
                      const MatrixProductOptions& options) {
  const bool on_cpu = grid.plan().device.kind == DeviceKind::cpu;
  const bool shares_memory = !grid.world().any(!on_cpu && !grid.device_info().unified_memory);
  const Growth growth = options.growth.value_or(
      grid.plan().tuning.growth.value_or(shares_memory ? Growth::in_place : Growth::by_copy));
  if (growth == Growth::in_place && !shares_memory) {
    throw Error(Fault::resources,
                "memory can grow in place only on a device that shares it with the host");
  }
  const auto planned = planned_variant<SpgemmVariant>(grid.plan());
  return {code, options.variant.value_or(planned.value_or(usual_on(grid))), growth};
}

// A grid of one column is a single layer.
std::unique_ptr<GridProduct> product_of(Factors factors, SpgemmSetup setup, double expected) {
  const Grid& grid = factors.a->grid();
  if (setup.variant == SpgemmVariant::layered) {
    setup.variant = usual_on(grid);
    if (grid.shape().columns > 1) return product_in_layers(std::move(factors), setup, expected);
  }
  if (stays_on_device(factors)) return product_on_device(std::move(factors), setup, expected);
  return std::make_unique<Summa>(std::move(factors), setup, expected);
}

class GridMatrixProduct final : public MatrixProductEngine {
 public:
  GridMatrixProduct(Factors given, const SpgemmSetup& setup)
      : given_(std::move(given)), setup_(setup) {
    Factors factors = aligned();
    // The estimate is the host's work, and a device that keeps the result can do without it.
    if (!stays_on_device(factors)) sizes_ = sizes_of(factors);
    prepare(std::move(factors));
  }

  ProductSize estimate() const override { return sizes().all; }
  SpgemmVariant variant() const override { return setup_.variant; }
  Index terms() const override { return terms_; }

  bool fits() const override {
    return !world_.any(bytes_needed() > static_cast<double>(context_.free_memory()));
  }

  void run() override {
    follow_operands();
    // Whatever was prepared for that matrix would never hear of another.
    if (world_.any(result_.use_count() > 1)) return refill();
    result_.reset();
    prepare_if_stale();
    const auto purpose = [&] {
      return fmt::format("a product of about {:.3g} entries", sizes().all.entries);
    };
    // What an earlier run holds counts as taken, but is about to go.
    if (!std::exchange(has_run_, false) && sizes_)
      context_.require_memory(bytes_needed(), purpose());
    require_exact();
    std::optional<Error> failure;
    try {
      terms_ = static_cast<Index>(world_.sum(product_->run(GridProduct::no_limit)));
    } catch (const Error& error) {
      product_.reset();
      if (error.fault() != Fault::resources) throw;
      failure = error;
    }
    if (failure)
      throw Error(Fault::resources, fmt::format("in {}: {}", purpose(), failure->what()));
    has_run_ = true;
  }

  std::shared_ptr<MatrixData> result() override {
    follow_operands();
    if (result_) {
      if (result_versions_ != versions()) refill();
      return result_;
    }
    prepare_if_stale();
    if (!has_run_) run();
    has_run_ = false;
    result_ = std::make_shared<MatrixData>(product_->take());
    result_->renewal = renewal_;
    result_versions_ = versions();
    return result_;
  }

  Index stream(const std::string& path) override {
    follow_operands();
    require_exact();
    product_.reset();
    const Factors all = aligned();
    const double expected = sizes().all.entries;
    const Buffer<Index> rows = global_rows(*all.a);
    std::map<Index, std::size_t> terms;  // By the first row of a batch.
    const auto make = [&](Index first, Index end, std::size_t room) {
      Factors some = all;
      some.a = std::make_shared<MatrixData>(rows_between(*all.a, rows, first, end, room));
      const double share =
          static_cast<double>(some.a->entries) / static_cast<double>(all.a->entries + 1);
      const auto batch = product_of(std::move(some), setup_, share * sizes().own);
      terms[first] = batch->run(room);
      return batch->take();
    };
    const Index entries = write_in_batches(context_, all.a->rows->size(), all.b->columns->size(),
                                           expected, make, path);
    std::size_t own = 0;
    for (const auto& [first, count] : terms) own += count;
    terms_ = static_cast<Index>(world_.sum(own));
    return entries;
  }

 private:
  struct Sizes {
    ProductSize all;
    double own;      // Entries.
    double passing;  // Entries beside those.
  };

  Sizes sizes_of(const Factors& factors) const {
    ProductSize own = estimate_block(*factors.a, *factors.b);
    // A layer's partial result knows no mask, and is there twice while it is sent.
    const int layers =
        setup_.variant == SpgemmVariant::layered ? factors.a->grid().shape().columns : 1;
    const double passing = layers > 1 ? 2 * std::min(own.terms, layers * own.entries) : 0;
    if (factors.mask && !factors.complement)
      own.entries =
          std::min(own.entries, static_cast<double>(factors.mask->local->shape().entries));
    return {world_.broadcast(ProductSize{world_.sum(own.terms), world_.sum(own.entries)}, 0),
            own.entries, passing};
  }

  // Only a single rank can be without them.
  const Sizes& sizes() const { return sizes_ ? *sizes_ : sizes_.emplace(sizes_of(aligned())); }

  double bytes_needed() const {
    return 1.15 * (sizes().own + sizes().passing) *
           static_cast<double>(bytes_of(setup_.code.type) + sizeof(LocalIndex));
  }

  Factors aligned() const {
    Factors factors = given_;
    factors.b = laid_as(given_.b, given_.a->columns, given_.b->columns);
    if (given_.mask) factors.mask = laid_as(given_.mask, given_.a->rows, given_.b->columns);
    return factors;
  }

  std::pair<std::uint64_t, std::uint64_t> versions() const {
    return {given_.a->version, given_.b->version};
  }

  void follow_operands() const {
    given_.a->bring_up_to_date();
    given_.b->bring_up_to_date();
  }

  void require_exact() {
    if (!setup_.code.can_overflow() || exact_versions_ == versions()) return;
    require_exact_product(given_, setup_.code);
    exact_versions_ = versions();
  }

  void refill() {
    require_exact();
    prepare_if_stale();
    product_->refill(*result_);
    result_versions_ = versions();
  }

  void prepare_if_stale() {
    if (!product_ || versions() != versions_) prepare(aligned());
  }

  void prepare(Factors factors) {
    has_run_ = false;
    product_.reset();
    SpgemmSetup watched = setup_;
    watched.on_progress = progress_on(factors.a->grid(), "multiplying");
    product_ = product_of(std::move(factors), std::move(watched), sizes_ ? sizes_->own : 0);
    versions_ = versions();
  }

  Factors given_;
  const Context& context_ = given_.a->grid().context();
  const Communicator& world_ = context_.world();
  SpgemmSetup setup_;
  mutable std::optional<Sizes> sizes_;
  std::pair<std::uint64_t, std::uint64_t> versions_;
  std::unique_ptr<GridProduct> product_;
  bool has_run_ = false;
  Index terms_ = 0;
  std::shared_ptr<MatrixData> result_;
  std::pair<std::uint64_t, std::uint64_t> result_versions_;
  std::optional<std::pair<std::uint64_t, std::uint64_t>> exact_versions_;
  std::shared_ptr<std::function<void()>> renewal_ =
      std::make_shared<std::function<void()>>([this] { result(); });
};

}  // namespace

std::unique_ptr<MatrixProductEngine> prepare_matrix_product(std::shared_ptr<const MatrixData> a,
                                                            std::shared_ptr<const MatrixData> b,
                                                            const SemiringCode& code,
                                                            const MatrixProductOptions& options) {
  Factors given{std::move(a), std::move(b), options.mask.data(), options.complement};
  require_fit(given);
  const SpgemmSetup setup = setup_for(given.a->grid(), code, options);
  return std::make_unique<GridMatrixProduct>(std::move(given), setup);
}

}  // namespace skerry::detail
