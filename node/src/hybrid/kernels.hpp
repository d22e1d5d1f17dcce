#pragma once

#include "hybrid/processors.hpp"

// Each of these wraps the kernels of both processors. `owner` is the hybrid itself.
namespace skerry::detail::hybrid {

std::unique_ptr<BfsKernels> make_bfs_kernels(Processors& processors, const BfsGraph& graph,
                                             BfsState& state);
std::unique_ptr<OperatorKernels> make_operator_kernels(Processors& processors, Device& owner,
                                                       const LocalVertices& vertices);
std::unique_ptr<GreedyKernels> make_greedy_kernels(Processors& processors,
                                                   const GreedySetup& setup);
std::unique_ptr<LocalProduct> make_product(Processors& processors, Device& owner,
                                           const Submatrix& matrix, const ProductSetup& setup);
std::unique_ptr<SparseKernels> make_sparse_kernels(Processors& processors,
                                                   const TwoWayPanels& matrix,
                                                   const SemiringCode& code, std::size_t longest);
std::unique_ptr<SpgemmKernels> make_spgemm_kernels(Processors& processors,
                                                   const SpgemmSetup& setup);
std::unique_ptr<VectorKernels> make_vector_kernels(Processors& processors);

}  // namespace skerry::detail::hybrid
