#pragma once

#include <memory>
#include <string>

#include "skerry/context.hpp"
#include "skerry/devices.hpp"
#include "skerry/plan.hpp"

namespace skerry {

/// A context's ranks as R rows and C columns: rank i × C + j stands at (i, j). Each rank owns one
/// piece of a vector, and stores the block of a matrix whose rows are the pieces of its grid row
/// and whose columns are the pieces of its grid column. Copies share the communicators and the
/// device. A call communicates only where it says so.
class Grid {
 public:
  /// Collective. Each rank gets the plan's device and threads. Throws an Error if those cannot be
  /// had, or unless R × C is the number of ranks.
  Grid(Context context, Plan plan);
  /// The same on the CPU.
  Grid(Context context, GridShape shape)
      : Grid(std::move(context), Plan{.grid = shape, .order = Order::natural}) {}

  /// With the grid and the threads filled in. Throws the Error of those that do not fit.
  static Plan completed(Plan plan, const Context& context);

  const Context& context() const { return context_; }
  const Communicator& world() const { return context_.world(); }
  GridShape shape() const { return plan_.grid.value_or(GridShape{}); }
  /// With the grid and the threads filled in.
  const Plan& plan() const { return plan_; }
  int threads() const { return plan_.threads.value_or(1); }
  /// This rank's device.
  const DeviceInfo& device_info() const;

  /// Whether both have one context, shape, device and number of threads.
  bool is_like(const Grid& other) const {
    return shape() == other.shape() && device_ == other.device_;
  }

  /// Collective. Waits for the kernels that are queued, and throws an Error if any has failed.
  void wait() const;

  // For the operations; not promised.

  /// The C ranks of this rank's grid row, over which a product folds.
  const Communicator& along_row() const { return along_row_; }
  /// The R ranks of this rank's grid column, over which a product expands.
  const Communicator& along_column() const { return along_column_; }

  int row_of(int rank) const { return rank / shape().columns; }
  int column_of(int rank) const { return rank % shape().columns; }
  int rank_at(int row, int column) const { return row * shape().columns + column; }

  /// For messages. The second also says if it is in another context than `first`.
  std::string description() const;
  std::string description_after(const Grid& first) const;
  detail::Device& device() const { return *device_; }

 private:
  Context context_;
  Plan plan_;
  Communicator along_row_;
  Communicator along_column_;
  std::shared_ptr<detail::Device> device_;
};

}  // namespace skerry
