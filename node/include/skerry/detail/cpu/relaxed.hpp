#pragma once

#include <atomic>
#include <type_traits>

// Plain reads and writes of values that other threads use at the same time.
namespace skerry::detail {

template <class T>
T peek(const T& shared) {
  return std::atomic_ref(const_cast<T&>(shared)).load(std::memory_order_relaxed);
}

template <class T>
void poke(T& shared, T value) {
  std::atomic_ref(shared).store(value, std::memory_order_relaxed);
}

/// Adds to a counter that all threads share, and returns its old value.
template <class T>
T add_to(T& counter, std::type_identity_t<T> amount) {
  return std::atomic_ref<T>(counter).fetch_add(amount, std::memory_order_relaxed);
}

/// Stores a value for as long as the old one `gives_way` to it. True if this call has.
template <class T, class GivesWay>
bool replace_if(T& shared, T value, GivesWay gives_way) {
  for (T old = peek(shared); gives_way(old);) {
    if (std::atomic_ref(shared).compare_exchange_weak(old, value, std::memory_order_relaxed))
      return true;
  }
  return false;
}

template <class T>
bool lower(T& shared, T value) {
  return replace_if(shared, value, [value](T old) { return value < old; });
}

}  // namespace skerry::detail
