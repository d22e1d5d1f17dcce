#pragma once

#include <cstddef>

namespace skerry::detail {

/// For a large stretch of the heap that has not been touched, which then takes far fewer faults.
void prefer_huge_pages(void* start, std::size_t bytes);

/// Zeroed memory that starts on a page, which is what OpenCL drivers need to use it in place.
class Pages {
 public:
  /// This many readable bytes follow the last item, so that vector loads may run past it.
  static constexpr std::size_t slack = 64;

  Pages() = default;
  Pages(std::size_t count, std::size_t item_bytes);
  Pages(Pages&& other) noexcept { swap(other); }
  Pages& operator=(Pages&& other) noexcept;
  ~Pages();

  void* data() const { return data_; }
  /// Extends a mapping without copying. Returns false for a small allocation, which it leaves.
  bool extend(std::size_t count, std::size_t item_bytes);
  void release_front(std::size_t bytes);
  void release_from(std::size_t bytes);

 private:
  void swap(Pages& other) noexcept;

  void* data_ = nullptr;
  std::size_t mapped_ = 0;  // 0 for a small allocation, which comes from the heap.
  std::size_t released_ = 0;
};

}  // namespace skerry::detail
