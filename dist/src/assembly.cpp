// The tuples go in batches. The owners of a tuple's two ends are asked for their places, so that
// no rank needs a table of other ranks' pieces.

#include "assembly.hpp"

#include <type_traits>
#include <vector>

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

template <class V>
class Assembly {
 public:
  Assembly(const Entries& entries, const Distribution& rows, const Distribution& columns,
           bool transposed, int threads)
      : entries_(entries),
        rows_(rows),
        columns_(columns),
        transposed_(transposed),
        threads_(threads),
        row_axis_(Axis::of(grid().shape().columns, world().max(rows.active_places()))),
        column_axis_(Axis::of(grid().shape().rows, world().max(columns.active_places()))) {
    for (int rank = 0; rank < world().size(); ++rank) {
      points_.push_back({grid().row_of(rank), grid().column_of(rank)});
    }
  }

  BlockBuilder<V> receive_all() {
    BlockBuilder<V> builder(row_axis_, column_axis_, threads_);
    const std::size_t total = entries_.tuples.size();
    in_batches(world(), threads_, total, [&](std::size_t begin, std::size_t count) {
      entries_.context.progress("building",
                                static_cast<double>(begin) / static_cast<double>(total + 1));
      const Tuple* tuples = entries_.tuples.data() + begin;
      locate(transposed_ ? columns_ : rows_, count, from_,
             [&](std::size_t i) { return tuples[i].row(); });
      locate(transposed_ ? rows_ : columns_, count, to_,
             [&](std::size_t i) { return tuples[i].column(); });
      deliver(builder, count, transposed_, [&](std::size_t i) { return value(begin + i, false); });
      if (entries_.symmetry == Symmetry::general) return;
      deliver(
          builder, count, !transposed_, [&](std::size_t i) { return value(begin + i, true); },
          /*skip_loops=*/true);
    });
    return builder;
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
    const auto positions = router_.send_positions(partition, count, index);
    router_.reply([&](std::size_t k) { return distribution.place_of(positions[k]); },
                  [&](std::size_t i, LocalIndex place) {
                    found[i] = {partition.owner(index(i)), place};
                  });
  }

  V value(std::size_t i, bool mirrored) const {
    if constexpr (std::is_same_v<V, NoValue>) {
      return {};
    } else {
      const auto* reals = std::get_if<Buffer<double>>(&entries_.values);
      const V stored = reals != nullptr
                           ? (*reals)[i]
                           : static_cast<V>(std::get<Buffer<std::int64_t>>(entries_.values)[i]);
      return mirrored && entries_.symmetry == Symmetry::skew ? -stored : stored;
    }
  }

  // Sends the located tuples, or their mirror images, to their blocks.
  template <class ValueOf>
  void deliver(BlockBuilder<V>& builder, std::size_t count, bool swapped, ValueOf&& value_of,
               bool skip_loops = false) {
    const Location* row = (swapped ? to_ : from_).data();
    const Location* column = (swapped ? from_ : to_).data();
    std::size_t chosen = 0;
    world().together([&] {
      chosen_.resize(count);
      for (LocalIndex i = 0; i < count; ++i) {
        if (row[i].place >= row_axis_.places || column[i].place >= column_axis_.places) {
          throw Error(Fault::bad_input, "an entry names an index that its distribution has idle");
        }
        chosen_[chosen] = i;
        chosen += !skip_loops || row[i].place != column[i].place || row[i].owner != column[i].owner;
      }
    });
    const auto point = [&](const Location& location) { return points_[to_size(location.owner)]; };
    const auto arrived = router_.send(
        chosen,
        [&](std::size_t k) {
          return grid().rank_at(point(row[chosen_[k]]).row, point(column[chosen_[k]]).column);
        },
        [&](std::size_t k, int) {
          const LocalIndex i = chosen_[k];
          return BlockEntry<V>{row_axis_.start(point(row[i]).column) + row[i].place,
                               column_axis_.start(point(column[i]).row) + column[i].place,
                               value_of(i)};
        });
    world().together([&] { builder.add(arrived); });
  }

  const Entries& entries_;
  const Distribution& rows_;
  const Distribution& columns_;
  bool transposed_;
  int threads_;
  Axis row_axis_;
  Axis column_axis_;
  std::vector<GridPoint> points_;  // By rank, which saves two divisions per entry.
  Router router_{world(), threads_};
  std::vector<Location> from_;
  std::vector<Location> to_;
  std::vector<LocalIndex> chosen_;
};

}  // namespace

template <class V>
Block<V> assemble_block(const Entries& entries, const Distribution& rows,
                        const Distribution& columns, const MatrixOptions& options, int threads) {
  const Communicator& world = entries.context.world();
  const double copies = entries.symmetry == Symmetry::general ? 1 : 2;
  const auto tuples = static_cast<double>(world.sum(entries.tuples.size()));
  entries.context.require_memory(copies * tuples / world.size() * sizeof(BlockEntry<V>),
                                 "building the matrix");

  BlockBuilder<V> builder =
      Assembly<V>(entries, rows, columns, options.transposed, threads).receive_all();
  const std::size_t shard_limit = options.shard_bytes / std::max(sizeof(V), sizeof(LocalIndex));
  return world.together([&] { return std::move(builder).finish(options.repeats, shard_limit); });
}

template Block<NoValue> assemble_block(const Entries&, const Distribution&, const Distribution&,
                                       const MatrixOptions&, int);
template Block<double> assemble_block(const Entries&, const Distribution&, const Distribution&,
                                      const MatrixOptions&, int);

}  // namespace skerry::detail
