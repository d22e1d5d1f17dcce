#include "layout/sorted_rows.hpp"

#include <bit>

#include "layout/entry_values.hpp"
#include "layout/reserved.hpp"
#include "layout/sound_entries.hpp"
#include "skerry/detail/exact_sum.hpp"
#include "skerry/detail/router.hpp"
#include "skerry/matrix.hpp"

namespace skerry {
namespace detail {
namespace {

template <class T>
struct Dealt {
  Tuple at;
  T item;
};

template <class T>
void merge_repeats(std::vector<Triple<T>>& triples) {
  std::size_t kept = 0;
  Carries carries;
  for (std::size_t begin = 0, end = 1; begin < triples.size(); begin = end++) {
    Triple<T> sum = triples[begin];
    for (; end < triples.size() && triples[end].row == sum.row && triples[end].column == sum.column;
         ++end) {
      carries.note(kept, sum.value, triples[end].value);
      sum.value = plus(sum.value, triples[end].value);
      sum.spread += triples[end].spread;
    }
    sum.spread *= static_cast<double>(end - begin);
    triples[kept++] = sum;
  }
  triples.resize(kept);
  carries.require_none();
}

template <class T>
Entries sorted_as(const Entries& entries) {
  const Communicator& world = entries.context.world();
  const auto triples = sorted_rows<T>(entries, false, Partition::even(entries.rows, world.size()));
  Entries result{entries.context, entries.rows, entries.columns};
  result.ids = entries.ids;
  world.together([&] {
    result.tuples = Buffer<Tuple>(triples.size());
    Buffer<T>& values = result.values.emplace<Buffer<T>>(triples.size());
    for (std::size_t i = 0; i < triples.size(); ++i) {
      result.tuples[i] = {triples[i].row, triples[i].column};
      values[i] = triples[i].value;
    }
  });
  return result;
}

}  // namespace

template <class T>
std::vector<Triple<T>> sorted_rows(const Entries& entries, bool transposed, const Partition& rows) {
  const Context& context = entries.context;
  const Communicator& world = context.world();
  require_sound(entries);
  require_convertible(entries, type_of<T>);
  const int copies = entries.symmetry == Symmetry::general ? 1 : 2;
  const std::size_t share =
      divide_up(world.sum(entries.tuples.size()) * to_size(copies), to_size(world.size()));
  context.require_memory(static_cast<double>(share * sizeof(Triple<T>)), "sorting the entries");

  // Entries are counted into buckets of a few rows, and each bucket is then sorted.
  const auto shift = std::bit_width(rows.piece_size(world.rank()) / (share / 4 + 1));
  auto ends = world.together(
      [&] { return Buffer<std::size_t>((rows.piece_size(world.rank()) >> shift) + 1); });
  Router router(world, context.threads());
  const auto deal = [&](auto item_of, auto take) {
    const auto deal_batch = [&](std::size_t begin, std::size_t count) {
      for (int copy = 0; copy < copies; ++copy) {
        const auto cell = [&, turns = (copy == 1) != transposed](std::size_t i) {
          const Tuple tuple = entries.tuples[begin + i];
          return turns ? Tuple(tuple.column(), tuple.row()) : tuple;
        };
        const auto arrived = router.send(
            count, [&](std::size_t i) { return rows.owner(cell(i).row()); },
            [&](std::size_t i, int) {
              return Dealt<decltype(item_of(i, false))>{cell(i), item_of(begin + i, copy == 1)};
            });
        for (const auto& [at, item] : arrived) {
          if (copy == 0 || !at.is_loop())
            take(ends[to_size(rows.position(at.row(), world.rank())) >> shift]++, at, item);
        }
      }
    };
    in_batches(world, context.threads(), entries.tuples.size(), deal_batch);
  };
  deal([](std::size_t, bool) { return false; }, [](std::size_t, Tuple, bool) {});
  std::size_t total = 0;
  for (std::size_t& end : ends) total += std::exchange(end, total);
  auto triples = world.together([&] { return filled<Triple<T>>(context.threads(), total); });
  deal(
      [&](std::size_t i, bool is_mirrored) {
        const T own = value_at<T>(entries, i);
        return is_mirrored ? mirrored(own, entries.symmetry) : own;
      },
      [&](std::size_t place, Tuple at, T value) {
        triples[place] = {at.row(), at.column(), value, size_of(value)};
      });
  const auto precedes = [](const Triple<T>& a, const Triple<T>& b) {
    return a.row < b.row || (a.row == b.row && a.column < b.column);
  };
  parallel_chunks(context.threads(), ends.size(), 256, [&](std::size_t first, std::size_t last) {
    for (std::size_t bucket = first; bucket < last; ++bucket)
      std::sort(triples.data() + (bucket > 0 ? ends[bucket - 1] : 0), triples.data() + ends[bucket],
                precedes);
  });
  world.together([&] { merge_repeats(triples); });
  return triples;
}

template std::vector<Triple<float>> sorted_rows(const Entries&, bool, const Partition&);
template std::vector<Triple<double>> sorted_rows(const Entries&, bool, const Partition&);
template std::vector<Triple<std::int64_t>> sorted_rows(const Entries&, bool, const Partition&);
template std::vector<Triple<std::int32_t>> sorted_rows(const Entries&, bool, const Partition&);
template std::vector<Triple<bool>> sorted_rows(const Entries&, bool, const Partition&);
template std::vector<Triple<Complex>> sorted_rows(const Entries&, bool, const Partition&);

}  // namespace detail

Entries sorted(const Entries& entries) {
  if (std::holds_alternative<Buffer<Complex>>(entries.values))
    return detail::sorted_as<Complex>(entries);
  if (std::holds_alternative<Buffer<double>>(entries.values))
    return detail::sorted_as<double>(entries);
  return detail::sorted_as<std::int64_t>(entries);
}

}  // namespace skerry
