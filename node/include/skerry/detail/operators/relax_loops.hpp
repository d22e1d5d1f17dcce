#pragma once

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/cpu/buckets.hpp"
#include "skerry/detail/cpu/relaxed.hpp"
#include "skerry/detail/operators/bound_step.hpp"
#include "skerry/detail/operators/relax_kernels.hpp"

// The CPU's loops of a Relaxation. Each thread keeps buckets of its own. A request that lowers a
// distance goes into one, and is stale once the distance falls again; so only distances need
// atomics.
namespace skerry::detail {

template <class T>
struct Queued {
  LocalIndex vertex;
  LocalIndex parent;
  T distance;
};

/// One thread's.
template <class T>
struct RelaxQueues {
  Buckets<Queued<T>> waiting;
  std::vector<Queued<T>> relaxed;  ///< Those whose parents have yet to be noted.
};

/// What the threads share.
template <class T>
struct RelaxFrame {
  const RelaxSetup& setup;
  T* distances = as<T>(setup.distances.values.data());
  LocalIndex* parents = as<LocalIndex>(setup.parents.values.data());
  double origin = 0;  ///< Of the buckets.
  double per_width = 1 / setup.width.value_or(1);
  bool has_buckets = setup.width.has_value();
  bool has_short_rows = setup.outgoing.panels.size() == 1 && setup.vertices.is_alone &&
                        setup.outgoing.edges() < 6 * std::size_t{setup.vertices.all};
  std::int64_t current = 0;  ///< The bucket.

  std::int64_t bucket_of(T distance) const {
    if (!has_buckets) return current + 1;
    return std::max(current, static_cast<std::int64_t>(
                                 std::clamp((distance - origin) * per_width, 0.0, 0x1p62)));
  }

  template <bool Shared>
  [[gnu::always_inline]] void request(RelaxQueues<T>& queues, const Queued<T>& item) const {
    T& known = distances[item.vertex];
    if constexpr (Shared) {
      if (!lower(known, item.distance)) return;
    } else {
      if (!(item.distance < known)) return;
      known = item.distance;
    }
    queues.waiting.add(bucket_of(item.distance), item);
  }
};

template <class T>
class RelaxLoops {
 public:
  virtual ~RelaxLoops() = default;

  /// Relaxes the edges of those that are not stale, beside other threads if that `is_shared`.
  virtual void push(const RelaxFrame<T>& frame, RelaxQueues<T>& queues,
                    std::span<const Queued<T>> items, bool is_shared) const = 0;

  /// Lets those of some vertices that lie beyond the cutoff look for their own distances.
  virtual void pull(const RelaxFrame<T>& frame, RelaxQueues<T>& queues, Extent vertices) const = 0;
};

/// A bit for each of up to 64 values that is below a limit.
template <class T, class ValueAt>
[[gnu::always_inline]] inline Word those_below(T limit, std::size_t count, ValueAt value_at) {
  Word bits = 0;
  std::size_t at = 0;
#ifdef __SSE2__
  for (constexpr std::size_t lanes = 16 / sizeof(T); at + lanes <= count; at += lanes) {
    if constexpr (std::is_same_v<T, float>) {
      const __m128 values{value_at(at), value_at(at + 1), value_at(at + 2), value_at(at + 3)};
      bits |= to_size(_mm_movemask_ps(_mm_cmplt_ps(values, _mm_set1_ps(limit)))) << at;
    } else {
      const __m128d values{value_at(at), value_at(at + 1)};
      bits |= to_size(_mm_movemask_pd(_mm_cmplt_pd(values, _mm_set1_pd(limit)))) << at;
    }
  }
#endif
  for (; at < count; ++at) bits |= Word{value_at(at) < limit} << at;
  return bits;
}

template <class T, class Weight, class Term>
class RelaxLoopsOf final : public RelaxLoops<T> {
 public:
  explicit RelaxLoopsOf(const Term& term) : term_(term) {}

  StepCode code() const { return term_.template code<T>(false); }

  void push(const RelaxFrame<T>& frame, RelaxQueues<T>& queues, std::span<const Queued<T>> items,
            bool is_shared) const override {
    if (frame.has_short_rows) {
      with_weights<Weight>(frame.setup.outgoing.panels.front().values, [&](auto weight_at) {
        is_shared ? push_rows<true>(frame, queues, items, weight_at)
                  : push_rows<false>(frame, queues, items, weight_at);
      });
    } else {
      push_in_stages(frame, queues, items, is_shared);
    }
  }

  // A vertex that could lower no neighbour's distance need not wait for its bucket.
  void pull(const RelaxFrame<T>& frame, RelaxQueues<T>& queues, Extent vertices) const override {
    Bound term = term_.template bind<false>();
    const Adjacency& edges = frame.setup.incoming;
    const T cutoff = frame.setup.cutoff.distance();
    T* distances = frame.distances;
    for (auto to = static_cast<LocalIndex>(vertices.offset); to < vertices.end(); ++to) {
      if (distances[to] < cutoff) continue;
      const auto row = edges.neighbors(to);
      with_weights<Weight>(weights_of(edges, to), [&](auto weight_at) {
        Queued<T> best{to, to, distances[to]};
        for (std::size_t at = 0; at < row.size(); ++at) {
          const T through = term(row[at], to, weight_at(at), peek(distances[row[at]]));
          best.parent = through < best.distance ? row[at] : best.parent;
          best.distance = std::min(best.distance, through);
        }
        if (best.distance == distances[to]) return;
        poke(distances[to], best.distance);
        bool matters = !frame.setup.has_all_neighbors;
        for (std::size_t at = 0; at < row.size() && !matters; ++at)
          matters = term(to, row[at], weight_at(at), best.distance) < peek(distances[row[at]]);
        if (matters) return queues.waiting.add(frame.bucket_of(best.distance), best);
        frame.parents[to] = best.parent;
      });
    }
  }

 private:
  using Bound = typename Term::template Bound<false>;

  static constexpr std::size_t batch = 32;

  // Some of a vertex's edges, with a bit for each that seemed to lower a distance.
  struct Stretch {
    const Queued<T>* from;
    const LocalIndex* neighbors;
    const std::byte* weights;
    Word promising;
  };

  // From an entry of a row on.
  static const std::byte* weights_of(const Adjacency& edges, LocalIndex vertex,
                                     std::size_t at = 0) {
    const std::byte* all = edges.panel_of(vertex).values;
    if (std::is_void_v<Weight> || all == nullptr) return nullptr;
    return all + (*edges.bounds_of(vertex) + at) * sizeof(WeightOrNone<Weight>);
  }

  // On roads and meshes a loop over each row would be mispredicted. So the entries of a batch of
  // rows are listed back to back, a few too many at a time, and tested without a branch.
  template <bool Shared, class WeightAt>
  [[gnu::noinline, gnu::flatten]] void push_rows(const RelaxFrame<T>& shared_frame,
                                                 RelaxQueues<T>& queues,
                                                 std::span<const Queued<T>> items,
                                                 WeightAt weight_at) const {
    constexpr LocalIndex at_once = 4;
    constexpr LocalIndex pool = 4 * word_bits;
    const RelaxFrame<T> frame = shared_frame;  // A copy need not be read again after an atomic.
    Bound term = term_.template bind<false>();
    const Panel& panel = frame.setup.outgoing.panels.front();
    const LocalIndex* offsets = panel.offsets.data();
    const LocalIndex* neighbors = panel.columns;
    const std::byte* weights = panel.values;
    const T* distances = frame.distances;
    std::array<LocalIndex, pool> entries;
    std::array<LocalIndex, pool> sources;  // Among the items.
    LocalIndex pooled = 0;
    const auto request_of = [&](LocalIndex i) __attribute__((always_inline)) {
      const Queued<T>& from = items[sources[i]];
      const LocalIndex to = neighbors[entries[i]];
      return Queued<T>{to, from.vertex,
                       static_cast<T>(term(from.vertex, to, weight_at(entries[i]), from.distance))};
    };
    const auto relax_pooled = [&] {
      for (LocalIndex first = 0; first < pooled; first += word_bits) {
        Word promising = 0;
        for (LocalIndex i = std::min(first + word_bits, pooled); i-- > first;) {
          const Queued<T> request = request_of(i);
          promising = 2 * promising + (request.distance < peek(distances[request.vertex]));
        }
        for_each_bit(promising, [&](LocalIndex bit) {
          const Queued<T> request = request_of(first + bit);
          prefetch(offsets + request.vertex);
          frame.template request<Shared>(queues, request);
        });
      }
      pooled = 0;
    };
    for (LocalIndex first = 0; first < items.size(); first += word_bits) {
      Word current = 0;
      for (std::size_t i = std::min<std::size_t>(first + word_bits, items.size()); i-- > first;) {
        current = 2 * current + (peek(distances[items[i].vertex]) == items[i].distance);
        const LocalIndex row = offsets[items[i].vertex];
        prefetch(neighbors + row);
        if (!std::is_empty_v<WeightAt>) prefetch(weights + row * sizeof weight_at(0));
      }
      for (; current != 0; current &= current - 1) {
        const LocalIndex source = first + static_cast<LocalIndex>(std::countr_zero(current));
        const Queued<T>& item = items[source];
        if constexpr (Shared) queues.relaxed.push_back(item);
        LocalIndex at = offsets[item.vertex];
        const LocalIndex end = offsets[item.vertex + 1];
        do {
          for (LocalIndex k = 0; k < at_once; ++k) entries[pooled + k] = at + k;
          std::fill_n(&sources[pooled], at_once, source);
          if ((pooled += std::min(at_once, end - at)) > pool - at_once) relax_pooled();
        } while ((at += at_once) < end);
        // An item that has gone stale meanwhile has left one that comes later.
        if constexpr (!Shared) frame.parents[item.vertex] = item.parent;
      }
    }
    relax_pooled();
  }

  // In batches, and stage by stage, so that the waits for memory overlap.
  void push_in_stages(const RelaxFrame<T>& frame, RelaxQueues<T>& queues,
                      std::span<const Queued<T>> items, bool is_shared) const {
    const Adjacency& edges = frame.setup.outgoing;
    std::array<const Queued<T>*, batch> fresh;
    std::array<Stretch, batch> stretches;
    const auto follow_all = [&](std::size_t count) {
      const std::span<const Stretch> filled(stretches.data(), count);
      is_shared ? follow<true>(frame, queues, filled) : follow<false>(frame, queues, filled);
    };
    for (std::size_t first = 0; first < items.size(); first += batch) {
      const std::size_t count = find_fresh(frame, queues, items.subspan(first), fresh);
      std::size_t filled = 0;
      for (const Queued<T>* from : std::span(fresh.data(), count)) {
        const auto row = edges.neighbors(from->vertex);
        for (std::size_t at = 0; at < row.size(); at += word_bits) {
          if (at + word_bits < row.size()) prefetch_stretch(edges, from->vertex, at + word_bits);
          stretches[filled++] =
              screen(frame, {from, &row[at], weights_of(edges, from->vertex, at), 0},
                     std::min<std::size_t>(word_bits, row.size() - at));
          if (filled == batch) follow_all(std::exchange(filled, 0));
        }
      }
      follow_all(filled);
    }
  }

  // Of the first batch of some items. Returns how many.
  static std::size_t find_fresh(const RelaxFrame<T>& frame, RelaxQueues<T>& queues,
                                std::span<const Queued<T>> items,
                                std::array<const Queued<T>*, batch>& fresh) {
    const Adjacency& edges = frame.setup.outgoing;
    const Extent sources = frame.setup.sources;
    for (std::size_t i = batch; i < std::min(2 * batch, items.size()); ++i) {
      prefetch(&frame.distances[items[i].vertex]);
      prefetch(edges.bounds_of(items[i].vertex));
    }
    Word current = 0;
    for (std::size_t i = 0; i < std::min(batch, items.size()); ++i)
      current |= Word{peek(frame.distances[items[i].vertex]) == items[i].distance} << i;
    std::size_t count = 0;
    for_each_bit(current, [&](LocalIndex bit) {
      const Queued<T>& item = *(fresh[count++] = &items[bit]);
      prefetch_stretch(edges, item.vertex, 0);
      // The ghost of a source has no one to tell, and any parent shows that it has been reached.
      if (item.vertex - sources.offset < sources.count)
        return poke(frame.parents[item.vertex], item.parent);
      queues.relaxed.push_back(item);
      prefetch(&frame.parents[item.vertex]);
    });
    return count;
  }

  [[gnu::always_inline]] static void prefetch_stretch(const Adjacency& edges, LocalIndex vertex,
                                                      std::size_t first) {
    const auto row = edges.neighbors(vertex).subspan(first);
    const std::size_t count = std::min<std::size_t>(row.size(), word_bits);
    for (std::size_t at = 0; at < count; at += 16) prefetch(&row[at]);
    const std::byte* weights = weights_of(edges, vertex, first);
    for (std::size_t at = 0; weights != nullptr && at < count * sizeof(WeightOrNone<Weight>);
         at += 64)
      prefetch(weights + at);
  }

  [[gnu::always_inline]] Stretch screen(const RelaxFrame<T>& frame, Stretch stretch,
                                        std::size_t count) const {
    Bound term = term_.template bind<false>();
    const T* distances = frame.distances;
    const Queued<T> from = *stretch.from;
    const Cutoff& cutoff = frame.setup.cutoff;
    with_weights<Weight>(
        stretch.weights, [&](auto weight_at) __attribute__((always_inline)) {
          const auto through = [&](std::size_t at) -> T {
            return term(from.vertex, stretch.neighbors[at], weight_at(at), from.distance);
          };
          if (cutoff.is_drawn()) {
            stretch.promising = those_below<T>(cutoff.distance(), count, through);
            for_each_bit(stretch.promising,
                         [&](LocalIndex at) { prefetch(&distances[stretch.neighbors[at]]); });
            return;
          }
          for (std::size_t at = count; at-- > 0;) {
            const bool is_lower = through(at) < peek(distances[stretch.neighbors[at]]);
            stretch.promising = 2 * stretch.promising + is_lower;
          }
        });
    return stretch;
  }

  template <bool Shared>
  void follow(const RelaxFrame<T>& frame, RelaxQueues<T>& queues,
              std::span<const Stretch> stretches) const {
    Bound term = term_.template bind<false>();
    for (const Stretch& stretch : stretches) {
      const Queued<T>& from = *stretch.from;
      for_each_bit(stretch.promising, [&](LocalIndex at) {
        const LocalIndex to = stretch.neighbors[at];
        T through{};
        with_weights<Weight>(stretch.weights, [&](auto weight_at) {
          through = term(from.vertex, to, weight_at(at), from.distance);
        });
        frame.template request<Shared>(queues, {to, from.vertex, through});
      });
    }
  }

  Term term_;
};

}  // namespace skerry::detail
