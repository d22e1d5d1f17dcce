// The time of a product with a dense vector, for a block of e entries:
//
//     e · hypot(β_L · bytes, operations + scattered · α_L(hot columns))     the layout
//   + β_L · (piece + rows)                                                  the vectors
//   + α_N(R) + β_a2a(R) · expanded  +  α_N(C) + β_a2a(C) · folded           expand and fold

#include <algorithm>
#include <cmath>

#include "model/matrix_models.hpp"
#include "model/schedule_model.hpp"
#include "model/small_work.hpp"
#include "skerry/detail/format_costs.hpp"
#include "skerry/detail/formats/csb.hpp"
#include "skerry/detail/schedule/settings.hpp"
#include "skerry/variants.hpp"

namespace skerry::autotune {
namespace {

using detail::EntryCost;

// What each of a block's entries asks, in one layout.
class EntryTime {
 public:
  EntryTime(const Features& features, const BlockShare& block, const Workload& workload,
            const Plan& plan, const Processor& processor)
      : features_(features),
        block_(block),
        workload_(workload),
        processor_(processor),
        in_order_(plan.order == Order::natural) {}

  double seconds(ProductVariant variant) const {
    return processor_.device() != nullptr ? on_device(variant) : on_cpu(variant) / team_;
  }

  // What a product takes besides: its vectors, and starting and waiting.
  double overhead(ProductVariant variant) const {
    const double vectors = workload_.value_bytes * (block_.piece + block_.rows + block_.columns);
    const double streaming = uncached_ * processor_.seconds({.bytes = vectors}, {}, team_);
    if (processor_.device() != nullptr) return streaming + latency_on_device(variant);
    if (variant != ProductVariant::symmetric || team_ == 1)
      return streaming + processor_.launch(team_);
    // Mirror images that fall to other threads take further rounds, or temporary vectors.
    const double foreign = std::min(1.0, block_.scattered + features_.band * team_ / block_.rows);
    return streaming + 3 * processor_.launch(team_) +
           processor_.seconds({.operations = foreign * block_.rows * (team_ - 1) / 2}, {}, 1);
  }

 private:
  double on_cpu(ProductVariant variant) const {
    const bool mirrored = variant == ProductVariant::symmetric;
    EntryCost cost = cpu_cost(variant);
    // Only plain real products are vectorised, and their transposes are not.
    if (!workload_.plain_real || (workload_.transposed && !mirrored))
      cost.operations = std::max(cost.operations, mirrored ? 5.0 : 2.5);
    const double far_reads = variant == ProductVariant::csb || variant == ProductVariant::panels
                                 ? reads_in_blocks(variant)
                                 : far_read() * (mirrored || workload_.transposed ? 2 : 1);
    cost.operations += far_reads / figures_.operation;
    CostFigures figures = figures_;
    figures.bandwidth /= uncached_;
    return cost.seconds(workload_.value_bytes, figures) / (mirrored ? 2 : 1);
  }

  EntryCost cpu_cost(ProductVariant variant) const {
    const bool mirrored = variant == ProductVariant::symmetric;
    const double row_length = block_.entries / block_.rows / (mirrored ? 2 : 1);
    EntryCost by_rows = detail::csr_cost(row_length, column_bytes(true), mirrored);
    // A row whose length is a surprise costs a branch that is mispredicted.
    by_rows.operations += 20 * std::min(1.0, 5 * features_.degree_variation) / row_length;
    const EntryCost by_blocks =
        detail::bitmask_cost({3, 3}, 1 / block_fill_, std::pow(block_fill_ / 9, 4), mirrored);
    const EntryCost by_diagonals = detail::diagonals_cost(run_fill_, mirrored);
    switch (variant) {
      case ProductVariant::csr5:
        return {4.5, 4.5};
      case ProductVariant::bitmask:  // It saves bytes, but no instructions.
        return {by_blocks.index_bytes, std::max(by_blocks.operations, 1 + 24 / row_length)};
      case ProductVariant::csb:
        return {4, 2};
      case ProductVariant::panels:  // The terms of a row wait for each other.
        return {4, 2 + 4 * (1 - std::exp(-row_length * (1 + features_.degree_variation) *
                                         block_side() / block_.hot_columns))};
      case ProductVariant::symmetric:
        return std::min({by_rows, by_blocks, by_diagonals}, [&](EntryCost a, EntryCost b) {
          return a.seconds(workload_.value_bytes, figures_) <
                 b.seconds(workload_.value_bytes, figures_);
        });
      case ProductVariant::diagonals:  // Runs with gaps take masked loads.
        return {by_diagonals.index_bytes, by_diagonals.operations + 8 * (1 - run_fill_ / 32)};
      case ProductVariant::sliced:
        return {column_bytes(false) + 8 / row_length, 1 + 2 / row_length};
      default:
        return by_rows;
    }
  }

  double block_side() const { return figures_.cache / 4 / workload_.value_bytes; }

  // Within a block, only the first read of each cache line goes far.
  double reads_in_blocks(ProductVariant variant) const {
    const bool is_square = variant == ProductVariant::csb;
    const double height = is_square ? block_side() : detail::Csb::longest_side;
    const double per_line =
        block_.entries / block_.rows * height / (block_.hot_columns * workload_.value_bytes / 64);
    return far_read() / std::max(per_line, 1.0) / 2 +
           block_.scattered * miss(figures_.cache / 2) * (is_square ? 0.5 : 0.25);
  }

  double on_device(ProductVariant variant) const {
    const double row_length = block_.entries / block_.rows;
    const bool narrow_by_row = variant == ProductVariant::csr;
    double bytes = workload_.value_bytes + column_bytes(narrow_by_row) + 8 / row_length;
    if (variant == ProductVariant::diagonals)
      bytes = workload_.value_bytes + detail::diagonals_cost(run_fill_, false).index_bytes;
    // How far a kernel stays from the memory's bandwidth.
    const double slowness = variant == ProductVariant::csr
                                ? 1.15 + std::pow(features_.degree_variation, 2) / 3
                            : variant == ProductVariant::diagonals ? std::max(1.0, 16 / run_fill_)
                            : variant == ProductVariant::sliced    ? 1
                                                                   : 1.25;
    const double streaming = slowness * processor_.seconds({.bytes = bytes}, {}, 1);
    return std::hypot(streaming, 2 * far_read()) +
           (workload_.transposed ? processor_.seconds({.atomics = 1}, {}, 1) : 0);
  }

  // A kernel lasts at least as long as the reads that one work-item makes for the longest row.
  double latency_on_device(ProductVariant variant) const {
    const double longest =
        block_.entries / block_.rows * (1 + 8 * std::pow(features_.degree_variation, 2));
    const double reads = variant == ProductVariant::csr         ? 16 + longest / 16
                         : variant == ProductVariant::diagonals ? longest * 32 / run_fill_
                         : variant == ProductVariant::sliced    ? std::min(longest, 128.0)
                                                                : 10 + std::min(longest / 32, 32.0);
    // Waiting for a kernel takes a little less than also handing its result over.
    return 0.7 * processor_.hand_over(0) + 0.8 * reads * stall(0, processor_) +
           (variant == ProductVariant::csr5 ? 2 * processor_.launch(1) : 0);
  }

  double column_bytes(bool follows_band) const {
    const bool banded =
        follows_band && in_order_ && block_.scattered < 0.01 && features_.band < 1 << 14;
    return banded || block_.columns <= 1 << 16 ? 2 : 4;
  }

  // What a read in a working set takes over one from the first cache.
  double miss(double bytes) const {
    const auto read = [&](double set) { return processor_.seconds({.vertex = 1}, {0, set, 0}, 1); };
    return std::max(0.0, read(bytes) - read(0));
  }

  // The kernels keep more reads on their way than the probe does.
  double far_read() const {
    return 0.5 * block_.scattered * miss(workload_.value_bytes * block_.hot_columns);
  }

  const Features& features_;
  const BlockShare& block_;
  const Workload& workload_;
  const Processor& processor_;
  bool in_order_;
  CostFigures figures_ = processor_.figures();
  double team_ = team_for(block_.entries + block_.rows, processor_);
  double uncached_ =
      uncached((workload_.value_bytes + sizeof(LocalIndex)) * block_.entries, team_, processor_);
  double run_fill_ = in_order_ ? features_.run_fill : 1;
  double block_fill_ = in_order_ ? features_.block_fill : 1;
};

// For each entry, in reads from the first cache.
double layout_effort(ProductVariant variant, double run_fill) {
  if (variant == ProductVariant::csr || variant == ProductVariant::csr_adaptive) return 1.5;
  if (variant == ProductVariant::csb) return 16;
  if (variant == ProductVariant::diagonals || variant == ProductVariant::symmetric)
    return 4 + 30 / run_fill;
  return variant == ProductVariant::panels ? 8 : 4;
}

}  // namespace

std::vector<std::string> ProductModel::variants(const std::optional<std::string>& asked,
                                                DeviceKind device) const {
  const ProductVariant chosen = asked ? parse_product_variant(*asked) : ProductVariant{};
  std::vector<std::string> names;
  for (const ProductVariant variant : product_variants(device)) {
    if (asked ? variant == chosen : variant != ProductVariant::symmetric || features().symmetric)
      names.push_back(to_string(variant));
  }
  return names;
}

bool ProductModel::may_gain_by_schedule(const Plan& plan) const {
  return !workload_.transposed && workload_.plain_real &&
         ScheduleModel(share_under(plan), workload_.value_bytes, plan.tuning).may_gain();
}

Prediction ProductModel::predict(const Plan& plan, const Hardware& hardware) const {
  const ProductVariant variant = parse_product_variant(plan.variant);
  const Processor& processor = hardware.processor;
  const Processor& host = hardware.host;
  const BlockShare block = share_under(plan);
  const EntryTime entry(features(), block, workload_, plan, processor);
  const double border =
      block.ranks == 1 ? 0
                       : std::min(1.0, std::max(block.scattered, 0.0) * (1 - 1.0 / block.ranks));
  const double on_border =
      entry.seconds(variant == ProductVariant::symmetric ? ProductVariant::csr : variant);

  Prediction prediction = start(plan, hardware, 1.4);
  prediction.preparation +=
      block.entries *
      host.seconds({.operations = layout_effort(variant, features().run_fill)}, {}, host.threads());
  double per_entry = std::lerp(entry.seconds(variant), on_border, border);
  const bool scheduled = detail::is_scheduled(plan.tuning);
  if (scheduled) {
    const ScheduleModel schedule(block, workload_.value_bytes, plan.tuning);
    per_entry = schedule.seconds(processor, workload_.value_bytes);
    prediction.preparation += schedule.preparation(host);
    prediction.memory += detail::partitioning_bytes(plan.tuning, workload_.value_bytes,
                                                    block.entries, block.rows * block.hot_columns);
  }
  // Chunks are as even as tiles, however long a row is.
  prediction.compute =
      block.entries * per_entry + entry.overhead(scheduled ? ProductVariant::csr5 : variant);

  const auto exchange = [&](const Group& group, double values, double partners) {
    if (partners == 0) return;
    const double bytes = workload_.value_bytes * values;
    prediction.communication += group.all_to_all(bytes / partners, partners);
    prediction.compute += values * processor.seconds({.operations = 1}, {}, processor.threads()) +
                          processor.hand_over(bytes) + 3 * processor.launch(processor.threads());
  };
  exchange(hardware.column, block.expanded, block.expand_partners);
  exchange(hardware.row, block.folded, block.fold_partners);
  return prediction;
}

}  // namespace skerry::autotune
