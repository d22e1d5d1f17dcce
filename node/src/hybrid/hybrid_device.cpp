// The CPU and an OpenCL device as one Device. Kernels that have no hybrid form run on the latter.

#include "hybrid/combine.hpp"
#include "hybrid/kernels.hpp"
#include "skerry/detail/all_pairs_kernels.hpp"
#include "skerry/detail/bfs_kernels.hpp"
#include "skerry/detail/combination_kernels.hpp"
#include "skerry/detail/greedy_kernels.hpp"
#include "skerry/detail/operators/kernels.hpp"
#include "skerry/detail/probe_kernels.hpp"
#include "skerry/detail/solve_kernels.hpp"
#include "skerry/detail/spgemm_kernels.hpp"
#include "skerry/detail/tuple_kernels.hpp"

namespace skerry::detail::hybrid {
namespace {

class HybridDevice final : public Device {
 public:
  explicit HybridDevice(Processors processors) : processors_(std::move(processors)) {
    info_.name = processors_.cpu().info().name + " and " + info_.name;
  }

  const DeviceInfo& info() const override { return info_; }
  std::size_t bytes_copied() const override { return device_.bytes_copied(); }
  DeviceUsage usage() const override { return processors_.usage(); }
  std::unique_ptr<DeviceMemory> attach(void* host, std::size_t bytes) override {
    return std::make_unique<SharedMemory>(device_, host, bytes);
  }
  void drain() override { device_.drain(); }
  void wait() override { device_.wait(); }
  bool failed() const override { return device_.failed(); }

  std::unique_ptr<BfsKernels> bfs_kernels(const BfsGraph& graph, BfsState& state) override {
    return make_bfs_kernels(processors_, graph, state);
  }
  VectorKernels& vector_kernels() override { return *vector_kernels_; }
  std::unique_ptr<CombinationKernels> combination_kernels(const SemiringCode& code) override {
    return processors_.device().combination_kernels(code);
  }
  std::unique_ptr<LocalProduct> product(const Submatrix& matrix,
                                        const ProductSetup& setup) override {
    return make_product(processors_, *this, matrix, setup);
  }
  std::unique_ptr<SparseKernels> sparse_kernels(const TwoWayPanels& matrix,
                                                const SemiringCode& code,
                                                std::size_t longest) override {
    return make_sparse_kernels(processors_, matrix, code, longest);
  }
  std::unique_ptr<SpgemmKernels> spgemm_kernels(const SpgemmSetup& setup) override {
    return make_spgemm_kernels(processors_, setup);
  }
  std::unique_ptr<OperatorKernels> operator_kernels(const LocalVertices& vertices) override {
    return make_operator_kernels(processors_, *this, vertices);
  }
  std::unique_ptr<GreedyKernels> greedy_kernels(const GreedySetup& setup) override {
    return make_greedy_kernels(processors_, setup);
  }

  bool attempt(FunctionRef<void()> work) override { return device_.attempt(work); }
  std::unique_ptr<TupleKernels> tuple_kernels(const Buffer<Tuple>& tuples) override {
    return device_.tuple_kernels(tuples);
  }
  std::shared_ptr<void> generate(const KroneckerRule& rule, Buffer<Tuple>& tuples,
                                 Buffer<double>* weights) override {
    return device_.generate(rule, tuples, weights);
  }
  MatrixKernels& matrix_kernels() override { return device_.matrix_kernels(); }
  std::unique_ptr<ProbeKernels> probe_kernels(Array<std::uint32_t>& zeros) override {
    return device_.probe_kernels(zeros);
  }
  std::unique_ptr<TransposeKernels> transpose_kernels(const Panel& panel, Type type,
                                                      TransposeVariant variant) override {
    return device_.transpose_kernels(panel, type, variant);
  }
  std::unique_ptr<SolveKernels> solve_kernels(TriangularRows& system,
                                              const SolveSetup& setup) override {
    return device_.solve_kernels(system, setup);
  }
  void fill_chain_table(std::span<const Index> dimensions, ChainTable& table) override {
    device_.fill_chain_table(dimensions, table);
  }
  std::unique_ptr<TileKernels> tile_kernels(const TileSetup& setup) override {
    return device_.tile_kernels(setup);
  }
  std::unique_ptr<BatchKernels> batch_kernels(const BatchSetup& setup) override {
    return device_.batch_kernels(setup);
  }

 private:
  Processors processors_;
  opencl::OpenClDevice& device_ = processors_.device();
  DeviceInfo info_ = device_.info();
  std::unique_ptr<VectorKernels> vector_kernels_ = make_vector_kernels(processors_);
};

}  // namespace

std::unique_ptr<Device> combine(std::unique_ptr<Device> cpu, std::unique_ptr<Device> device,
                                int threads, const Sharing& sharing) {
  return std::make_unique<HybridDevice>(
      Processors(std::move(cpu), std::move(device), threads, sharing));
}

}  // namespace skerry::detail::hybrid
