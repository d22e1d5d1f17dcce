// A radix sort from the most significant bits, on a few bytes of each key at a time.

#include "keys.hpp"

#include <array>
#include <bit>
#include <cstring>
#include <numeric>

namespace skerry::python {
namespace {

constexpr std::size_t digit_bytes = 7;

// Of a string, some bytes from `depth` on and then how many are left, so that a prefix sorts first.
std::uint64_t digit_of(const Keys& keys, std::size_t row, std::size_t depth) {
  const Keys::Part& part = keys.part_of(row);
  const std::string_view key = part[row];
  std::uint64_t digit = 0;
  if (part.offsets == nullptr) {
    std::memcpy(&digit, key.data(), sizeof digit);
    return digit ^ std::uint64_t{keys.is_signed()} << 63;
  }
  const std::size_t left = key.size() - std::min(key.size(), depth);
  for (std::size_t i = 0; i < std::min(left, digit_bytes); ++i)
    digit |= std::uint64_t{static_cast<std::uint8_t>(key[depth + i])} << (56 - 8 * i);
  return digit | std::min(left, digit_bytes + 1);
}

class KeySorter {
 public:
  KeySorter(const Keys& keys, std::span<const std::uint32_t> rows) : keys_(keys), rows_(rows) {}

  Buffer<std::uint32_t> order(int threads) && {
#pragma omp parallel for num_threads(threads)
    for (std::size_t place = 0; place < rows_.size(); ++place)
      items_[place] = {digit_of(keys_, rows_[place], 0), static_cast<std::uint32_t>(place)};
    const std::vector<Run> runs = split_down(
        {0, rows_.size(), 0}, rows_.size() / 4 / static_cast<std::size_t>(threads), threads);
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (const Run& run : runs) split_down(run, 1, 1);
    Buffer<std::uint32_t> places(rows_.size());
    std::ranges::transform(items_, places.begin(), &Item::place);
    return places;
  }

 private:
  struct Item {
    std::uint64_t digit;
    std::uint32_t place;
  };

  // Items whose keys agree in their first `depth` bytes.
  struct Run {
    std::size_t begin;
    std::size_t end;
    std::size_t depth;
  };

  // Returns the runs of up to `longest` items that are left to sort. Keys may be long, so it does
  // not recurse.
  std::vector<Run> split_down(Run whole, std::size_t longest, int threads) {
    std::vector<Run> left;
    for (std::vector open{whole}; !open.empty();) {
      const Run run = open.back();
      open.pop_back();
      if (run.end - run.begin > std::max<std::size_t>(longest, 1)) {
        split(run, threads, open);
      } else if (run.end - run.begin > 1) {
        left.push_back(run);
      }
    }
    return left;
  }

  void split(Run run, int threads, std::vector<Run>& open) {
    constexpr std::size_t few = 24;
    const std::span<Item> items(&items_[run.begin], run.end - run.begin);
    std::uint64_t differing = 0;
    for (const Item& item : items) differing |= item.digit ^ items.front().digit;
    if (differing == 0) return deepen(run, threads, open);
    if (items.size() > few) return deal(run, static_cast<int>(std::bit_width(differing)), open);
    std::ranges::sort(items, {}, &Item::digit);
    for (std::size_t first = run.begin, end = first; first < run.end; first = end) {
      while (end < run.end && items_[end].digit == items_[first].digit) ++end;
      if (end - first > 1) open.push_back({first, end, run.depth});
    }
  }

  void deepen(Run run, int threads, std::vector<Run>& open) {
    // Only ids that another thread has changed meanwhile can be equal to their ends.
    const std::size_t first_row = rows_[items_[run.begin].place];
    run.depth += digit_bytes;
    if (keys_[first_row].size() < run.depth) return;
    const auto reload = [&](Item& item) {
      item.digit = digit_of(keys_, rows_[item.place], run.depth);
    };
    if (threads == 1) {
      std::for_each(&items_[run.begin], &items_[run.end], reload);
    } else {
#pragma omp parallel for num_threads(threads)
      for (std::size_t i = run.begin; i < run.end; ++i) reload(items_[i]);
    }
    open.push_back(run);
  }

  // By the highest of the `bits` in which the digits differ.
  void deal(Run run, int bits, std::vector<Run>& open) {
    constexpr int most_bits = 12;
    const int taken =
        std::min({bits, most_bits, static_cast<int>(std::bit_width(run.end - run.begin))});
    const std::size_t bins = std::size_t{1} << taken;
    const auto bin_of = [&](const Item& item) { return item.digit >> (bits - taken) & (bins - 1); };
    const std::span<Item> items(&items_[run.begin], run.end - run.begin);
    std::array<std::uint32_t, 1 << most_bits> next;
    std::fill_n(next.begin(), bins, 0);
    for (const Item& item : items) ++next[bin_of(item)];
    for (std::size_t bin = 0, begin = run.begin; bin < bins; ++bin) {
      const std::size_t count = std::exchange(next[bin], static_cast<std::uint32_t>(begin));
      if (count > 1) open.push_back({begin, begin + count, run.depth});
      begin += count;
    }
    for (const Item& item : items) spare_[next[bin_of(item)]++] = item;
    std::copy_n(&spare_[run.begin], items.size(), items.begin());
  }

  const Keys& keys_;
  std::span<const std::uint32_t> rows_;
  Buffer<Item> items_{rows_.size()};
  Buffer<Item> spare_{rows_.size()};
};

}  // namespace

Buffer<std::uint32_t> sorting_order(const Keys& keys, std::span<const std::uint32_t> rows,
                                    int threads) {
  return KeySorter(keys, rows).order(rows.size() > worth_threads ? threads : 1);
}

}  // namespace skerry::python
