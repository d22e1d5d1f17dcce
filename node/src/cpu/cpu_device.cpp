#include "cpu/cpu_device.hpp"

#include <limits>

#include "cpu/part_kernels.hpp"
#include "cpu/simd.hpp"
#include "skerry/detail/all_pairs_kernels.hpp"
#include "skerry/detail/bfs_kernels.hpp"
#include "skerry/detail/combination_kernels.hpp"
#include "skerry/detail/greedy_kernels.hpp"
#include "skerry/detail/matrix_kernels.hpp"
#include "skerry/detail/operators/kernels.hpp"
#include "skerry/detail/probe_kernels.hpp"
#include "skerry/detail/schedule/settings.hpp"
#include "skerry/detail/solve_kernels.hpp"
#include "skerry/detail/spgemm_kernels.hpp"

namespace skerry::detail::cpu {
namespace {

class CpuDevice final : public Device {
 public:
  CpuDevice(const DeviceLimits& limits, int threads)
      : resources_{threads, limits.simd && has_avx2()} {
    info_.largest_allocation = limits.allocation.value_or(std::numeric_limits<std::size_t>::max());
    if (!resources_.avx2) info_.simd = "none";
  }

  const DeviceInfo& info() const override { return info_; }
  std::size_t bytes_copied() const override { return 0; }
  std::unique_ptr<DeviceMemory> attach(void*, std::size_t) override { return nullptr; }
  void drain() override {}
  void wait() override {}

  std::unique_ptr<BfsKernels> bfs_kernels(const BfsGraph& graph, BfsState& state) override {
    return make_bfs_kernels(graph, state, resources_);
  }

  std::unique_ptr<ProbeKernels> probe_kernels(Array<std::uint32_t>& zeros) override {
    return make_probe_kernels(zeros, resources_);
  }

  VectorKernels& vector_kernels() override { return *vector_kernels_; }
  MatrixKernels& matrix_kernels() override { return *matrix_kernels_; }

  std::unique_ptr<CombinationKernels> combination_kernels(const SemiringCode& code) override {
    return make_combination_kernels(code.type, resources_);
  }

  std::unique_ptr<LocalProduct> product(const Submatrix& matrix,
                                        const ProductSetup& setup) override {
    if (is_scheduled(setup.tuning)) {
      return make_scheduled_product(*this, matrix, setup,
                                    [&](const auto& portion, const auto& parts) {
                                      return make_part_kernels(portion, parts, setup, resources_);
                                    });
    }
    if (setup.variant == ProductVariant::csb || setup.variant == ProductVariant::panels)
      return make_csb_product(matrix, setup, resources_);
    if (setup.variant == ProductVariant::symmetric)
      return make_symmetric_product(matrix, setup, resources_);
    return make_strip_product(matrix, setup, resources_);
  }

  std::unique_ptr<SparseKernels> sparse_kernels(const TwoWayPanels& matrix,
                                                const SemiringCode& code,
                                                std::size_t longest) override {
    return make_sparse_kernels(matrix, code, longest, resources_);
  }

  std::unique_ptr<TransposeKernels> transpose_kernels(const Panel& panel, Type type,
                                                      TransposeVariant variant) override {
    return make_transpose_kernels(panel, type, variant, resources_);
  }

  std::unique_ptr<SpgemmKernels> spgemm_kernels(const SpgemmSetup& setup) override {
    return make_spgemm_kernels(setup, resources_);
  }

  std::unique_ptr<SolveKernels> solve_kernels(TriangularRows& system,
                                              const SolveSetup& setup) override {
    return make_solve_kernels(system, setup, resources_);
  }

  void fill_chain_table(std::span<const Index> dimensions, ChainTable& table) override {
    cpu::fill_chain_table(dimensions, table, resources_);
  }

  std::unique_ptr<OperatorKernels> operator_kernels(const LocalVertices& vertices) override {
    return make_operator_kernels(vertices, resources_);
  }

  std::unique_ptr<GreedyKernels> greedy_kernels(const GreedySetup& setup) override {
    return make_greedy_kernels(setup, resources_);
  }

  std::unique_ptr<TileKernels> tile_kernels(const TileSetup& setup) override {
    return make_tile_kernels(setup, resources_);
  }

  std::unique_ptr<BatchKernels> batch_kernels(const BatchSetup& setup) override {
    return make_batch_kernels(setup, resources_);
  }

 private:
  Resources resources_;
  std::unique_ptr<VectorKernels> vector_kernels_ = make_vector_kernels(resources_);
  std::unique_ptr<MatrixKernels> matrix_kernels_ = make_matrix_kernels(resources_);
  DeviceInfo info_ = cpu_info();
};

}  // namespace

std::unique_ptr<Device> open_device(const DeviceLimits& limits, int threads) {
  return std::make_unique<CpuDevice>(limits, threads);
}

}  // namespace skerry::detail::cpu
