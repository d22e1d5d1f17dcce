#pragma once

namespace skerry::detail {

/// Starts to fetch the cache line of `address`, which need not be valid.
inline void prefetch(const void* address) {
  __builtin_prefetch(address);
  // Without a side effect, GCC drops every call of a function that does nothing but prefetch.
  asm volatile("");
}

}  // namespace skerry::detail
