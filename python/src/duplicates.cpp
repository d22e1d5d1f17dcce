// Finds the equal ids in Arrow's arrays, with one hash table that all threads fill.

#include <algorithm>
#include <atomic>
#include <string_view>

#include "array.hpp"
#include "skerry/buffer.hpp"

namespace skerry::python {
namespace {

/// Of an array, its bytes and the offsets of its strings. Without offsets it has 64-bit integers.
using Chunk = std::pair<Input, std::optional<Input>>;

// The ids of some chunks as bytes, in rows that count through all of them.
class Keys {
 public:
  explicit Keys(const std::vector<Chunk>& chunks) {
    for (const auto& [bytes, offsets] : chunks) {
      const auto text = items_of<const std::uint8_t>(bytes);
      const auto ends = offsets ? items_of<const Index>(*offsets) : std::span<const Index>();
      require(!offsets || (!ends.empty() && ends.front() >= 0 && ends.back() <= std::ssize(text) &&
                           std::ranges::is_sorted(ends)),
              "the offsets of an array of strings must rise within its bytes");
      parts_.push_back({size_, reinterpret_cast<const char*>(text.data()), ends.data()});
      size_ += offsets ? ends.size() - 1 : text.size() / sizeof(Index);
    }
  }

  std::size_t size() const { return size_; }

  std::string_view operator[](std::size_t row) const {
    const auto& [first, text, offsets] =
        std::ranges::upper_bound(parts_, row, {}, &Part::first)[-1];
    const std::size_t at = row - first;
    if (offsets == nullptr) return {text + at * sizeof(Index), sizeof(Index)};
    return {text + offsets[at], text + offsets[at + 1]};
  }

 private:
  struct Part {
    std::size_t first;
    const char* text;
    const Index* offsets;
  };

  std::vector<Part> parts_;
  std::size_t size_ = 0;
};

// A slot has the low half of a key's hash above its row, which counts from 1.
class Table {
 public:
  explicit Table(const Keys& keys) : keys_(keys), slots_(keys.size() + keys.size() / 4 + 1) {}

  void prefetch(std::uint64_t hash) const { __builtin_prefetch(&slots_[home_of(hash)]); }

  /// The row that has brought this row's key first.
  std::uint32_t insert(std::size_t row, std::uint64_t hash) {
    const std::uint64_t own = hash << 32 | (row + 1);
    for (std::size_t at = home_of(hash);; at = at + 1 == slots_.size() ? 0 : at + 1) {
      const std::atomic_ref slot(slots_[at]);
      std::uint64_t held = slot.load(std::memory_order_relaxed);
      if (held == 0 && slot.compare_exchange_strong(held, own, std::memory_order_relaxed))
        return static_cast<std::uint32_t>(row);
      const std::uint32_t other = static_cast<std::uint32_t>(held) - 1;
      if (held >> 32 == own >> 32 && keys_[other] == keys_[row]) return other;
    }
  }

 private:
  std::size_t home_of(std::uint64_t hash) const { return (hash >> 32) * slots_.size() >> 32; }

  const Keys& keys_;
  Buffer<std::uint64_t> slots_;
};

// For each row the one that stands for all with its id, and those rows ascending.
std::pair<Array, Array> find_duplicates(const Context& context, const std::vector<Chunk>& chunks) {
  constexpr std::size_t batch = 64;  // Its slots are fetched together.
  const Keys keys(chunks);
  if (keys.size() > 3'000'000'000)
    throw Error(Fault::resources, "a rank can number 3e9 ends of edges; use more ranks");
  Table table(keys);
  Buffer<std::uint32_t> chosen(keys.size());
#pragma omp parallel for num_threads(context.threads()) if (keys.size() > worth_threads)
  for (std::size_t first = 0; first < keys.size(); first += batch) {
    const std::size_t count = std::min(batch, keys.size() - first);
    std::array<std::uint64_t, batch> hashes{};
    for (std::size_t i = 0; i < count; ++i) {
      hashes[i] = std::hash<std::string_view>()(keys[first + i]);
      table.prefetch(hashes[i]);
    }
    for (std::size_t i = 0; i < count; ++i) chosen[first + i] = table.insert(first + i, hashes[i]);
  }
  std::vector<std::uint32_t> distinct;
  for (std::uint32_t row = 0; row < chosen.size(); ++row) {
    if (chosen[row] == row) distinct.push_back(row);
  }
  return {Array::of(std::move(chosen)), Array::of(std::move(distinct))};
}

}  // namespace

void bind_duplicates(nb::module_& module) {
  module.def("find_duplicates", find_duplicates, Released());
}

}  // namespace skerry::python
