// A search goes to and fro with its bitmaps and its frontier. Where memory is not unified, parents
// and levels stay behind: the device gets those that the CPU has found when its turn comes, and the
// CPU gets the device's only if it is to finish.

#include "skerry/detail/bfs_kernels.hpp"

#include <cmath>

#include "hybrid/dispatcher.hpp"
#include "hybrid/kernels.hpp"
#include "hybrid/sparse_copy.hpp"
#include "skerry/semiring.hpp"

namespace skerry::detail::hybrid {
namespace {

class HybridBfs final : public BfsKernels {
 public:
  HybridBfs(Processors& processors, const BfsGraph& graph, BfsState& state)
      : processors_(processors), graph_(graph), state_(state) {
    give_all_blank(Side::cpu);
    kernels_.cpu = processors.cpu().bfs_kernels(graph, state);
    give(Side::device, state.parents, state.levels);
    give_all_blank(Side::device);
    kernels_.device = processors.device().bfs_kernels(graph, state);
    // A search on a stencil knows by the parents where it has been, so both sides need them all.
    if (processors.is_unified() || graph.stencil) return;
    sparse_copy_.emplace(processors.device(), graph.places());
    known_to_device_ = Buffer<Word>(graph.places() / word_bits);
  }

  void start(const BfsRoot& root, bool with_levels) override {
    // Only a search that may pull is likely to have few levels.
    const double places = graph_.places();
    const double levels = graph_.heads.empty() ? std::sqrt(places) : 8;
    dispatcher_.begin(seconds_for({4 * places, 28 * places, levels * steps_per_level}));
    with_levels_ = with_levels;
    level_ = {};
    found_by_device_ = 0;
    thin_levels_ = 0;
    if (dispatcher_.side() == Side::cpu) std::ranges::fill(known_to_device_, 0);
    give_all_blank(dispatcher_.side());
    active().start(root, with_levels);
  }

  void begin(const BfsLevel& level) override {
    const double levels = std::max(level.depth - level_.depth, 1);
    for (int unseen = level_.depth + 1; unseen < level.depth; ++unseen)
      processors_.count_step(dispatcher_.side());
    level_ = level;
    // A pull looks at few edges of each row.
    const double most = graph_.heads.empty() ? highest<double> : 2.0 * graph_.places();
    const Work work{levels * std::min(static_cast<double>(level.edges), most), 0,
                    levels * (is_thin_on_device() ? steps_per_thin_level() : steps_per_level)};
    dispatcher_.pick(seconds_for(work), price(), [&](Side to) { hand_over(to); });
  }

  void finish(const BfsRoot& root) override {
    level_ = {};
    const auto vertices = static_cast<double>(state_.tree_parents.size());
    Seconds seconds = seconds_for({0, vertices * (with_levels_ ? 28 : 16), 0.5});
    if (sparse_copy_)
      seconds.cpu += seconds_to_carry(is_on_cpu() ? found_by_device_ : graph_.places());
    dispatcher_.pick_last(seconds, price(), [&](Side to) { hand_over(to); });
    if (is_on_cpu() && sparse_copy_ && found_by_device_ > 0) {
      sparse_copy_->choose(1, [&](std::size_t word) { return known_to_device_[word]; });
      carry_finds(Side::cpu);
    }
    give_blank(dispatcher_.side(), state_.tree_parents, state_.tree_levels);
    active().finish(root);
    dispatcher_.end();
  }

  // Each side must come back in time for the other to take over, and the CPU once the levels widen.
  // Each time it stays, it goes twice as far.
  void advance_thin_levels(const ThinLevels& wanted) override {
    const double repaying =
        dispatcher_.iterations_to_wait(seconds_for({0, 0, steps_per_thin_level()}), price());
    thin_levels_ = std::max(2 * thin_levels_, 1.25 * repaying + 1);
    const double levels = processors_.sharing().turn_length ? 1 : thin_levels_;
    ThinLevels some = wanted;
    some.most_levels = static_cast<std::int32_t>(std::min<double>(levels, wanted.most_levels));
    if (is_on_cpu()) some.most_edges = std::min(wanted.most_edges, 2 * wanted.edges + 64);
    active().advance_thin_levels(some);
  }

  bool runs_behind() const override { return active().runs_behind(); }
  std::optional<std::uint64_t> most_thin_edges() const override {
    return active().most_thin_edges();
  }
  void push(const Array<LocalIndex>& columns, Extent range, std::uint64_t edges,
            LocalIndex first_place, BfsStep step) override {
    active().push(columns, range, edges, first_place, step);
  }
  void pull(int piece, LocalIndex end_place, std::int32_t depth) override {
    active().pull(piece, end_place, depth);
  }
  void advance_stencil(Extent frontier, std::int32_t depth) override {
    active().advance_stencil(frontier, depth);
  }
  void minimize_own_parents(Extent range) override { active().minimize_own_parents(range); }
  void minimize_posted_parents(Extent range) override { active().minimize_posted_parents(range); }
  void accept(Extent range, BfsStep step, bool keep_smallest) override {
    active().accept(range, step, keep_smallest);
  }
  void mark(Array<Word>& bitmap, const Array<LocalIndex>& list, Extent range,
            LocalIndex offset) override {
    active().mark(bitmap, list, range, offset);
  }
  void settle_own() override { active().settle_own(); }
  void tally() override { active().tally(); }
  void list_frontier() override { active().list_frontier(); }

 private:
  static constexpr double steps_per_level = 1.5;

  // They have no launch each, and a team takes hardly longer for more edges.
  double steps_per_thin_level() const {
    const auto edges = static_cast<double>(level_.edges);
    const auto most = static_cast<double>(kernels_.device->most_thin_edges().value_or(1));
    return 0.09 + std::min(edges / 16000, 0.1) + edges / most / 2;
  }

  BfsKernels& active() const { return *kernels_[dispatcher_.side()]; }
  bool is_on_cpu() const { return dispatcher_.side() == Side::cpu; }

  bool is_thin_on_device() const {
    return is_alone_ && level_.edges <= kernels_.device->most_thin_edges();
  }

  Seconds seconds_for(const Work& work) const {
    return processors_.seconds_for(work, 4.0 * graph_.places());
  }

  double seconds_to_carry(double finds) const {
    return finds > 0 ? processors_.seconds_to_hand_over(finds * (with_levels_ ? 64 : 32)) : 0;
  }

  // To the CPU, it includes the way back.
  double price() const {
    const std::size_t tree = state_.parents.size() + (with_levels_ ? 4 * state_.levels.size() : 0);
    const std::size_t words =
        state_.visited.size() + (level_.needs_settled ? state_.settled.size() : 0);
    const double one_way = processors_.seconds_to_hand_over(
        static_cast<double>(sizeof(Word) * words + (graph_.stencil ? tree : 0)));
    if (!is_on_cpu()) return 2 * one_way;
    return one_way + (sparse_copy_ ? seconds_to_carry(found() - found_by_device_) : 0);
  }

  // These two need the state on the CPU.
  LocalIndex found() const { return state_.counters.data()->found; }
  const Word* own_visited() const {
    return state_.visited.data() + graph_.first_own_row() / word_bits;
  }

  void give_all_blank(Side side) {
    give_blank(side, state_.visited, state_.settled, state_.queue, state_.sources, state_.replicas,
               state_.parents, state_.levels, state_.outbox, state_.posted, state_.inbox,
               state_.counters, state_.tree_parents, state_.tree_levels);
  }

  void hand_over(Side to) {
    if (sparse_copy_ && to == Side::device) {
      sparse_copy_->choose(
          1, [&](std::size_t word) { return own_visited()[word] & ~known_to_device_[word]; });
      carry_finds(to);
    }
    give(to, state_.visited, state_.posted, state_.counters);
    give_part(to, state_.queue, level_.queued);
    if (level_.needs_settled) give(to, state_.settled);
    if (graph_.stencil) give(to, state_.parents);
    if (graph_.stencil && with_levels_) give(to, state_.levels);
    give_all_blank(to);
    if (sparse_copy_ && to == Side::cpu) {
      std::copy_n(own_visited(), known_to_device_.size(), known_to_device_.data());
      found_by_device_ = found();
    }
    kernels_[to]->resume(with_levels_);
    thin_levels_ = 0;
  }

  void carry_finds(Side to) {
    sparse_copy_.value().carry(to, state_.parents, graph_.label_bytes);
    if (with_levels_) sparse_copy_.value().carry(to, state_.levels);
  }

  Processors& processors_;
  const BfsGraph& graph_;
  BfsState& state_;
  Both<std::unique_ptr<BfsKernels>> kernels_;
  bool is_alone_ = graph_.incoming->rows.pieces * graph_.incoming->columns.pieces == 1;
  Dispatcher dispatcher_{processors_, is_alone_};
  std::optional<SparseCopy> sparse_copy_;
  Buffer<Word> known_to_device_;  // The own vertices that were visited when the CPU took over.
  LocalIndex found_by_device_ = 0;
  BfsLevel level_{};
  bool with_levels_ = false;
  double thin_levels_ = 0;
};

}  // namespace

std::unique_ptr<BfsKernels> make_bfs_kernels(Processors& processors, const BfsGraph& graph,
                                             BfsState& state) {
  return std::make_unique<HybridBfs>(processors, graph, state);
}

}  // namespace skerry::detail::hybrid
