#include "layout/sound_entries.hpp"

#include <fmt/format.h>

#include "layout/entry_values.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/error.hpp"

namespace skerry::detail {

void require_sound(const Entries& entries) {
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
      for (const std::int64_t value : *integers) require_mirror_image(value, entries.symmetry);
    }
    parallel_for(entries.context.threads(), values, [&](std::size_t i) {
      const Tuple tuple = entries.tuples[i];
      if (tuple.row() < entries.rows && tuple.column() < entries.columns) return;
      refuse(fmt::format("the entry ({}, {}) lies outside a {} x {} matrix", tuple.row(),
                         tuple.column(), entries.rows, entries.columns));
    });
  });
}

}  // namespace skerry::detail
