// The steps of a search on CPU threads: how each is shared out, and the simple ones in full.

#include "skerry/detail/bfs_kernels.hpp"

#include <algorithm>
#include <limits>
#include <mutex>
#include <vector>

#include "cpu/bfs_pull.hpp"
#include "cpu/bfs_push.hpp"
#include "cpu/bfs_stencil.hpp"
#include "cpu/bfs_team.hpp"
#include "cpu/cpu_device.hpp"
#include "cpu/simd.hpp"
#include "skerry/detail/parallel.hpp"

namespace skerry::detail::cpu {
namespace {

// Chunks of work: long enough to hide taking one, short enough to balance the threads.
constexpr std::size_t words_per_chunk = 512;
constexpr std::size_t items_per_chunk = 8192;

template <class Label>
class CpuBfs final : public BfsKernels {
 public:
  CpuBfs(const BfsGraph& graph, BfsState& state, Resources resources)
      : graph_(graph), state_(state), resources_(resources), search_(graph, state) {
    for (int thread = 0; thread < resources.threads; ++thread) recorders_.emplace_back(search_);
    if (resources.threads > 1 && graph.incoming->rows.pieces == 1) {
      own_bitmaps_.resize(recorders_.size());
      for (Buffer<Word>& bitmap : own_bitmaps_) bitmap = Buffer<Word>(own_words());
    }
    if (!graph.stencil && graph.outgoing->shards.size() == 1) team_.emplace(search_, resources);
    // So that the first search does not pay for the pages.
    parallel_for(resources.threads, graph.places() + std::size_t{1},
                 [parents = search_.parents](std::size_t i) { parents[i] = unreached; });
    parallel_for(resources.threads, state.tree_parents.size(),
                 [parents = state.tree_parents.data()](std::size_t i) { parents[i] = unreached; });
    state.levels.data()[graph.places()] = unreached;
  }

  void resume(bool with_levels) override {
    search_.levels = with_levels ? state_.levels.data() : nullptr;
    if (team_) team_->forget();
  }

  void start(const BfsRoot& root, bool with_levels) override {
    resume(with_levels);
    search_.counters = {};
    std::fill_n(search_.visited, state_.visited.size(), 0);
    std::fill_n(search_.settled, state_.settled.size(), 0);
    std::fill_n(search_.posted, state_.posted.size(), 0);
    if (graph_.stencil) clear_unvisited();
    if (root.place == BfsRoot::elsewhere) return;
    const LocalIndex row = graph_.first_own_row() + root.place;
    set_bit(search_.visited, row);
    record({0, true}, 1, 1, 1, [&](auto, Recorder<Label>& recorder, std::size_t, std::size_t) {
      recorder.add(row, static_cast<Label>(root.label));
    });
  }

  void push(const Array<LocalIndex>& columns, Extent range, std::uint64_t edges,
            LocalIndex first_place, BfsStep step) override {
    const int threads = threads_for((edges + range.count) / 2, resources_.threads);
    const std::size_t shares = 16 * to_size(threads);
    const std::size_t longest = threads == 1 ? std::numeric_limits<std::size_t>::max()
                                             : std::max(items_per_chunk, edges / shares);
    // Threads that set bits in one bitmap spend their time passing its cache lines around. Where a
    // row may be found twice, each takes a copy instead.
    const bool apart = threads > 1 && !step.listed && !own_bitmaps_.empty();
    const auto pusher = [&]<class Isa>(Isa, Recorder<Label>& recorder) {
      Word* visited =
          apart ? own_bitmaps_[to_size(&recorder - recorders_.data())].data() : search_.visited;
      return Pusher<Isa, Label>(search_, recorder, first_place, visited, threads > 1 && !apart);
    };
    if (apart) copy_visited(threads, first_place / word_bits);
    hub_runs_.clear();
    record(step, threads, range.count, divide_up(range.count + 1, threads == 1 ? 1 : shares),
           [&](auto isa, Recorder<Label>& recorder, std::size_t begin, std::size_t end) {
             pusher(isa, recorder)
                 .from_columns({columns.data() + range.offset + begin, end - begin}, longest,
                               [&](const EdgeRun<Label>& run) { share_out(run, first_place); });
           });
    record(step, threads, hub_runs_.size(), 1,
           [&](auto isa, Recorder<Label>& recorder, std::size_t run, std::size_t) {
             pusher(isa, recorder).along(hub_runs_[run]);
           });
    if (apart) merge_visited(threads, first_place / word_bits);
  }

  void pull(int piece, LocalIndex end_place, std::int32_t depth) override {
    const std::size_t first = graph_.incoming->rows.words_of(piece).offset;
    record({depth, false}, resources_.threads, end_place / word_bits, words_per_chunk,
           [&]<class Isa>(Isa, Recorder<Label>& recorder, std::size_t begin, std::size_t end) {
             Puller<Isa, Label>(search_, recorder, piece, depth)
                 .over_words(first + begin, first + end);
           });
  }

  void advance_stencil(Extent frontier, std::int32_t depth) override {
    advance_by_stencil(search_, {search_.queue + frontier.offset, frontier.count}, depth,
                       threads_for(2 * frontier.count, resources_.threads));
  }

  std::optional<std::uint64_t> most_thin_edges() const override {
    return team_ ? std::optional(BfsTeam<Label>::most_edges) : std::nullopt;
  }

  void advance_thin_levels(const ThinLevels& levels) override { team_.value().advance(levels); }

  void minimize_own_parents(Extent range) override {
    minimize(range, [&](std::size_t i) {
      const LocalIndex place = search_.queue[i];
      return std::pair(graph_.first_own_row() + place, &search_.parents[place]);
    });
  }

  void minimize_posted_parents(Extent range) override {
    minimize(range, [&](std::size_t i) {
      return std::pair(search_.outbox[i].row, &search_.outbox[i].parent);
    });
  }

  void accept(Extent range, BfsStep step, bool keep_smallest) override {
    const auto* inbox = reinterpret_cast<const Discovery<Label>*>(state_.inbox.data());
    const int threads = threads_for(range.count, resources_.threads);
    record(
        step, threads, range.count, items_per_chunk,
        [&](auto, Recorder<Label>& recorder, std::size_t begin, std::size_t end) {
          const std::span offers(inbox + range.offset + begin, end - begin);
          if (threads == 1 && !step.listed) return recorder.take_all(offers);
          for (const auto [row, parent] : offers) {
            if (threads > 1 ? claim_bit(search_.visited, row) : !test_bit(search_.visited, row)) {
              if (threads == 1) set_bit(search_.visited, row);
              recorder.add(row, parent);
            } else if (keep_smallest) {
              offer_parent(row - graph_.first_own_row(), parent);
            }
          }
        });
  }

  void mark(Array<Word>& bitmap, const Array<LocalIndex>& list, Extent range,
            LocalIndex offset) override {
    for (const LocalIndex i : std::span(list.data() + range.offset, range.count)) {
      set_bit(bitmap.data(), offset + i);
    }
  }

  void settle_own() override {
    std::copy_n(own_visited(), own_words(), own_settled());
    search_.counters.settled = search_.counters.found;
    search_.counters.settled_edges = search_.counters.found_edges;
  }

  void tally() override {
    for_chunks(own_words(), items_per_chunk, [&](auto, std::size_t begin, std::size_t end) {
      LocalIndex found = 0;
      std::uint64_t edges = 0;
      for (std::size_t word = begin; word < end; ++word) {
        const LocalIndex count = count_bits(fresh(word));
        found += count;
        edges += std::uint64_t{count} * graph_.word_degrees[word];
      }
      add_to(search_.counters.found, found);
      add_to(search_.counters.found_edges, edges);
    });
  }

  void list_frontier() override {
    for_chunks(own_words(), items_per_chunk, [&](auto, std::size_t begin, std::size_t end) {
      LocalIndex count = 0;
      for (std::size_t word = begin; word < end; ++word) count += count_bits(fresh(word));
      LocalIndex* next = search_.queue + add_to(search_.counters.queued, count);
      for (std::size_t word = begin; word < end; ++word) {
        const auto first = static_cast<LocalIndex>(word * word_bits);
        for_each_bit(fresh(word), [&](LocalIndex bit) { *next++ = first + bit; });
      }
    });
  }

  void finish(const BfsRoot& root) override {
    if (!graph_.stencil) clear_unvisited();
    const Buffer<LocalIndex>& places = graph_.place_by_position;
    Index* parents = state_.tree_parents.data();
    Index* levels = state_.tree_levels.data();
    for_chunks(places.size(), 8 * items_per_chunk,
               [&]<class Isa>(Isa, std::size_t begin, std::size_t end) {
                 const auto put = [&](const auto* by_place, Index* by_position) {
                   if (graph_.is_in_order) {
                     std::copy(by_place + begin, by_place + end, by_position + begin);
                   } else {
                     Isa::gather(by_place, &places[begin], end - begin, by_position + begin);
                   }
                 };
                 put(search_.parents, parents);
                 if (search_.levels != nullptr) put(search_.levels, levels);
               });
    if (root.position == BfsRoot::elsewhere) return;
    parents[root.position] = root.label;
    if (search_.levels != nullptr) levels[root.position] = 0;
  }

 private:
  std::size_t own_words() const { return graph_.places() / word_bits; }
  Word* own_visited() const { return search_.visited + graph_.first_own_row() / word_bits; }
  Word* own_settled() const { return search_.settled + graph_.first_own_column() / word_bits; }
  Word fresh(std::size_t word) const { return own_visited()[word] & ~own_settled()[word]; }

  // Calls `body(isa, begin, end)` on chunks of [0, count).
  template <class Body>
  void for_chunks(std::size_t count, std::size_t chunk, Body&& body) {
    parallel_chunks(resources_.threads, count, chunk, [&](std::size_t begin, std::size_t end) {
      with_isa(resources_.avx2, [&](auto isa) { body(isa, begin, end); });
    });
  }

  // The same for steps that discover: `body(isa, recorder, begin, end)`.
  template <class Body>
  void record(BfsStep step, int threads, std::size_t count, std::size_t chunk, Body&& body) {
    const std::size_t team = std::min(to_size(threads), divide_up(count, chunk));
    std::size_t taken = 0;
    parallel_tasks(threads, team, [&](std::size_t member) {
      Recorder<Label>& recorder = recorders_[member];
      recorder.begin(step);
      for (std::size_t begin = 0; (begin = add_to(taken, chunk)) < count;) {
        with_isa(resources_.avx2,
                 [&](auto isa) { body(isa, recorder, begin, std::min(count, begin + chunk)); });
      }
      recorder.flush();
    });
  }

  void copy_visited(int threads, std::size_t first_word) {
    parallel_tasks(threads, to_size(threads), [&](std::size_t member) {
      std::copy(search_.visited + first_word, search_.visited + own_words(),
                &own_bitmaps_[member][first_word]);
    });
  }

  void merge_visited(int threads, std::size_t first_word) {
    for_chunks(own_words() - first_word, items_per_chunk / 4,
               [&](auto, std::size_t begin, std::size_t end) {
                 Word* visited = search_.visited;
                 for (const Buffer<Word>& copy : std::span(own_bitmaps_).first(to_size(threads))) {
                   for (std::size_t w = first_word + begin; w < first_word + end; ++w)
                     visited[w] |= copy[w];
                 }
               });
  }

  // Cuts a hub's edges into runs for all threads to take.
  [[gnu::noinline]] void share_out(const EdgeRun<Label>& hub, LocalIndex first_place) {
    const LocalIndex* end = hub.rows.data() + hub.rows.size();
    const LocalIndex* next = graph_.outgoing->first_from(hub.rows, first_place);
    const std::lock_guard lock(hub_runs_mutex_);
    while (next != end) {
      const std::size_t count = std::min(items_per_chunk, to_size(end - next));
      hub_runs_.push_back({{next, count}, hub.parent});
      next += count;
    }
  }

  // `locate(i)` gives a row and where its parent is kept.
  template <class Locate>
  void minimize(Extent range, Locate&& locate) {
    const Pattern& incoming = *graph_.incoming;
    for_chunks(range.count, 1024, [&](auto, std::size_t begin, std::size_t end) {
      std::uint64_t examined = 0;
      for (std::size_t i = begin; i < end; ++i) {
        const auto [row, parent] = locate(range.offset + i);
        const auto columns = incoming.row_at(incoming.stored.slot(row));
        Label smallest = *parent;
        for (const LocalIndex column : columns) {
          const Label label = search_.label_of(column);
          smallest = std::min(smallest, test_bit(search_.settled, column) ? label : smallest);
        }
        *parent = smallest;
        examined += columns.size();
      }
      add_to(search_.counters.examined, examined);
    });
  }

  void offer_parent(LocalIndex place, Label parent) {
    if (test_bit(own_settled(), place)) return;
    search_.parents[place] = std::min(search_.parents[place], parent);
  }

  // Parents and levels are left over from earlier searches wherever this one has not been.
  void clear_unvisited() {
    for_chunks(own_words(), items_per_chunk / 4, [&](auto, std::size_t begin, std::size_t end) {
      const auto clear = [&](auto* values) {
        for (std::size_t word = begin; word < end; ++word) {
          auto* first = values + word * word_bits;
          if (own_visited()[word] == 0) {
            std::fill_n(first, word_bits, unreached);
          } else {
            for_each_bit(~own_visited()[word], [&](LocalIndex bit) { first[bit] = unreached; });
          }
        }
      };
      clear(search_.parents);
      if (search_.levels != nullptr) clear(search_.levels);
    });
  }

  const BfsGraph& graph_;
  BfsState& state_;
  Resources resources_;
  Search<Label> search_;
  std::vector<Recorder<Label>> recorders_;
  std::vector<Buffer<Word>> own_bitmaps_;  // By thread, if all rows are this rank's own.
  std::optional<BfsTeam<Label>> team_;
  std::vector<EdgeRun<Label>> hub_runs_;
  std::mutex hub_runs_mutex_;
};

}  // namespace

std::unique_ptr<BfsKernels> make_bfs_kernels(const BfsGraph& graph, BfsState& state,
                                             Resources resources) {
  if (graph.label_bytes == sizeof(std::int32_t)) {
    return std::make_unique<CpuBfs<std::int32_t>>(graph, state, resources);
  }
  return std::make_unique<CpuBfs<std::int64_t>>(graph, state, resources);
}

}  // namespace skerry::detail::cpu
