#pragma once

#include <array>

#include "skerry/features.hpp"
#include "study/trial.hpp"

namespace skerry::app::study {

struct StudiedKernel {
  const char* name;
  Kernel kernel;
  std::unique_ptr<Trial> (*trial_of)(const Subject&);
  bool needs_square = true;
  bool has_hybrid = true;
};

inline constexpr std::array<StudiedKernel, 8> studied_kernels{{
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
}};

}  // namespace skerry::app::study
