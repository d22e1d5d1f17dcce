// The tuples go in batches. The owners of a tuple's two ends are asked for their places, so that
// no rank needs a table of other ranks' pieces.

#include "layout/assembly.hpp"

#include <fmt/format.h>

#include <type_traits>
#include <vector>

#include "layout/entry_values.hpp"
#include "layout/holders.hpp"
#include "layout/lone_assembly.hpp"
#include "layout/sound_entries.hpp"
#include "skerry/detail/router.hpp"
#include "skerry/error.hpp"

namespace skerry::detail {
namespace {

struct Location {
  int owner;
  LocalIndex place;
};

struct GridPoint {
  int row;
  int column;
};

class Assembly {
 public:
  Assembly(const Entries& entries, const MatrixData& matrix)
      : entries_(entries),
        rows_(*matrix.rows),
        columns_(*matrix.columns),
        transposed_(matrix.options.transposed),
        drops_idle_(matrix.drops_idle),
        threads_(grid().threads()),
        row_axis_(Axis::of(grid().shape().columns, world().max(rows_.active_places()))),
        column_axis_(Axis::of(grid().shape().rows, world().max(columns_.active_places()))) {
    for (int rank = 0; rank < world().size(); ++rank) {
      points_.push_back({grid().row_of(rank), grid().column_of(rank)});
    }
  }

  const Axis& row_axis() const { return row_axis_; }
  const Axis& column_axis() const { return column_axis_; }

  // Gives tuple i, or its mirror image, the value `value(i, mirrored)`, and lets `take` have what
  // arrives here.
  template <class ValueOf, class Take>
  void route(ValueOf&& value, Take&& take) {
    const std::size_t total = entries_.tuples.size();
    in_batches(world(), threads_, total, [&](std::size_t begin, std::size_t count) {
      entries_.context.progress("building",
                                static_cast<double>(begin) / static_cast<double>(total + 1));
      const Tuple* tuples = entries_.tuples.data() + begin;
      locate(transposed_ ? columns_ : rows_, count, from_,
             [&](std::size_t i) { return tuples[i].row(); });
      locate(transposed_ ? rows_ : columns_, count, to_,
             [&](std::size_t i) { return tuples[i].column(); });
      deliver(take, count, transposed_, [&](std::size_t i) { return value(begin + i, false); });
      if (entries_.symmetry == Symmetry::general) return;
      deliver(
          take, count, !transposed_, [&](std::size_t i) { return value(begin + i, true); },
          /*skip_loops=*/true);
    });
  }

 private:
  const Grid& grid() const { return rows_.grid(); }
  const Communicator& world() const { return grid().world(); }

  template <class IndexOf>
  void locate(const Distribution& distribution, std::size_t count, std::vector<Location>& found,
              IndexOf&& index) {
    const Partition& partition = distribution.partition();
    world().together([&] { found.resize(count); });
    if (!distribution.is_reordered() || world().size() == 1) {
      parallel_for(threads_, count, [&](std::size_t i) {
        const int owner = partition.owner(index(i));
        found[i] = {owner, distribution.place_of(partition.position(index(i), owner))};
      });
      return;
    }
    if (distribution.migration() != nullptr) {
      std::ranges::transform(ask_for_holders(router_, distribution, count, index), found.begin(),
                             [](Migration::Holder holder) {
                               return Location{holder.rank, holder.place};
                             });
      return;
    }
    const auto positions = router_.send_positions(partition, count, index);
    router_.reply([&](std::size_t k) { return distribution.place_of(positions[k]); },
                  [&](std::size_t i, LocalIndex place) {
                    found[i] = {partition.owner(index(i)), place};
                  });
  }

  // Lists the tuples to send, out of as many as `list` has room for, and returns their number.
  std::size_t choose(const Location* row, const Location* column, std::span<LocalIndex> list,
                     bool skip_loops) const {
    const LocalIndex row_places = row_axis_.places;
    const LocalIndex column_places = column_axis_.places;
    std::size_t chosen = 0;
    for (LocalIndex i = 0; i < list.size(); ++i) {
      if (row[i].place >= row_places || column[i].place >= column_places) {
        if (drops_idle_) continue;
        refuse_idle_index();
      }
      list[chosen] = i;
      chosen += !skip_loops || row[i].place != column[i].place || row[i].owner != column[i].owner;
    }
    return chosen;
  }

  // Sends the located tuples, or their mirror images, to their blocks.
  template <class Take, class ValueOf>
  void deliver(Take& take, std::size_t count, bool swapped, ValueOf&& value_of,
               bool skip_loops = false) {
    const Location* row = (swapped ? to_ : from_).data();
    const Location* column = (swapped ? from_ : to_).data();
    const std::size_t chosen = world().together([&] {
      chosen_.resize(count);
      return choose(row, column, chosen_, skip_loops);
    });
    const auto point = [&](const Location& location) { return points_[to_size(location.owner)]; };
    const auto arrived = router_.send(
        chosen,
        [&](std::size_t k) {
          return grid().rank_at(point(row[chosen_[k]]).row, point(column[chosen_[k]]).column);
        },
        [&](std::size_t k, int) {
          const LocalIndex i = chosen_[k];
          return BlockEntry<decltype(value_of(i))>{
              row_axis_.start(point(row[i]).column) + row[i].place,
              column_axis_.start(point(column[i]).row) + column[i].place, value_of(i)};
        });
    world().together([&] { take(arrived); });
  }

  const Entries& entries_;
  const Distribution& rows_;
  const Distribution& columns_;
  bool transposed_;
  bool drops_idle_;
  int threads_;
  Axis row_axis_;
  Axis column_axis_;
  std::vector<GridPoint> points_;  // By rank, which saves two divisions per entry.
  Router router_{world(), threads_};
  std::vector<Location> from_;
  std::vector<Location> to_;
  std::vector<LocalIndex> chosen_;
};

template <class V>
Block<std::byte> assemble_as(const Entries& entries, const MatrixData& matrix) {
  const Communicator& world = entries.context.world();
  const EntryValues<V> value(entries);
  // The assembly's buffers are gone before the block is made.
  BlockBuilder<V> builder = [&] {
    Assembly assembly(entries, matrix);
    BlockBuilder<V> filled(assembly.row_axis(), assembly.column_axis(), matrix.grid().threads());
    assembly.route(value, [&](std::span<const BlockEntry<V>> arrived) { filled.add(arrived); });
    return filled;
  }();
  return world.together([&] {
    return without_type(std::move(builder).finish(matrix.options.repeats, matrix.shard_limit()));
  });
}

}  // namespace

void require_fit(const Entries& entries, const MatrixData& matrix) {
  const Index height = matrix.options.transposed ? entries.columns : entries.rows;
  const Index width = matrix.options.transposed ? entries.rows : entries.columns;
  if (matrix.rows->size() != height || matrix.columns->size() != width) {
    throw Error(Fault::bad_input,
                fmt::format("distributions of {} rows and {} columns do not fit a {} x {} matrix",
                            matrix.rows->size(), matrix.columns->size(), height, width));
  }
  if (entries.symmetry != Symmetry::general && !matrix.rows->is_like(*matrix.columns)) {
    throw Error(Fault::bad_input, "symmetric entries need one distribution for both sides");
  }
  require_sound(entries);
}

void refuse_idle_index() {
  throw Error(Fault::bad_input, "an entry names an index that its distribution has idle");
}

Block<std::byte> assemble_block(const Entries& entries, const MatrixData& matrix,
                                DeviceTuples on_device) {
  const Communicator& world = entries.context.world();
  const double copies = entries.symmetry == Symmetry::general ? 1 : 2;
  const auto tuples = static_cast<double>(world.sum(entries.tuples.size()));
  const std::size_t bytes =
      2 * sizeof(LocalIndex) +
      (matrix.options.values ? std::max(bytes_of(matrix.type), sizeof(LocalIndex)) : 0);
  entries.context.require_memory(copies * tuples / world.size() * static_cast<double>(bytes),
                                 "building the matrix");
  if (world.size() == 1)
    return world.together([&] { return assemble_alone(entries, matrix, on_device); });
  if (!matrix.options.values) return assemble_as<NoValue>(entries, matrix);
  return with_type(matrix.type, [&]<class T>(T) { return assemble_as<T>(entries, matrix); });
}

void trace_entries(const Entries& entries, const MatrixData& matrix,
                   const std::function<void(std::span<const BlockEntry<Origin>>)>& hear) {
  const int rank = matrix.grid().world().rank();
  Assembly(entries, matrix)
      .route(
          [&](std::size_t i, bool is_mirrored) {
            return Origin{i, rank, is_mirrored};
          },
          hear);
}

}  // namespace skerry::detail
