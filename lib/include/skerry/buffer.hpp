#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

#include "skerry/detail/pages.hpp"

namespace skerry {

/// A zeroed array of fixed size that an OpenCL device can use in place. A large one lies on huge
/// pages, and takes memory only where it has been touched. It moves, but never copies by accident.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  using value_type = T;

  Buffer() = default;
  /// Throws std::bad_alloc if the system refuses.
  explicit Buffer(std::size_t size) : pages_(size, sizeof(T)), size_(size) {}
  /// A copy of the items.
  explicit Buffer(std::span<const T> items) : Buffer(items.size()) {
    std::copy(items.begin(), items.end(), begin());
  }
  /// Both leave the other empty, and its items where they are.
  Buffer(Buffer&& other) noexcept
      : pages_(std::move(other.pages_)), size_(std::exchange(other.size_, 0)) {}
  Buffer& operator=(Buffer&& other) noexcept {
    pages_ = std::move(other.pages_);
    size_ = std::exchange(other.size_, 0);
    return *this;
  }

  // As in std::vector: an index is not checked.
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() { return static_cast<T*>(pages_.data()); }
  const T* data() const { return static_cast<const T*>(pages_.data()); }
  T* begin() { return data(); }
  T* end() { return data() + size_; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }
  T& operator[](std::size_t i) { return data()[i]; }
  const T& operator[](std::size_t i) const { return data()[i]; }

  /// Drops all items from `size` on, without moving the others.
  void truncate(std::size_t size) { size_ = std::min(size, size_); }

  // What follows is for the library, and is not promised.

  /// Adds items at the end, which are zero unless `truncate` has dropped others there. All items
  /// may move: a large buffer's with their pages, without a copy. Throws as the constructor does.
  void grow(std::size_t size) {
    if (size <= size_) return;
    if (!pages_.extend(size, sizeof(T))) {
      Buffer larger(size);
      std::copy(begin(), end(), larger.begin());
      pages_ = std::move(larger.pages_);
    }
    size_ = size;
  }

  /// Lets the system take back the first `count` items, which must not be used again.
  void release_front(std::size_t count) { pages_.release_front(count * sizeof(T)); }

  /// Lets the system take back what lies past the last item, which is up to a huge page.
  void release_rest() { pages_.release_from(size_ * sizeof(T)); }

  /// The same memory as items of another type.
  template <class U>
  Buffer<U> as() && {
    Buffer<U> other;
    other.size_ = std::exchange(size_, 0) * sizeof(T) / sizeof(U);
    other.pages_ = std::move(pages_);
    return other;
  }

 private:
  template <class U>
  friend class Buffer;

  detail::Pages pages_;
  std::size_t size_ = 0;
};

}  // namespace skerry
