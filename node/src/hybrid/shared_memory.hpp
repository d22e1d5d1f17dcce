#pragma once

#include <array>

#include "opencl/opencl_device.hpp"

namespace skerry::detail::hybrid {

enum class Side { cpu, device };
inline constexpr std::array sides{Side::cpu, Side::device};

inline Side opposite(Side side) {
  return side == Side::cpu ? Side::device : Side::cpu;
}

/// An Array's memory that either processor's kernels can use. It stays with the side that last
/// wrote it: on unified memory by staying mapped, and elsewhere by leaving the other copy stale.
/// A device's kernel takes it by itself; the CPU's must be given it.
class SharedMemory final : public opencl::Memory {
 public:
  SharedMemory(opencl::OpenClDevice& device, void* host, std::size_t bytes);
  ~SharedMemory() override;

  bool is_on_cpu() const { return on_cpu_; }
  Extent whole() const { return whole_; }

  /// Lets one side alone read and write. Only the `live` bytes are sure to keep their values.
  void give(Side side, Extent live);
  /// Lets both sides read.
  void share();
  /// While it is frozen, kernels only read it, and so leave it shared.
  void set_frozen(bool is_frozen) { is_frozen_ = is_frozen; }

  void lend(Extent bytes, Access access) override;
  void take_back(Extent bytes, Access access) override;
  const cl::Buffer& buffer_for_kernel() override;

 private:
  void remap(std::optional<Access> access);
  void copy_to(Side side, Extent bytes);

  Extent whole_;
  bool is_unified_;
  bool on_cpu_ = false;
  bool on_device_ = true;
  bool is_frozen_ = false;
  std::optional<Access> mapped_;
};

template <class T>
SharedMemory& memory_of(const Array<T>& array) {
  return static_cast<SharedMemory&>(*array.memory());
}

template <class T>
void give_part(Side side, const Array<T>& array, Extent live) {
  memory_of(array).give(side, {live.offset * sizeof(T), live.count * sizeof(T)});
}

template <class... Arrays>
void give([[maybe_unused]] Side side, const Arrays&... arrays) {
  (give_part(side, arrays, {0, arrays.size()}), ...);
}

/// For arrays whose contents no longer matter.
template <class... Arrays>
void give_blank(Side side, const Arrays&... arrays) {
  (give_part(side, arrays, {}), ...);
}

/// Lets the CPU's kernels read those that are not null.
template <class... Arrays>
void show_cpu(const Arrays*... arrays) {
  const auto show = [](const auto* array) {
    if (array != nullptr && !memory_of(*array).is_on_cpu()) memory_of(*array).share();
  };
  (show(arrays), ...);
}

/// While it lasts, both processors may read an array, and neither may write it.
class Frozen {
 public:
  template <class T>
  explicit Frozen(const Array<T>& array) : Frozen(memory_of(array)) {}
  explicit Frozen(SharedMemory& memory) : memory_(memory) {
    memory_.share();
    memory_.set_frozen(true);
  }
  Frozen(const Frozen&) = delete;
  Frozen& operator=(const Frozen&) = delete;
  ~Frozen() { memory_.set_frozen(false); }

 private:
  SharedMemory& memory_;
};

}  // namespace skerry::detail::hybrid
