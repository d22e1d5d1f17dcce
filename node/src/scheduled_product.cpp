#include "scheduled_product.hpp"

#include <chrono>

#include "skerry/detail/schedule/settings.hpp"
#include "skerry/detail/schedule/throttle.hpp"

namespace skerry::detail {
namespace {

class PartLauncher final : public Throttle::Launcher {
 public:
  PartLauncher(Device& device, PartKernels& kernels, const ProductOperands& operands)
      : device_(device), kernels_(kernels), operands_(operands) {}

  void launch(Extent parts, bool queued) override { kernels_.add(parts, queued, operands_); }

  double seconds_when_idle() override {
    device_.drain();
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
  }

 private:
  Device& device_;
  PartKernels& kernels_;
  ProductOperands operands_;
};

// Portions lie in different buffers, so each has a tree of its own.
class ScheduledProduct final : public LocalProduct {
 public:
  ScheduledProduct(Device& device, const Submatrix& matrix, const ProductSetup& setup,
                   const LayOutParts& lay_out)
      : device_(device), height_(matrix.height), width_(matrix.width) {
    for (const Portion& portion : matrix.portions) {
      const EdgePartition partition =
          partition_edges(portion.rows(), part_capacity(setup),
                          setup.tuning.partitioner.value_or(Partitioner::linear), setup.threads);
      const Schedule schedule = setup.tuning.schedule.value();
      passes_.push_back(
          {lay_out(portion, partition), {schedule, partition.tree}, {schedule, partition.tree}});
    }
  }

  void load(BlockValues values) override {
    for (Pass& pass : passes_) pass.kernels->load(values);
  }

  void prepare_transposed() override {
    for (Pass& pass : passes_) pass.kernels->prepare_transposed();
  }

  void multiply(const Bytes& x, Bytes& y) override { run({x, y, false}); }
  void multiply_transposed(const Bytes& x, Bytes& y) override { run({x, y, true}); }

 private:
  // The same parts fit the cache both ways round, but their times differ.
  struct Pass {
    std::unique_ptr<PartKernels> kernels;
    Throttle forward;
    Throttle transposed;
  };

  void run(const ProductOperands& operands) {
    passes_.front().kernels->clear(operands.y, operands.transposed ? width_ : height_);
    for (Pass& pass : passes_) {
      PartLauncher launcher(device_, *pass.kernels, operands);
      (operands.transposed ? pass.transposed : pass.forward).run(launcher);
      pass.kernels->finish(operands);
    }
  }

  Device& device_;
  std::size_t height_;
  std::size_t width_;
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
