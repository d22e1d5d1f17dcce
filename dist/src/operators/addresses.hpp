#pragma once

#include <vector>

#include "skerry/detail/router.hpp"
#include "skerry/grid.hpp"

// For values on the host that point at each other across ranks.
namespace skerry::detail {

/// A rank, and then a number of its own. Unlike an index, it leads there without any table.
using Address = std::uint64_t;
inline constexpr Address nowhere = ~Address{0};

constexpr Address address_of(int rank, std::size_t number) {
  return static_cast<Address>(rank) << 32 | number;
}
constexpr int rank_in(Address address) {
  return static_cast<int>(address >> 32);
}
constexpr LocalIndex number_in(Address address) {
  return static_cast<LocalIndex>(address);
}

/// Numbers addresses in the order in which they are first added.
class AddressTable {
 public:
  static constexpr LocalIndex absent = ~LocalIndex{0};

  LocalIndex size() const { return static_cast<LocalIndex>(addresses_.size()); }
  const std::vector<Address>& addresses() const { return addresses_; }

  LocalIndex find(Address address) const { return numbers_[slot_of(address)]; }

  LocalIndex add(Address address) {
    if (2 * addresses_.size() >= numbers_.size()) rehash(4 * numbers_.size());
    LocalIndex& number = numbers_[slot_of(address)];
    if (number != absent) return number;
    number = size();
    addresses_.push_back(address);
    return number;
  }

  /// Numbers them anew, so that the order in which they came does not matter.
  void sort() {
    std::ranges::sort(addresses_);
    rehash(numbers_.size());
  }

 private:
  std::size_t slot_of(Address address) const {
    const std::size_t mask = numbers_.size() - 1;
    std::size_t at = mix(address) & mask;
    while (numbers_[at] != absent && addresses_[numbers_[at]] != address) at = (at + 1) & mask;
    return at;
  }

  void rehash(std::size_t slots) {
    numbers_.assign(slots, absent);
    for (LocalIndex i = 0; i < size(); ++i) numbers_[slot_of(addresses_[i])] = i;
  }

  std::vector<Address> addresses_;
  std::vector<LocalIndex> numbers_ = std::vector<LocalIndex>(64, absent);
};

/// Reads and updates arrays at addresses, and skips those that are `nowhere`. Only what is remote
/// travels, and only once for each address in a batch. The calls that take addresses are
/// collective.
class Courier {
 public:
  explicit Courier(const Grid& grid) : world_(grid.world()), threads_(grid.threads()) {}

  const Communicator& world() const { return world_; }
  Router& router() { return router_; }
  Address own(std::size_t number) const { return address_of(world_.rank(), number); }
  bool is_own(Address address) const { return rank_in(address) == world_.rank(); }

  /// Collective. Zeros.
  template <class T>
  Buffer<T> room(std::size_t count) const {
    return world_.together([&] { return Buffer<T>(count); });
  }

  /// out[i] becomes what the holder of `addresses[i]` has there. `out` must be apart from what it
  /// reads.
  template <class T>
  void read(std::span<const Address> addresses, const T* held, T* out) {
    parallel_for(threads_, addresses.size(), [&](std::size_t i) {
      if (is_own(addresses[i])) out[i] = held[number_in(addresses[i])];
    });
    for_remote(addresses, [&](const std::vector<Address>& distinct, const Uses& uses) {
      const auto asked = router_.send(
          distinct.size(), [&](std::size_t k) { return rank_in(distinct[k]); },
          [&](std::size_t k, int) { return number_in(distinct[k]); });
      Buffer<T> answers = room<T>(distinct.size());
      router_.reply([&](std::size_t k) { return held[asked[k]]; },
                    [&](std::size_t k, const T& answer) { answers[k] = answer; });
      for (const auto& [i, k] : uses) out[i] = answers[k];
    });
  }

  /// What is held at each `addresses[i]` becomes `join` of itself and `values[i]`, in any order.
  template <class T, class Join>
  void combine(std::span<const Address> addresses, const T* values, T* held, Join join) {
    for (std::size_t i = 0; i < addresses.size(); ++i) {
      if (!is_own(addresses[i])) continue;
      T& there = held[number_in(addresses[i])];
      there = join(there, values[i]);
    }
    for_remote(addresses, [&](const std::vector<Address>& distinct, const Uses& uses) {
      struct Parcel {
        LocalIndex number;
        T value;
      };
      Buffer<T> joined = room<T>(distinct.size());
      std::size_t begun = 0;
      for (const auto& [i, k] : uses) {
        joined[k] = k == begun ? values[i] : join(joined[k], values[i]);
        begun += k == begun;
      }
      const auto arrived = router_.send(
          distinct.size(), [&](std::size_t k) { return rank_in(distinct[k]); },
          [&](std::size_t k, int) {
            return Parcel{number_in(distinct[k]), joined[k]};
          });
      for (const Parcel& parcel : arrived)
        held[parcel.number] = join(held[parcel.number], parcel.value);
    });
  }

 private:
  // An item, and the number of its address among the distinct ones.
  using Uses = std::vector<std::pair<std::size_t, LocalIndex>>;

  void for_remote(std::span<const Address> addresses,
                  FunctionRef<void(const std::vector<Address>&, const Uses&)> exchange) const {
    if (world_.size() == 1) return;
    in_batches(world_, threads_, addresses.size(), [&](std::size_t first, std::size_t count) {
      AddressTable distinct;
      Uses uses;
      world_.together([&] {
        for (std::size_t i = first; i < first + count; ++i) {
          if (addresses[i] != nowhere && !is_own(addresses[i]))
            uses.emplace_back(i, distinct.add(addresses[i]));
        }
      });
      exchange(distinct.addresses(), uses);
    });
  }

  Communicator world_;
  int threads_;
  Router router_{world_, threads_};
};

inline constexpr auto lesser = []<class T>(const T& a, const T& b) { return b < a ? b : a; };

}  // namespace skerry::detail
