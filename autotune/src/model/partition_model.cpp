#include "model/partition_model.hpp"

#include <cmath>

#include "model/build_model.hpp"
#include "model/graph_shape.hpp"

namespace skerry::autotune {
namespace {

class PartitionedModel final : public KernelModel {
 public:
  PartitionedModel(Kernel kernel, const Features& features, Workload workload)
      : kernel_(kernel), features_(features), workload_(std::move(workload)) {}

  std::vector<std::string> variants(const std::optional<std::string>& asked,
                                    DeviceKind device) const override {
    return plain_->variants(asked, device);
  }
  std::optional<std::string> scheduled_variant() const override {
    return plain_->scheduled_variant();
  }
  bool is_addressable(const Plan& plan) const override {
    return plain_->is_addressable(in_ranges(plan));
  }

  Prediction predict(const Plan& plan, const Hardware& hardware) const override {
    const int ranks = plan.grid.value().rows * plan.grid.value().columns;
    Prediction prediction =
        model_of(kernel_, in_regions(ranks), workload_)->predict(in_ranges(plan), hardware);
    // The pattern is built once more, and searching it takes about as long again.
    Plan on_host = plan;
    on_host.order = Order::degree;
    Hardware host = hardware;
    host.processor = hardware.host;
    prediction.preparation += 2 * seconds_to_build(features_, on_host, host);
    prediction.memory += features_.entries / ranks * (sizeof(Tuple) + 2 * sizeof(LocalIndex));
    if (kernel_ == Kernel::spmv || kernel_ == Kernel::spmsv || kernel_ == Kernel::spgemm)
      return prediction;
    const double result_bytes = features_.vertices / ranks * sizeof(Index);
    prediction.communication += hardware.world.all_to_all(result_bytes / ranks, ranks - 1);
    return prediction;
  }

 private:
  static Plan in_ranges(Plan plan) {
    plan.order = Order::natural;
    return plan;
  }

  // The edges that leave a region are those near its surface.
  Features in_regions(int ranks) const {
    if (!GraphShape(features_).is_lattice()) return features_;
    const double dimension = 1 + std::log2(std::max(features_.growth, 2.0));
    const double piece = std::max(features_.vertices / ranks, 1.0);
    Features features = features_;
    features.locality = 0.99;
    features.band = piece * std::min(dimension * std::pow(piece, -1 / dimension), 1.0);
    features.run_fill = features.block_fill = 1;
    return features;
  }

  Kernel kernel_;
  Features features_;
  Workload workload_;
  std::unique_ptr<KernelModel> plain_ = model_of(kernel_, features_, workload_);
};

}  // namespace

// A solve follows the numbering, triangles go by degree, and the rest send the same however it
// lies.
bool may_gain_by_partition(Kernel kernel, const Features& features) {
  constexpr std::array others{Kernel::sptrsv, Kernel::apsp, Kernel::transpose, Kernel::chain,
                              Kernel::triangles};
  const GraphShape shape(features);
  return std::ranges::count(others, kernel) == 0 && features.is_square() && shape.is_lattice() &&
         shape.locality() < 0.9;
}

std::unique_ptr<KernelModel> partitioned_model_of(Kernel kernel, const Features& features,
                                                  const Workload& workload) {
  return std::make_unique<PartitionedModel>(kernel, features, workload);
}

}  // namespace skerry::autotune
