#include "model/kernel_model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "model/analytics_models.hpp"
#include "model/apsp_model.hpp"
#include "model/bfs_model.hpp"
#include "model/spgemm_models.hpp"
#include "model/weights.hpp"
#include "probes/probes.hpp"
#include "skerry/detail/require.hpp"
#include "skerry/variants.hpp"

namespace skerry::autotune {

Hardware::Hardware(const Profile& profile, const DeviceProfile* device, int count,
                   const Launch& launch, const Plan& plan)
    : host(profile, launch, plan.threads.value()),
      processor(device != nullptr ? Processor(*device, count, launch) : host),
      world(profile, launch, Side::row, launch.ranks),
      row(profile, launch, Side::row, plan.grid.value().columns),
      column(profile, launch, Side::column, plan.grid.value().rows),
      straggling(launch.ranks > launch.ranks_per_node ? profile.straggling - 1 : 0),
      jitter(straggling * straggling_reads * profile.cpu.reference(straggling_set)) {
  if (device != nullptr || !profile.operators) return;
  // A probe that is far off was disturbed.
  const auto against = [&](double seconds, const Term& usual) {
    return std::clamp(seconds / (usual.weight * profile.cpu.reference(0) + 1e-30), 0.5, 2.0);
  };
  const OperatorTimes& times = *profile.operators;
  pace = {against(times.search, weights::probes::search),
          against(times.relaxation, weights::probes::relaxation),
          against(times.reduction, weights::probes::reduction),
          against(times.product, weights::probes::product)};
}

std::vector<std::string> only_variant(const char* name, const std::optional<std::string>& asked) {
  detail::require(
      asked.value_or(name) == name,
      fmt::format("there is no variant '{}'; the only one is {}", asked.value_or(""), name));
  return {name};
}

std::unique_ptr<KernelModel> model_of(Kernel kernel, const Features& features,
                                      const Workload& workload) {
  if (kernel == Kernel::spmv) return std::make_unique<ProductModel>(features, workload);
  if (kernel == Kernel::spmsv) return std::make_unique<SparseProductModel>(features, workload);
  if (kernel == Kernel::transpose) return std::make_unique<TransposeModel>(features, workload);
  if (kernel == Kernel::spgemm) return std::make_unique<SpgemmModel>(features, workload);
  if (kernel == Kernel::sptrsv) return std::make_unique<SolveModel>(features, workload);
  if (kernel == Kernel::triangles) return std::make_unique<TrianglesModel>(features, workload);
  if (kernel == Kernel::chain) return std::make_unique<ChainModel>(features);
  if (kernel == Kernel::sssp) return std::make_unique<SsspModel>(features, workload);
  if (kernel == Kernel::apsp) return std::make_unique<ApspModel>(features, workload);
  if (kernel == Kernel::pagerank) return std::make_unique<PageRankModel>(features, workload);
  if (kernel == Kernel::components) return std::make_unique<ComponentsModel>(features, workload);
  if (kernel == Kernel::color || kernel == Kernel::mis)
    return std::make_unique<GreedyModel>(features, workload, kernel == Kernel::color);
  if (kernel == Kernel::operators) return std::make_unique<OperatorModel>(features, workload);
  return std::make_unique<BfsModel>(features);
}

std::optional<DeviceChoice> requested_device(Kernel kernel, const PlanOptions& requested) {
  constexpr std::array on_one_processor{Kernel::transpose, Kernel::sptrsv, Kernel::triangles,
                                        Kernel::chain, Kernel::apsp};
  detail::require(requested.device.value_or(DeviceChoice{}).kind != DeviceKind::hybrid ||
                      std::ranges::count(on_one_processor, kernel) == 0,
                  "this runs on one processor at a time; choose --device cpu, gpu or opencl");
  const Sharing& sharing = requested.tuning.sharing;
  const bool reduces = std::ranges::count(requested.workload.operators, Operator::neighbor_reduce,
                                          &OperatorUse::kind) > 0;
  detail::require(!sharing.cpu_share || splits_rows(kernel) || reduces,
                  "this has no rows to share out; a hybrid picks a processor for each iteration");
  detail::require(!sharing.turn_length || !splits_rows(kernel),
                  "this takes no turns; a hybrid shares out its rows");
  if (kernel == Kernel::pagerank && requested.variant) {
    detail::require_variant_for(parse_pagerank_variant(*requested.variant),
                                requested.device.value_or(DeviceChoice{}).kind,
                                requested.workload.iterations.has_value());
  }
  const bool runs_on_cpu =
      !model_of(kernel, {}, {})->variants(requested.variant, DeviceKind::cpu).empty();
  if (!requested.device)
    return runs_on_cpu ? std::nullopt : std::optional(DeviceChoice{DeviceKind::opencl});
  if (kernel == Kernel::spmv && requested.variant)
    detail::require_variant_on(parse_product_variant(*requested.variant), requested.device->kind);
  if (kernel == Kernel::transpose && requested.variant)
    detail::require_variant_on(parse_transpose_variant(*requested.variant), requested.device->kind);
  return requested.device;
}

}  // namespace skerry::autotune
