#include "layout/sound_entries.hpp"

#include <fmt/format.h>

#include <numeric>

#include "layout/entry_values.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/error.hpp"

namespace skerry::detail {

Tuple greatest_of(std::span<const Tuple> tuples, int threads) {
  const auto greater = [](Tuple a, Tuple b) {
    return Tuple(std::max(a.row(), b.row()), std::max(a.column(), b.column()));
  };
  const int parts = threads_for(tuples.size(), threads);
  std::vector<Tuple> greatest(to_size(parts), Tuple(0, 0));
  parallel_shares(parts, tuples.size(), [&](std::size_t part, std::size_t begin, std::size_t end) {
    Index row = 0;
    Index column = 0;
    for (const Tuple& tuple : tuples.subspan(begin, end - begin)) {
      row = std::max(row, tuple.row());
      column = std::max(column, tuple.column());
    }
    greatest[part] = {row, column};
  });
  return std::accumulate(greatest.begin(), greatest.end(), Tuple(0, 0), greater);
}

void require_sound(const Entries& entries, std::optional<Tuple> greatest) {
  const std::size_t values = std::visit(
      [&]<class Kind>(const Kind& kind) {
        if constexpr (std::is_same_v<Kind, std::monostate>) {
          return entries.tuples.size();
        } else {
          return kind.size();
        }
      },
      entries.values);
  const Communicator& world = entries.context.world();
  const bool same_kind = world.min(entries.values.index()) == world.max(entries.values.index());
  world.together([&] {
    const auto refuse = [](const std::string& problem) { throw Error(Fault::bad_input, problem); };
    if (!same_kind) refuse("the ranks' entries have values of different kinds");
    if (values != entries.tuples.size()) {
      refuse(fmt::format("{} values do not fit {} tuples", values, entries.tuples.size()));
    }
    if (entries.ids.piece() != nullptr &&
        entries.ids.size() < std::max(entries.rows, entries.columns)) {
      refuse(fmt::format("{} ids do not fit a {} x {} matrix", entries.ids.size(), entries.rows,
                         entries.columns));
    }
    if (entries.symmetry != Symmetry::general && entries.rows != entries.columns) {
      refuse(fmt::format("a {} x {} matrix cannot be symmetric", entries.rows, entries.columns));
    }
    const auto* integers = std::get_if<Buffer<std::int64_t>>(&entries.values);
    if (integers != nullptr && entries.symmetry == Symmetry::skew) {
      for (const std::int64_t value : *integers)
        require_mirror_image(value, entries.symmetry, Type::i64);
    }
    const auto is_within = [&](Tuple tuple) {
      return tuple.row() < entries.rows && tuple.column() < entries.columns;
    };
    if (is_within(greatest ? *greatest : greatest_of(entries.tuples, entries.context.threads())))
      return;
    if (const Tuple* stray = std::ranges::find_if_not(entries.tuples, is_within);
        stray != entries.tuples.end()) {
      refuse(fmt::format("the entry ({}, {}) lies outside a {} x {} matrix", stray->row(),
                         stray->column(), entries.rows, entries.columns));
    }
  });
}

}  // namespace skerry::detail
