#pragma once

#include <array>

#include "skerry/algorithms.hpp"
#include "skerry/features.hpp"
#include "study/trial.hpp"

namespace skerry::app::study {

struct StudiedKernel {
  const char* name;
  Kernel kernel;
  std::unique_ptr<Trial> (*trial_of)(const Subject&);
  bool needs_square = true;
  bool has_hybrid = true;
  /// For `Kernel::operators`: what to plan for, and the variant that a kind of device runs.
  std::vector<OperatorUse> (*operators)() = nullptr;
  std::string (*variant_on)(DeviceKind device, int ranks) = nullptr;
};

constexpr StudiedKernel on_operators(const char* name, decltype(StudiedKernel::trial_of) trial_of,
                                     decltype(StudiedKernel::operators) operators,
                                     decltype(StudiedKernel::variant_on) variant_on) {
  return {name, Kernel::operators, trial_of, true, false, operators, variant_on};
}

inline constexpr std::array<StudiedKernel, 14> studied_kernels{{
    {.name = "spmv", .kernel = Kernel::spmv, .trial_of = spmv_trial, .needs_square = false},
    {.name = "spgemm", .kernel = Kernel::spgemm, .trial_of = spgemm_trial},
    {.name = "transpose",
     .kernel = Kernel::transpose,
     .trial_of = transpose_trial,
     .needs_square = false,
     .has_hybrid = false},
    {.name = "sptrsv", .kernel = Kernel::sptrsv, .trial_of = sptrsv_trial, .has_hybrid = false},
    {.name = "pagerank", .kernel = Kernel::pagerank, .trial_of = pagerank_trial},
    {.name = "color", .kernel = Kernel::color, .trial_of = color_trial},
    {.name = "components", .kernel = Kernel::components, .trial_of = components_trial},
    {.name = "bfs", .kernel = Kernel::bfs, .trial_of = bfs_trial},
    on_operators("cores", cores_trial, Cores::operators,
                 [](DeviceKind, int) { return std::string("peeling"); }),
    on_operators("strong", strong_trial, StrongComponents::operators,
                 [](DeviceKind device, int) {
                   return to_string(device == DeviceKind::cpu ? StrongVariant::depth_first
                                                              : StrongVariant::signatures);
                 }),
    on_operators(
        "betweenness", betweenness_trial,
        [] { return Betweenness::operators(betweenness_sample, false); },
        [](DeviceKind device, int ranks) {
          return to_string(device == DeviceKind::cpu && ranks == 1 ? BetweennessVariant::by_source
                                                                   : BetweennessVariant::lanes);
        }),
    on_operators(
        "communities", communities_trial, [] { return Communities::operators(false); },
        [](DeviceKind, int) { return to_string(CommunityVariant::leiden); }),
    on_operators("clustering", clustering_trial, Clustering::operators,
                 [](DeviceKind, int) { return std::string("forward"); }),
    on_operators("forest", forest_trial, Forest::operators,
                 [](DeviceKind device, int) {
                   return to_string(device == DeviceKind::cpu ? ForestVariant::kruskal
                                                              : ForestVariant::boruvka);
                 }),
}};

}  // namespace skerry::app::study
