// Numbers the ids in Arrow's arrays. One hash table, which all threads fill, finds the equal ones.

#include <array>
#include <atomic>
#include <bit>
#include <cstring>

#include "keys.hpp"

namespace skerry::python {
namespace {

template <class T>
std::uint64_t word_at(const char* bytes) {
  T word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// Most ids are a word or two long, for which std::hash takes longer than the table does.
std::uint32_t hash_of(std::string_view key) {
  const auto stir = [](std::uint64_t x) { return (x ^ x >> 32) * 0x9e3779b97f4a7c15; };
  const char* end = key.data() + key.size();
  std::uint64_t hash = stir(key.size());
  if (key.size() >= 8) {
    for (const char* at = key.data(); end - at > 8; at += 8)
      hash = stir(stir(hash ^ word_at<std::uint64_t>(at)));
    hash ^= word_at<std::uint64_t>(end - 8);
  } else if (key.size() >= 4) {
    hash ^= word_at<std::uint32_t>(key.data()) << 32 | word_at<std::uint32_t>(end - 4);
  } else {
    for (const char byte : key) hash = std::rotl(hash, 8) ^ static_cast<std::uint8_t>(byte);
  }
  return static_cast<std::uint32_t>(stir(stir(hash)) >> 32);
}

// A slot has a key's hash above the row that has brought it, which counts from 1.
class KeyTable {
 public:
  static constexpr std::size_t batch = 128;

  explicit KeyTable(const Keys& keys) : keys_(keys) {}

  // It grows with the distinct keys, which are far fewer than the rows, and so stays in the cache.
  void reserve(std::size_t count) {
    if (2 * count <= slots_.size()) return;
    const Buffer<std::uint64_t> old =
        std::exchange(slots_, Buffer<std::uint64_t>(std::bit_ceil(2 * count)));
    for (const std::uint64_t held : old) {
      if (held == 0) continue;
      std::size_t at = home_of(hash_in(held));
      while (slots_[at] != 0) at = after(at);
      slots_[at] = held;
    }
  }

  /// Gives each of a batch of rows the one that has brought its key first, and returns how many are
  /// that row. A look-up takes up to three reads from memory, each of which is begun for the whole
  /// batch before the next.
  std::size_t insert(const Keys::Part& part, std::size_t first, std::span<std::int32_t> chosen) {
    std::array<std::uint32_t, batch> hashes;
    std::array<std::size_t, batch> likely;
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      hashes[i] = hash_of(part[first + i]);
      __builtin_prefetch(&slots_[home_of(hashes[i])]);
    }
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      const std::size_t home = home_of(hashes[i]);
      const std::uint64_t near = held_at(home);
      const std::uint64_t next = held_at(after(home));
      const std::uint64_t held = hash_in(near) == hashes[i] ? near : next;
      likely[i] = held != 0 && hash_in(held) == hashes[i] ? row_in(held) : first + i;
      const Keys::Part& other = keys_.part_of(likely[i]);
      if (other.offsets != nullptr) __builtin_prefetch(other.offsets + (likely[i] - other.first));
    }
    std::array<std::string_view, batch> known;
    for (std::size_t i = 0; i < chosen.size(); ++i)
      __builtin_prefetch((known[i] = keys_[likely[i]]).data());
    std::size_t fresh = 0;
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      const std::string_view key = part[first + i];
      const std::size_t row = likely[i] != first + i && known[i] == key
                                  ? likely[i]
                                  : find_or_add(key, hashes[i], first + i);
      chosen[i] = static_cast<std::int32_t>(row);
      fresh += row == first + i ? 1 : 0;
    }
    return fresh;
  }

 private:
  static std::uint32_t hash_in(std::uint64_t held) {
    return static_cast<std::uint32_t>(held >> 32);
  }
  static std::size_t row_in(std::uint64_t held) { return static_cast<std::uint32_t>(held) - 1; }
  std::size_t home_of(std::uint32_t hash) const { return hash * slots_.size() >> 32; }
  std::size_t after(std::size_t at) const { return (at + 1) & (slots_.size() - 1); }
  std::uint64_t held_at(std::size_t at) {
    return std::atomic_ref(slots_[at]).load(std::memory_order_relaxed);
  }

  std::size_t find_or_add(std::string_view key, std::uint32_t hash, std::size_t row) {
    const std::uint64_t own = std::uint64_t{hash} << 32 | (row + 1);
    for (std::size_t at = home_of(hash);; at = after(at)) {
      std::uint64_t held = held_at(at);
      if (held == 0 &&
          std::atomic_ref(slots_[at]).compare_exchange_strong(held, own, std::memory_order_relaxed))
        return row;
      if (hash_in(held) == hash && keys_[row_in(held)] == key) return row_in(held);
    }
  }

  const Keys& keys_;
  Buffer<std::uint64_t> slots_;
};

// For each row, the one that stands for all with its id.
Buffer<std::int32_t> find_duplicates(const Context& context, const Keys& keys, int threads) {
  KeyTable table(keys);
  Buffer<std::int32_t> chosen(keys.size());
  std::size_t distinct = 0;
  for (std::size_t begin = 0, end = 0; begin < keys.size(); begin = end) {
    context.progress("numbering", static_cast<double>(begin) / static_cast<double>(keys.size()));
    const Keys::Part& part = keys.part_of(begin);
    end = std::min(part.end, begin + std::max(worth_threads, distinct / 2));
    table.reserve(distinct + (end - begin) / 2 + 1);
#pragma omp parallel for reduction(+ : distinct) num_threads(threads)
    for (std::size_t first = begin; first < end; first += KeyTable::batch)
      distinct +=
          table.insert(part, first, {&chosen[first], std::min(KeyTable::batch, end - first)});
  }
  return chosen;
}

// Each row's place among the distinct ids; a row that has each of those; and how to sort these
// rows.
std::tuple<Array, Array, Array> number_ids(const Context& context, const std::vector<Chunk>& chunks,
                                           bool is_signed) {
  const Keys keys(chunks, is_signed);
  if (keys.size() >= std::size_t{1} << 31)
    throw Error(Fault::resources, "a rank can number 2^31 ends of edges; use more ranks");
  const int threads = keys.size() > worth_threads ? context.threads() : 1;
  Buffer<std::int32_t> codes = find_duplicates(context, keys, threads);
  std::vector<std::uint32_t> rows;
  for (std::uint32_t row = 0; row < codes.size(); ++row) {
    if (std::cmp_equal(codes[row], row)) rows.push_back(row);
  }
  Buffer<std::uint32_t> order = sorting_order(keys, rows, threads);

  // Until the others have looked them up, those rows are marked by the complement of their place.
#pragma omp parallel num_threads(threads)
  {
#pragma omp for
    for (std::size_t place = 0; place < rows.size(); ++place)
      codes[rows[order[place]]] = ~static_cast<std::int32_t>(place);
#pragma omp for
    for (std::int32_t& code : codes) {
      if (code >= 0) code = ~codes[static_cast<std::size_t>(code)];
    }
#pragma omp for
    for (const std::uint32_t row : rows) codes[row] = ~codes[row];
  }
  return {Array::of(std::move(codes)), Array::of(std::move(rows)), Array::of(std::move(order))};
}

}  // namespace

void bind_numbering(nb::module_& module) {
  module.def("number_ids", number_ids, Released());
}

}  // namespace skerry::python
