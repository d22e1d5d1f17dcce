// New values for a matrix's entries. Each block learns once which rank has the tuple behind each of
// its entries, and asks for them in the order in which it will store them.

#include <fmt/format.h>

#include "layout/assembly.hpp"
#include "layout/entry_values.hpp"
#include "skerry/detail/device.hpp"
#include "skerry/detail/exact_sum.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/detail/relay.hpp"
#include "skerry/detail/require.hpp"

namespace skerry::detail {

struct ValueRoutes {
  struct Target {
    LocalIndex shard;
    LocalIndex entry;
    bool is_repeat = false;  // Of an earlier target.
  };

  std::weak_ptr<const MatrixData> matrix;
  Symmetry symmetry;
  std::size_t tuples;
  std::vector<Origin> sources{};  // Of the values that this rank sends.
  std::vector<Extent> sent{};
  std::vector<Target> targets{};
  std::vector<Extent> received{};
};

namespace {

using Target = ValueRoutes::Target;

Target find_entry(const Pattern& pattern, LocalIndex row, LocalIndex column) {
  if (pattern.stored.contains(row)) {
    const LocalIndex slot = pattern.stored.slot(row);
    const std::span<const LocalIndex> columns = pattern.row_at(slot);
    const LocalIndex* end = columns.data() + columns.size();
    const LocalIndex* found =
        std::find(pattern.first_from(columns, pattern.columns.place_of(column)), end, column);
    const std::size_t shard = pattern.shard_of(slot);
    if (found != end) {
      return {static_cast<LocalIndex>(shard),
              static_cast<LocalIndex>(found - pattern.shards[shard].columns.data())};
    }
  }
  throw Error(Fault::bad_input,
              "a tuple lies where the matrix has no entry; only values can be replaced");
}

void mark_repeats(const Pattern& pattern, std::span<Target> targets) {
  std::vector<std::vector<bool>> seen;
  for (const Shard& shard : pattern.shards) seen.emplace_back(shard.columns.size());
  for (Target& target : targets) {
    target.is_repeat = seen[target.shard][target.entry];
    seen[target.shard][target.entry] = true;
  }
}

// Before any value is replaced.
template <IntegerType T>
void require_exact(const ValueRoutes& routes, Repeats repeats, const T* values,
                   const Buffer<T>& incoming) {
  for (const Origin source : routes.sources) {
    if (source.is_mirrored) require_mirror_image(values[source.tuple], routes.symmetry, type_of<T>);
  }
  std::map<std::pair<LocalIndex, LocalIndex>, ExactSum> sums;
  for (const Target target : routes.targets) {
    if (target.is_repeat && repeats == Repeats::add)
      sums.try_emplace({target.shard, target.entry}, type_of<T>);
  }
  for (std::size_t i = 0; i < incoming.size(); ++i) {
    const auto sum = sums.find({routes.targets[i].shard, routes.targets[i].entry});
    if (sum != sums.end()) sum->second.add(incoming[i]);
  }
  for (const auto& [entry, sum] : sums) {
    if (!sum.value()) refuse_overflow("the sum of a repeated entry", type_of<T>);
  }
}

template <class T>
void replace_as(MatrixData& matrix, const ValueRoutes& routes, const T* values) {
  const Communicator& world = matrix.grid().world();
  const int threads = matrix.grid().threads();
  auto outgoing = world.together([&] { return Buffer<T>(routes.sources.size()); });
  parallel_for(threads, outgoing.size(), [&](std::size_t i) {
    const Origin source = routes.sources[i];
    outgoing[i] =
        source.is_mirrored ? mirrored(values[source.tuple], routes.symmetry) : values[source.tuple];
  });
  auto incoming = world.together([&] { return Buffer<T>(routes.targets.size()); });
  exchange_parts(world, outgoing.data(), routes.sent, incoming.data(), routes.received, sizeof(T));
  if constexpr (IntegerType<T>)
    world.together([&] { require_exact(routes, matrix.options.repeats, values, incoming); });

  matrix.grid().device().drain();
  const std::span<Buffer<std::byte>> shards = matrix.local->values_to_change();
  const auto value_of = [&](Target target) -> T& {
    return as<T>(shards[target.shard].data())[target.entry];
  };
  parallel_for(threads, incoming.size(), [&](std::size_t i) {
    if (!routes.targets[i].is_repeat) value_of(routes.targets[i]) = incoming[i];
  });
  for (std::size_t i = 0; i < incoming.size(); ++i) {
    const Target target = routes.targets[i];
    if (target.is_repeat)
      value_of(target) = merged(value_of(target), incoming[i], matrix.options.repeats);
  }
}

}  // namespace

std::shared_ptr<const ValueRoutes> find_routes(const std::shared_ptr<MatrixData>& matrix,
                                               const Entries& entries) {
  if (!matrix->options.values) throw Error(Fault::bad_input, "this matrix keeps no values");
  require_fit(entries, *matrix);
  const Communicator& world = matrix->grid().world();
  const Pattern& pattern = matrix->block().pattern;
  std::vector<std::vector<std::pair<Origin, Target>>> by_rank(to_size(world.size()));
  trace_entries(entries, *matrix, [&](std::span<const BlockEntry<Origin>> arrived) {
    for (const auto& [row, column, origin] : arrived) {
      by_rank[to_size(origin.rank)].emplace_back(origin, find_entry(pattern, row, column));
    }
  });

  ValueRoutes routes{matrix, entries.symmetry, entries.tuples.size()};
  std::vector<Origin> wanted;
  world.together([&] {
    for (auto& pairs : by_rank) {
      routes.received.push_back({wanted.size(), pairs.size()});
      for (const auto& [origin, target] : std::exchange(pairs, {})) {
        wanted.push_back(origin);
        routes.targets.push_back(target);
      }
    }
    mark_repeats(pattern, routes.targets);
  });
  routes.sent = world.announce(routes.received);
  world.together([&] { routes.sources.resize(routes.sent.back().end()); });
  exchange_parts(world, wanted.data(), routes.received, routes.sources.data(), routes.sent,
                 sizeof(Origin));
  return std::make_shared<const ValueRoutes>(std::move(routes));
}

void replace_values(MatrixData& matrix, const ValueRoutes& routes,
                    std::span<const std::byte> values) {
  const Communicator& world = matrix.grid().world();
  world.together([&] {
    if (routes.matrix.lock().get() != &matrix)
      throw Error(Fault::bad_input, "the map was made for another matrix");
    if (is_record(matrix.type)) {
      require(routes.symmetry == Symmetry::general || routes.symmetry == Symmetry::symmetric,
              "a struct has no negative and no conjugate for its mirror image");
      require(std::ranges::none_of(routes.targets, &Target::is_repeat),
              "a tuple repeats, and structs cannot be added up");
    }
    const std::size_t count = values.size() / bytes_of(matrix.type);
    if (count == routes.tuples) return;
    throw Error(Fault::bad_input, fmt::format("rank {} gives {} values for {} tuples", world.rank(),
                                              count, routes.tuples));
  });
  with_type(matrix.type, [&]<class T>(T) { replace_as(matrix, routes, as<T>(values.data())); });
  matrix.made_symmetric = matrix.made_symmetric && routes.symmetry == Symmetry::symmetric;
  ++matrix.version;
}

}  // namespace skerry::detail
