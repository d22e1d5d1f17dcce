#include "layout/sorted_rows.hpp"

#include "layout/entry_values.hpp"
#include "layout/sound_entries.hpp"
#include "skerry/detail/exact_sum.hpp"
#include "skerry/detail/parallel_sort.hpp"
#include "skerry/detail/router.hpp"
#include "skerry/matrix.hpp"

namespace skerry {
namespace detail {
namespace {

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

  auto triples = world.together([&] {
    std::vector<Triple<T>> room;
    room.reserve(share);
    return room;
  });
  Router router(world, context.threads());
  in_batches(
      world, context.threads(), entries.tuples.size(), [&](std::size_t begin, std::size_t count) {
        for (int copy = 0; copy < copies; ++copy) {
          const auto triple = [&](std::size_t i, int /*owner*/ = 0) {
            const Tuple tuple = entries.tuples[begin + i];
            const T own = value_at<T>(entries, begin + i);
            const T value = copy == 1 ? mirrored(own, entries.symmetry) : own;
            return (copy == 1) != transposed
                       ? Triple<T>{tuple.column(), tuple.row(), value, size_of(value)}
                       : Triple<T>{tuple.row(), tuple.column(), value, size_of(value)};
          };
          const auto arrived = router.send(
              count, [&](std::size_t i) { return rows.owner(triple(i).row); }, triple);
          world.together([&] {
            std::ranges::copy_if(arrived, std::back_inserter(triples), [&](const Triple<T>& t) {
              return copy == 0 || t.row != t.column;
            });
          });
        }
      });
  const auto precedes = [](const Triple<T>& a, const Triple<T>& b) {
    return a.row < b.row || (a.row == b.row && a.column < b.column);
  };
  if (!std::ranges::is_sorted(triples, precedes))
    parallel_sort(context.threads(), std::span(triples), precedes);
  world.together([&] { merge_repeats(triples); });
  return triples;
}

template std::vector<Triple<float>> sorted_rows(const Entries&, bool, const Partition&);
template std::vector<Triple<double>> sorted_rows(const Entries&, bool, const Partition&);
template std::vector<Triple<std::int64_t>> sorted_rows(const Entries&, bool, const Partition&);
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
