#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "skerry/buffer.hpp"
#include "skerry/detail/value_type.hpp"
#include "skerry/devices.hpp"
#include "skerry/function_ref.hpp"
#include "skerry/index.hpp"
#include "skerry/plan.hpp"
#include "skerry/variants.hpp"

namespace skerry::detail {

class BatchKernels;
struct BatchSetup;
class BfsKernels;
struct BfsGraph;
struct BfsState;
struct ChainTable;
class CombinationKernels;
class GreedyKernels;
struct GreedySetup;
struct KroneckerRule;
class LocalProduct;
struct LocalVertices;
class MatrixKernels;
class OperatorKernels;
struct Panel;
class ProbeKernels;
struct ProductSetup;
struct SemiringCode;
class SolveKernels;
struct SolveSetup;
class SparseKernels;
class SpgemmKernels;
struct SpgemmSetup;
struct Submatrix;
class TileKernels;
struct TileSetup;
class TransposeKernels;
struct TriangularRows;
class TupleKernels;
struct TwoWayPanels;
class VectorKernels;
class WholeKernels;
template <class T>
class Array;

/// What the host will do with a stretch of an array. `write` replaces all of the stretch.
enum class Access { read, write, update };

/// A device's side of some host memory. Between `lend` and `take_back` the host may use the bytes.
class DeviceMemory {
 public:
  virtual ~DeviceMemory() = default;
  virtual void lend(Extent bytes, Access access) = 0;
  virtual void take_back(Extent bytes, Access access) = 0;
};

/// The processor that runs one rank's kernels, one after the other.
///
/// A kernel or a copy that fails does not throw, since other ranks may be waiting for this one.
/// The device then does nothing more, reads give zeros, and `wait` throws.
class Device {
 public:
  /// Without a number it is the first OpenCL device.
  static std::unique_ptr<Device> open(DeviceChoice choice, const DeviceLimits& limits, int threads,
                                      const Sharing& sharing = {});

  /// What an OpenCL device would be, or the same Error, without the wait for opening it.
  static DeviceInfo find(DeviceChoice choice, const DeviceLimits& limits);

  virtual ~Device() = default;

  virtual const DeviceInfo& info() const = 0;

  /// Bytes moved so far between host and device, which stays 0 on unified memory.
  virtual std::size_t bytes_copied() const = 0;
  virtual DeviceUsage usage() const { return {bytes_copied()}; }

  /// Gives the device a side of a Buffer's memory, or returns null if it needs none. The contents
  /// start undefined.
  virtual std::unique_ptr<DeviceMemory> attach(void* host, std::size_t bytes) = 0;

  /// Waits until the kernels have ended, without reporting a failure.
  virtual void drain() = 0;
  /// The same, but throws an Error if anything has failed.
  virtual void wait() = 0;
  /// Whether it is known by now that `wait` will throw.
  virtual bool failed() const { return false; }

  /// Runs work that waits for its kernels. If the device has no room for it, this returns false,
  /// and the device is as before.
  virtual bool attempt(FunctionRef<void()> /*work*/) { return false; }

  // Only for `attempt`, and for under 2^31 tuples.

  /// `tuples` must outlive the kernels.
  virtual std::unique_ptr<TupleKernels> tuple_kernels(const Buffer<Tuple>& tuples);
  /// Fills the buffers. For as long as the result lives, the tuples must not change, and kernels
  /// find them on the device.
  virtual std::shared_ptr<void> generate(const KroneckerRule& /*rule*/, Buffer<Tuple>& /*tuples*/,
                                         Buffer<double>* /*weights*/) {
    return nullptr;
  }

  /// Makes `graph` resident. It and `state` must outlive the kernels.
  virtual std::unique_ptr<BfsKernels> bfs_kernels(const BfsGraph& graph, BfsState& state) = 0;
  /// `zeros` must outlive the kernels.
  virtual std::unique_ptr<ProbeKernels> probe_kernels(Array<std::uint32_t>& zeros) = 0;

  virtual VectorKernels& vector_kernels() = 0;
  virtual MatrixKernels& matrix_kernels() = 0;
  /// Null unless all work runs on OpenCL.
  virtual WholeKernels* whole_kernels() { return nullptr; }
  /// `code` is of ordinary arithmetic.
  virtual std::unique_ptr<CombinationKernels> combination_kernels(const SemiringCode& code) = 0;
  /// Keeps no reference to `matrix`.
  virtual std::unique_ptr<LocalProduct> product(const Submatrix& matrix,
                                                const ProductSetup& setup) = 0;
  /// For vectors up to `longest`. `matrix` must outlive the kernels.
  virtual std::unique_ptr<SparseKernels> sparse_kernels(const TwoWayPanels& matrix,
                                                        const SemiringCode& code,
                                                        std::size_t longest) = 0;
  /// `panel` must outlive the kernels.
  virtual std::unique_ptr<TransposeKernels> transpose_kernels(const Panel& panel, Type type,
                                                              TransposeVariant variant) = 0;
  virtual std::unique_ptr<SpgemmKernels> spgemm_kernels(const SpgemmSetup& setup) = 0;
  /// `system` must outlive the kernels.
  virtual std::unique_ptr<SolveKernels> solve_kernels(TriangularRows& system,
                                                      const SolveSetup& setup) = 0;
  /// For dense matrices. It waits, and may throw.
  virtual void fill_chain_table(std::span<const Index> dimensions, ChainTable& table) = 0;

  /// `vertices` must outlive the kernels.
  virtual std::unique_ptr<OperatorKernels> operator_kernels(const LocalVertices& vertices) = 0;

  // The algorithms that are faster fused than on the operators.
  virtual std::unique_ptr<GreedyKernels> greedy_kernels(const GreedySetup& setup) = 0;
  virtual std::unique_ptr<TileKernels> tile_kernels(const TileSetup& setup) = 0;
  virtual std::unique_ptr<BatchKernels> batch_kernels(const BatchSetup& setup) = 0;
};

/// The host's loan of a stretch of an Array, during which no kernel may use that array.
template <class T>
class HostView : public std::span<T> {
 public:
  HostView(T* array, DeviceMemory* memory, Extent items, Access access)
      : std::span<T>(array + items.offset, items.count),
        memory_(items.count > 0 ? memory : nullptr),
        bytes_{items.offset * sizeof(T), items.count * sizeof(T)},
        access_(access) {
    if (memory_ != nullptr) memory_->lend(bytes_, access_);
  }
  HostView(HostView&& other) noexcept
      : std::span<T>(other),
        memory_(std::exchange(other.memory_, nullptr)),
        bytes_(other.bytes_),
        access_(other.access_) {}
  ~HostView() {
    if (memory_ != nullptr) memory_->take_back(bytes_, access_);
  }

 private:
  DeviceMemory* memory_;
  Extent bytes_;
  Access access_;
};

/// An array that kernels work on. It stays on its device; the host borrows stretches of it.
template <class T>
class Array {
 public:
  Array(Device& device, std::size_t size)
      : own_(size), host_(own_), memory_(device.attach(host_.data(), size * sizeof(T))) {}
  /// Someone else's memory, for the CPU's kernels alone.
  explicit Array(std::span<T> borrowed) : host_(borrowed) {}

  std::size_t size() const { return host_.size(); }

  HostView<const T> read(Extent items) const {
    return {host_.data(), memory_.get(), items, Access::read};
  }
  HostView<T> write(Extent items) { return {host_.data(), memory_.get(), items, Access::write}; }
  HostView<T> update(Extent items) { return {host_.data(), memory_.get(), items, Access::update}; }

  /// For the CPU's kernels.
  T* data() { return host_.data(); }
  const T* data() const { return host_.data(); }
  /// For a device's kernels.
  DeviceMemory* memory() const { return memory_.get(); }

  /// The same memory as bytes.
  Array<std::byte> as_bytes() && {
    Array<std::byte> bytes(std::as_writable_bytes(std::exchange(host_, {})));
    bytes.own_ = std::move(own_).template as<std::byte>();
    bytes.memory_ = std::move(memory_);
    return bytes;
  }

 private:
  template <class U>
  friend class Array;

  Buffer<T> own_;
  std::span<T> host_;
  std::unique_ptr<DeviceMemory> memory_;
};

}  // namespace skerry::detail
