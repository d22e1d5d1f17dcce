#include "scheduled_product.hpp"

#include <chrono>

#include "skerry/error.hpp"

namespace skerry::detail {
namespace {

class PartLauncher final : public Throttle::Launcher {
 public:
  PartLauncher(Device& device, PartKernels& kernels, const Bytes& x, Bytes& y)
      : device_(device), kernels_(kernels), x_(x), y_(y) {}

  void launch(Extent parts, bool queued) override { kernels_.add(parts, queued, x_, y_); }

  double seconds_when_idle() override {
    device_.drain();
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
  }

 private:
  Device& device_;
  PartKernels& kernels_;
  const Bytes& x_;
  Bytes& y_;
};

// Portions lie in different buffers, so each has a tree of its own.
class ScheduledProduct final : public LocalProduct {
 public:
  ScheduledProduct(Device& device, const Submatrix& matrix, const ProductSetup& setup,
                   const LayOutParts& lay_out)
      : device_(device) {
    for (const Portion& portion : matrix.portions) {
      const EdgePartition partition =
          partition_edges(portion.rows(), part_capacity(setup),
                          setup.tuning.partitioner.value_or(Partitioner::linear), setup.threads);
      passes_.push_back(
          {lay_out(portion, partition), Throttle(setup.tuning.schedule.value(), partition.tree)});
    }
  }

  void load(BlockValues values) override {
    for (Pass& pass : passes_) pass.kernels->load(values);
  }

  void multiply(const Bytes& x, Bytes& y) override {
    for (Pass& pass : passes_) {
      pass.kernels->clear(y);
      PartLauncher launcher(device_, *pass.kernels, x, y);
      pass.throttle.run(launcher);
    }
  }

  void prepare_transposed() override {
    throw Error(Fault::bad_input,
                "a schedule cannot multiply by the transpose; transpose the matrix first, or give "
                "--schedule none");
  }
  void multiply_transposed(const Bytes& /*x*/, Bytes& /*y*/) override { prepare_transposed(); }

 private:
  struct Pass {
    std::unique_ptr<PartKernels> kernels;
    Throttle throttle;
  };

  Device& device_;
  std::vector<Pass> passes_;
};

}  // namespace

std::size_t part_capacity(const ProductSetup& setup) {
  return std::max<std::size_t>(part_bytes(setup.tuning) / bytes_of(setup.code.type), 2);
}

std::unique_ptr<LocalProduct> make_scheduled_product(Device& device, const Submatrix& matrix,
                                                     const ProductSetup& setup,
                                                     const LayOutParts& lay_out) {
  return std::make_unique<ScheduledProduct>(device, matrix, setup, lay_out);
}

}  // namespace skerry::detail
