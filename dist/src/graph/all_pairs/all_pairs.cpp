#include "skerry/all_pairs.hpp"

#include <fmt/format.h>

#include "graph/all_pairs/dense.hpp"
#include "graph/all_pairs/doubt.hpp"
#include "graph/all_pairs/waves.hpp"
#include "skerry/routes.hpp"
#include "skerry/text.hpp"

namespace skerry {

using namespace detail;

class AllPairs::State {
 public:
  State(const Graph& graph, const ApspOptions& options)
      : graph_(graph),
        options_(options),
        variant_(detail::variant_for(graph.plan(), options.variant)),
        problem_{graph.engine(), graph.engine()->local(),
                 options.single_precision ? Type::f32 : Type::f64} {
    if (graph.vertices() >= Index{1} << 30) refuse("which no disk holds");
    if (require_path_weights(graph, problem_.graph, weight_range(problem_.graph),
                             options.single_precision))
      find_potentials();
    doubt_.emplace(problem_);
    if (variant_ == ApspVariant::sssp || options.predecessors)
      waves_ = Waves::of(problem_, options.predecessors);
  }

  ApspVariant variant() const { return variant_; }
  const IdTable& ids() const { return graph_.ids(); }

  bool fits() const {
    const auto values = static_cast<double>(own_sources().size() * problem_.size());
    const double distances = values * static_cast<double>(bytes_of(problem_.type));
    // Rows take memory as the tiles give theirs up, unless the searches have filled them before.
    const double tiles = variant_ == ApspVariant::sssp ? 0 : TiledMatrix::bytes_for(problem_);
    const double bytes = options_.predecessors ? values * sizeof(std::int32_t) + distances + tiles
                                               : std::max(distances, tiles);
    const std::size_t held =
        rows_.distances.size() + rows_.predecessors.size() * sizeof(std::int32_t);
    return !world_.any(1.1 * bytes >
                       static_cast<double>(graph_.context().free_memory() + (has_run_ ? held : 0)));
  }

  void reset() {
    has_run_ = is_reset_ = false;
    tiles_.reset();
    rows_ = {};
    if (!fits()) {
      refuse(variant_ == ApspVariant::sssp
                 ? "which with their buffers is more memory than is free; stream them to a file"
                 : "which with their buffers is more memory than is free; use more ranks, or "
                   "stream the variant sssp "
                   "to a file");
    }
    std::vector<Index> sources = own_sources();
    rows_ = room_for(sources.size());
    rows_.sources = std::move(sources);
    if (variant_ != ApspVariant::sssp) tiles_.emplace(problem_);
    is_reset_ = true;
  }

  ApspSummary run() {
    if (!is_reset_) reset();
    is_reset_ = false;
    const std::size_t copied = graph_.device().bytes_copied();
    ApspSummary summary;
    for (; waves_ && to_size(summary.rounds) < waves_->count(); ++summary.rounds) {
      graph_.context().progress(
          "searching", static_cast<double>(summary.rounds) / static_cast<double>(waves_->count()));
      waves_->run(to_size(summary.rounds), rows_);
    }
    if (tiles_) {
      summary = close_matrix(*tiles_, variant_);
    } else {
      finish(rows_);
    }
    summary.bytes_copied = static_cast<Index>(world_.sum(graph_.device().bytes_copied() - copied));
    has_run_ = true;
    return summary;
  }

  ApspSummary stream(const std::function<void(const DistanceRows&)>& take) {
    require(variant_ == ApspVariant::sssp, "only the variant sssp can stream its result");
    const std::size_t count = waves_->count();
    DistanceRows rows = room_for(count > 0 ? waves_->sources(0).size() : 0);
    for (std::size_t wave = 0; wave < count; ++wave) {
      graph_.context().progress("searching",
                                static_cast<double>(wave) / static_cast<double>(count));
      rows.sources.clear();
      for (const Index source : waves_->sources(wave)) {
        if (problem_.owner_of(source) == world_.rank()) rows.sources.push_back(source);
      }
      std::ranges::sort(rows.sources);
      waves_->run(wave, rows);
      finish(rows);
      take(rows);
    }
    return {.rounds = static_cast<Index>(count)};
  }

  const DistanceRows& rows() {
    require(has_run_, "there is no result before a run");
    if (tiles_) {
      has_run_ = false;
      std::move(*tiles_).move_into(rows_);
      tiles_.reset();
      finish(rows_);
      has_run_ = true;
    }
    return rows_;
  }

  double distance(Index from, Index to) {
    const bool is_own = owns_row(from);
    const double own = is_own ? rows_.distance(start_of(rows_, from) / problem_.size(), to) : 0;
    return world_.broadcast(own, problem_.owner_of(from));
  }

  std::vector<Index> route(Index from, Index to) {
    const bool is_own = owns_row(from);
    if (!options_.predecessors) return route_to(graph_.context(), tree_from(from), to);
    std::vector<Index> route;
    const std::int32_t* before = is_own ? &rows_.predecessors[start_of(rows_, from)] : nullptr;
    if (is_own && before[to] >= 0) {
      for (route = {to}; route.back() != from;) route.push_back(before[route.back()]);
    }
    std::ranges::reverse(route);
    return world_.concatenate<Index>(route);
  }

 private:
  [[noreturn]] void refuse(const char* reason) const {
    const auto size = static_cast<double>(graph_.vertices());
    const auto each = static_cast<double>(bytes_of(problem_.type) +
                                          (options_.predecessors ? sizeof(std::int32_t) : 0));
    throw Error(Fault::resources,
                fmt::format("all pairs of {} vertices take {}, {}", graph_.vertices(),
                            format_bytes(size * size * each), reason));
  }

  // On every rank, by index. Each rank's rows are as long as this.
  template <class T>
  Buffer<T> whole_of(const Partition& partition, std::span<const T> piece) const {
    const std::vector<T> pieces = world_.concatenate<T>(piece);
    auto whole = world_.together([&] { return Buffer<T>(pieces.size()); });
    const T* next = pieces.data();
    for (int rank = 0; rank < world_.size(); ++rank) {
      for (std::size_t i = 0; i < partition.piece_size(rank); ++i)
        whole[to_size(partition.index(rank, i))] = *next++;
    }
    return whole;
  }

  void find_potentials() {
    const VertexValues<double> own =
        Sssp(graph_, {.variant = SsspVariant::bellman_ford}).potentials();
    problem_.potentials = whole_of(own.partition, own.piece);
  }

  SearchTree<> tree_from(Index source) {
    if (!search_) {
      search_.emplace(
          graph_, SsspOptions{.variant = problem_.potentials.empty() ? SsspVariant::delta_stepping
                                                                     : SsspVariant::bellman_ford,
                              .single_precision = options_.single_precision});
    }
    search_->run(source);
    return search_->tree();
  }

  std::vector<Index> own_sources() const {
    std::vector<Index> sources;
    for (Index source = 0; source < graph_.vertices(); ++source) {
      if (problem_.owner_of(source) == world_.rank()) sources.push_back(source);
    }
    return sources;
  }

  DistanceRows room_for(std::size_t rows) const {
    const std::size_t values = rows * problem_.size();
    return world_.together([&] {
      return DistanceRows{graph_.vertices(),
                          options_.single_precision,
                          {},
                          Buffer<std::byte>(values * bytes_of(problem_.type)),
                          Buffer<std::int32_t>(options_.predecessors ? values : 0)};
    });
  }

  // Takes the potentials out again, and replaces the rows that they may have spoilt.
  void finish(DistanceRows& rows) {
    const std::size_t size = problem_.size();
    const Buffer<double>& potentials = problem_.potentials;
    parallel_tasks(problem_.grid().threads(), rows.sources.size(), [&](std::size_t row) {
      const std::size_t source = to_size(rows.sources[row]);
      if (options_.predecessors)
        rows.predecessors[row * size + source] = static_cast<std::int32_t>(source);
      with_real(problem_.type, [&]<class T>(T) {
        T* distances = as<T>(rows.distances.data()) + row * size;
        for (std::size_t i = 0; i < potentials.size(); ++i)
          distances[i] = static_cast<T>(distances[i] + (potentials[i] - potentials[source]));
      });
    });
    for (const Index source : doubt_.value().sources_in(rows)) search_again(source, rows);
  }

  void search_again(Index source, DistanceRows& rows) {
    const SearchTree<> tree = tree_from(source);
    const Buffer<double> distances = whole_of(tree.partition, tree.distances.piece);
    const Buffer<Index> parents =
        options_.predecessors ? whole_of(tree.partition, tree.parents.piece) : Buffer<Index>();
    if (problem_.owner_of(source) != world_.rank()) return;
    const std::size_t start = start_of(rows, source);
    for (std::size_t i = 0; i < parents.size(); ++i)
      rows.predecessors[start + i] = static_cast<std::int32_t>(parents[i]);
    with_real(problem_.type, [&]<class T>(T) {
      std::ranges::copy(distances, as<T>(rows.distances.data()) + start);
    });
  }

  bool owns_row(Index from) {
    rows();
    return problem_.owner_of(from) == world_.rank();
  }

  Graph graph_;
  const Communicator& world_ = graph_.context().world();
  ApspOptions options_;
  ApspVariant variant_;
  PairProblem problem_;
  std::optional<RowDoubt> doubt_;
  std::unique_ptr<Waves> waves_;
  std::optional<TiledMatrix> tiles_;
  std::optional<Sssp> search_;
  DistanceRows rows_;
  bool is_reset_ = false;
  bool has_run_ = false;
};

AllPairs::AllPairs(const Graph& graph, ApspOptions options)
    : state_(std::make_unique<State>(graph.with_owners(), options)) {}
AllPairs::AllPairs(AllPairs&&) noexcept = default;
AllPairs& AllPairs::operator=(AllPairs&&) noexcept = default;
AllPairs::~AllPairs() = default;

ApspVariant AllPairs::variant() const {
  return state_->variant();
}

bool AllPairs::fits() const {
  return state_->fits();
}

void AllPairs::reset() {
  state_->reset();
}

ApspSummary AllPairs::run() {
  return state_->run();
}

ApspSummary AllPairs::stream(const std::function<void(const DistanceRows&)>& take) {
  return state_->stream(take);
}

const DistanceRows& AllPairs::rows() {
  return state_->rows();
}

double AllPairs::distance(const Vertex& from, const Vertex& to) {
  const Index start = state_->ids().index_of(from);
  return state_->distance(start, state_->ids().index_of(to));
}

std::vector<Index> AllPairs::route(const Vertex& from, const Vertex& to) {
  const Index start = state_->ids().index_of(from);
  return state_->route(start, state_->ids().index_of(to));
}

}  // namespace skerry
