#pragma once

#include <memory>

#include "skerry/detail/device.hpp"

namespace skerry::detail::cpu {

/// What the kernels may use.
struct Resources {
  int threads;
  bool avx2;
};

std::unique_ptr<Device> open_device(const DeviceLimits& limits, int threads);

std::unique_ptr<BfsKernels> make_bfs_kernels(const BfsGraph& graph, BfsState& state,
                                             Resources resources);
std::unique_ptr<ProbeKernels> make_probe_kernels(Array<std::uint32_t>& zeros, Resources resources);
std::unique_ptr<VectorKernels> make_vector_kernels(Resources resources);
std::unique_ptr<MatrixKernels> make_matrix_kernels(Resources resources);
std::unique_ptr<CombinationKernels> make_combination_kernels(Type type, Resources resources);
std::unique_ptr<LocalProduct> make_strip_product(const Submatrix& matrix, const ProductSetup& setup,
                                                 Resources resources);
std::unique_ptr<LocalProduct> make_csb_product(const Submatrix& matrix, const ProductSetup& setup,
                                               Resources resources);
std::unique_ptr<LocalProduct> make_symmetric_product(const Submatrix& matrix,
                                                     const ProductSetup& setup,
                                                     Resources resources);
std::unique_ptr<SparseKernels> make_sparse_kernels(const TwoWayPanels& matrix,
                                                   const SemiringCode& code, std::size_t longest,
                                                   Resources resources);
std::unique_ptr<TransposeKernels> make_transpose_kernels(const Panel& panel, Type type,
                                                         TransposeVariant variant,
                                                         Resources resources);
std::unique_ptr<SpgemmKernels> make_spgemm_kernels(const SpgemmSetup& setup, Resources resources);
std::unique_ptr<SolveKernels> make_solve_kernels(TriangularRows& system, const SolveSetup& setup,
                                                 Resources resources);
void fill_chain_table(std::span<const Index> dimensions, ChainTable& table, Resources resources);
std::unique_ptr<OperatorKernels> make_operator_kernels(const LocalVertices& vertices,
                                                       Resources resources);
std::unique_ptr<GreedyKernels> make_greedy_kernels(const GreedySetup& setup, Resources resources);
std::unique_ptr<TileKernels> make_tile_kernels(const TileSetup& setup, Resources resources);
std::unique_ptr<BatchKernels> make_batch_kernels(const BatchSetup& setup, Resources resources);

}  // namespace skerry::detail::cpu
