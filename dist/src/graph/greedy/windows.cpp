// Each rank has the whole rows of its vertices, and so knows the priorities of all their
// neighbours. It works on a window that begins at its first open vertex, and passes the choices on
// to the ghosts. The windows move on together, once no rank can choose in its own: so all read
// their rows at the same time, and the rounds in between are cheap.

#include <numeric>

#include "communication/leader_first.hpp"
#include "graph/greedy/pass.hpp"
#include "layout/holders.hpp"
#include "operators/engine.hpp"
#include "operators/rounds.hpp"
#include "skerry/detail/greedy_kernels.hpp"
#include "skerry/detail/parallel.hpp"

namespace skerry::detail {
namespace {

class GreedyWindows final : public Greedy::Pass {
 public:
  GreedyWindows(const Graph& graph, GreedyGoal goal)
      : rule_(goal == GreedyGoal::coloring ? GreedyRule::color : GreedyRule::member),
        engine_(graph.engine()) {
    Buffer<LocalIndex> degrees = grid_.world().together([&] { return own_degrees(); });
    local_.spread(degrees);
    compile_leader_first(grid_, [&] {
      sort_into_classes(degrees);
      heard_ = Buffer<Choice>(exchange_.channels());
      order_ = std::make_unique<Array<LocalIndex>>(grid_.device(), by_class_.size());
      states_ = std::make_unique<Array<LocalIndex>>(grid_.device(), vertices_.all);
      choices_ = std::make_unique<Array<LocalIndex>>(grid_.device(), vertices_.own);
      kernels_ = grid_.device().greedy_kernels(
          {vertices_, neighbors_, rule_, by_class_, classes_, *order_, *states_, *choices_});
    });
    room_ = grid_.context().free_memory() / 4;
  }

  int run(std::uint64_t salt) override {
    Rounds rounds(grid_);
    rounds.compute("prioritize", [&] { kernels_->assign_priorities(salt); });
    std::size_t window = vertices_.is_alone ? by_class_.size() : least_window;
    Round round{.first_open = 0, .is_any_open = true};
    while (round.is_any_open) {
      const std::size_t end = std::min(round.first_open + window, affordable_end(round.first_open));
      round = play(rounds, round.first_open, end);
      const std::size_t at_once = round.made;
      std::size_t later = 0;
      while (round.is_any_open && round.made > 0) {
        round = play(rounds, round.first_open, std::max(end, round.first_open));
        later += round.made;
      }
      window = next_window(window, at_once, later);
    }
    rounds.compute("reorder", [&] { kernels_->finish(); });
    move_to_owners(local_.distribution(), *choices_, sizeof(LocalIndex));
    rounds.wait();
    has_run_ = true;
    return rounds.count();
  }

  VertexValues<Index> choices() override {
    require(has_run_, "there is no result before the first run");
    auto piece = grid_.world().together([&] { return Buffer<Index>(choices_->size()); });
    std::ranges::transform(choices_->read({0, piece.size()}), piece.begin(), [&](Index choice) {
      return rule_ == GreedyRule::member ? 1 - choice : choice;
    });
    grid_.wait();
    return {grid_, engine_->ids(), local_.partition(), piece};
  }

 private:
  static constexpr std::size_t least_window = 256;

  struct Round {
    std::size_t first_open;  // On this rank.
    bool is_any_open;
    std::size_t made = 0;  // On all ranks.
  };

  Buffer<LocalIndex> own_degrees() const {
    Buffer<LocalIndex> degrees(vertices_.all);
    parallel_chunks(grid_.threads(), vertices_.own, 4096, [&](std::size_t begin, std::size_t end) {
      for (auto vertex = static_cast<LocalIndex>(begin); vertex < end; ++vertex) {
        const auto row = neighbors_.neighbors(vertex);
        const bool has_loop = vertices_.is_alone ? std::ranges::binary_search(row, vertex)
                                                 : std::ranges::count(row, vertex) > 0;
        degrees[vertex] = static_cast<LocalIndex>(row.size() - has_loop);
      }
    });
    return degrees;
  }

  // Hubs need the first colours, and would keep many out of a set.
  void sort_into_classes(const Buffer<LocalIndex>& degrees) {
    Buffer<LocalIndex> starts(degrees.empty() ? 1 : std::ranges::max(degrees) + 1);
    for (const LocalIndex degree : degrees) ++starts[degree];
    LocalIndex priorities = 0;
    for (LocalIndex i = 1; i < starts.size(); ++i) {
      const auto degree =
          static_cast<LocalIndex>(rule_ == GreedyRule::color ? starts.size() - i : i);
      if (starts[degree] > 0) classes_.push_back({priorities, starts[degree], degree});
      priorities += std::exchange(starts[degree], priorities);
    }
    by_class_ = Buffer<LocalIndex>(priorities);
    for (LocalIndex vertex = 0; vertex < degrees.size(); ++vertex) {
      if (degrees[vertex] > 0) by_class_[starts[degrees[vertex]]++] = vertex;
    }
  }

  void pass_on(Rounds& rounds, std::span<const Choice> made) {
    std::size_t count = 0;
    rounds.communicate("exchange", [&] {
      exchange_.prepare_each(
          made, [&](const Choice& choice) { exchange_.post_value(choice.vertex, choice.value); });
      exchange_.exchange<LocalIndex>([&](LocalIndex vertex, LocalIndex, LocalIndex value) {
        heard_[count++] = {vertex, value};
      });
    });
    rounds.compute("hear", [&] { kernels_->hear({heard_.data(), count}); });
  }

  Round play(Rounds& rounds, std::size_t first, std::size_t end) {
    GreedyProgress progress{by_class_.size(), {}};
    rounds.compute("choose", [&] { progress = kernels_->choose({first, end - first}); });
    if (!vertices_.is_alone) pass_on(rounds, progress.made);
    std::array<std::size_t, 2> sums{progress.first_open < by_class_.size(), progress.made.size()};
    rounds.communicate("agree", [&] { grid_.world().sum_each<std::size_t>(sums); });
    // A rank that has failed makes no more choices, and the others would wait for them for ever.
    if (sums[1] == 0) rounds.wait();
    rounds.next();
    return {progress.first_open, sums[0] > 0, sums[1]};
  }

  // At worst a whole window waits, and each of its vertices keeps two notes for each edge.
  std::size_t affordable_end(std::size_t first) const {
    if (vertices_.is_alone) return by_class_.size();
    std::size_t room = room_;
    for (const DegreeClass& kind : classes_) {
      const std::size_t begin = std::max<std::size_t>(first, kind.first);
      const std::size_t end = to_size(kind.first) + kind.count;
      const std::size_t each = 48 + 2 * sizeof(LocalIndex) * kind.degree;
      if (end <= begin) continue;
      if ((end - begin) * each > room) return std::max(begin + room / each, first + 1);
      room -= (end - begin) * each;
    }
    return by_class_.size();
  }

  // A wide window needs fewer rounds, but more of its vertices must wait.
  std::size_t next_window(std::size_t window, std::size_t at_once, std::size_t later) const {
    if (at_once >= 8 * later) return std::min(2 * window, by_class_.size() + least_window);
    return at_once < 2 * later ? std::max(window / 2, least_window) : window;
  }

  GreedyRule rule_;
  SharedEngine engine_;
  const LocalGraph& local_ = engine_->local();
  const Grid& grid_ = local_.grid();
  const LocalVertices& vertices_ = local_.vertices();
  const Adjacency& neighbors_ = engine_->edges(false, std::nullopt);
  GhostExchange exchange_{local_, std::nullopt, BlockSide::columns, sizeof(Choice)};
  Buffer<LocalIndex> by_class_;
  std::vector<DegreeClass> classes_;
  Buffer<Choice> heard_;
  std::unique_ptr<Array<LocalIndex>> order_;
  std::unique_ptr<Array<LocalIndex>> states_;
  std::unique_ptr<Array<LocalIndex>> choices_;
  std::unique_ptr<GreedyKernels> kernels_;
  std::size_t room_ = 0;  // Bytes for the lists of waiting vertices, which double as they grow.
  bool has_run_ = false;
};

}  // namespace

std::unique_ptr<Greedy::Pass> greedy_by_windows(const Graph& graph, GreedyGoal goal) {
  return std::make_unique<GreedyWindows>(graph, goal);
}

}  // namespace skerry::detail
