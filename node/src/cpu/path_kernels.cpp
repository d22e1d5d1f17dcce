// Each thread keeps buckets of its own. A way that shortens a distance goes into one, with its
// parent, and is stale once the distance falls again; so only distances need atomics.

#include <cmath>

#include "cpu/cpu_device.hpp"
#include "cpu/ways_within.hpp"
#include "skerry/detail/analytics_kernels.hpp"
#include "skerry/detail/cpu/buckets.hpp"
#include "skerry/detail/cpu/relaxed.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/detail/prefetch.hpp"

namespace skerry::detail::cpu {
namespace {

template <class T>
T sum_rounded_up(T a, T b) {
  const T sum = a + b;
  const T part = sum - a;
  const T lost = (a - (sum - part)) + (b - part);
  return lost > 0 ? std::nextafter(sum, highest<T>) : sum;
}

template <class T>
class CpuPathKernels final : public PathKernels {
 public:
  CpuPathKernels(const PathSetup& setup, int threads)
      : setup_(setup), threads_(threads), lanes_(to_size(threads)) {}

  void clear() override {
    parallel_for(threads_, distances_.size(), [&](std::size_t i) { distances_[i] = highest<T>; });
    forget_waiting();
  }

  void offer(std::span<const Way> ways) override {
    for (std::size_t i = 0; i < ways.size(); ++i) {
      prefetch(&distances_[ways[std::min(i + batch_size, ways.size() - 1)].vertex]);
      const auto [vertex, parent, distance] = ways[i];
      try_way<false>(lanes_.front(), {vertex, parent, static_cast<T>(distance)});
    }
  }

  double nearest() override {
    Number first = Waiting::none;
    double distance = highest<double>;
    for (const Lane& lane : lanes_) {
      const Number number = lane.waiting.first();
      if (number >= first) continue;
      first = number;
      distance = lane.waiting.any_of(number).distance;
    }
    return std::min<double>(distance, cutoff_.distance());
  }

  void relax(double nearest) override {
    shared_.clear();
    if (nearest >= cutoff_.distance()) return cross_cutoff();
    current_ = bucket_of(static_cast<T>(nearest));
    do {
      std::size_t work = 0;
      for (Lane& lane : lanes_) {
        lane.waiting.take(current_, lane.taken);
        lane.handed_out = 0;
        work += work_of(lane.taken);
      }
      if (work == 0) break;
      cutoff_.note(work, nearest);
      const int team =
          static_cast<int>(std::clamp<std::size_t>(work / work_per_thread, 1, to_size(threads_)));
      if (team == 1) {
        relax_taken<false>(0);
      } else {
        parallel_tasks(threads_, to_size(team), [&](std::size_t t) { relax_taken<true>(t); });
      }
      if (setup_.vertices.is_alone) continue;
      for (Lane& lane : lanes_) share_relaxed(lane);
    } while (setup_.width);
  }

  std::span<const Way> relaxed() override {
    std::erase_if(shared_, [&](const Way& way) { return way.distance != distances_[way.vertex]; });
    return shared_;
  }

  void finish() override {
    // Vertices that still wait have parents too, by which a negative cycle is found.
    for (Lane& lane : lanes_) {
      note_parents(lane);
      if (setup_.width) continue;
      lane.waiting.take(current_ + 1, lane.relaxed);
      for (const Step& step : lane.relaxed) lane.waiting.add(current_ + 1, step);
      note_parents(lane);
    }
    T* distances = as<T>(setup_.distances.data());
    Index* parents = setup_.parents.data();
    const Index* labels = setup_.labels.data();
    parallel_for(threads_, setup_.vertices.own, [&](std::size_t position) {
      const LocalIndex place = setup_.vertices.places[position];
      distances[position] = distances_[place];
      parents[position] = distances_[place] < highest<T> ? labels[parents_[place]] : unreached;
    });
  }

  ActiveSet active_set() override {
    Number first = Waiting::none;
    for (const Lane& lane : lanes_) first = std::min(first, lane.waiting.first());
    ActiveSet active;
    for (const Lane& lane : lanes_) {
      const std::span<const Step> steps = lane.waiting.near(first);
      active.vertices += static_cast<double>(steps.size());
      active.edges += static_cast<double>(work_of(steps) - work_per_vertex * steps.size());
    }
    return active;
  }

  std::span<const Way> surrender() override {
    shared_.clear();
    for (Lane& lane : lanes_) {
      note_parents(lane);
      for (Number number = 0; (number = lane.waiting.first()) != Waiting::none;) {
        lane.waiting.take(number, lane.relaxed);
        share_relaxed(lane);
      }
    }
    return relaxed();
  }

  void resume(std::span<const Way> waiting) override {
    forget_waiting();
    if (waiting.empty()) return;
    current_ = bucket_of(static_cast<T>(std::ranges::min(waiting, {}, &Way::distance).distance));
    for (Lane& lane : lanes_) lane.waiting.take(current_, lane.taken);
    for (const Way& way : waiting) {
      const auto distance = static_cast<T>(way.distance);
      lanes_.front().waiting.add(bucket_of(distance), {way.vertex, way.parent, distance});
    }
  }

 private:
  // In edges, of which a vertex is worth a few.
  static constexpr std::size_t work_per_thread = 256;
  static constexpr std::size_t work_per_vertex = 8;
  static constexpr std::size_t most_fused_work = 16384;
  static constexpr std::size_t batch_size = 32;

  struct Step {
    LocalIndex vertex;
    LocalIndex parent;
    T distance;
  };
  using Waiting = Buckets<Step>;
  using Number = typename Waiting::Number;

  // Some of a vertex's edges, with a bit for each that seemed to shorten a distance.
  struct Stretch {
    const Step* from;
    const LocalIndex* neighbors;
    const T* weights;
    Word promising;
  };

  struct alignas(128) Lane {
    Waiting waiting;
    std::vector<Step> fused;
    std::vector<Step> relaxed;  // Those whose parents have yet to be noted.
    alignas(128) std::vector<Step> taken;
    std::atomic<std::size_t> handed_out;
  };

  void forget_waiting() {
    for (Lane& lane : lanes_) {
      lane.waiting.clear();
      lane.relaxed.clear();
    }
    current_ = 0;
  }

  Number bucket_of(T distance) const {
    if (!setup_.width) return current_ + 1;
    return std::max(current_, static_cast<Number>(std::min(distance * per_width_, 0x1p62)));
  }

  std::size_t work_of(std::span<const Step> steps) const {
    const std::size_t samples = std::min<std::size_t>(steps.size(), 4);
    std::size_t work = 0;
    for (std::size_t i = 0; i < samples; ++i)
      work += work_per_vertex + outgoing_.neighbors(steps[i].vertex).size();
    return samples == 0 ? 0 : work * steps.size() / samples;
  }

  // A thread starts with what it has found itself, and then helps the others. Last, it goes on with
  // what has come back into the bucket, while that is too little to share.
  template <bool Shared>
  void relax_taken(std::size_t own) {
    Lane& lane = lanes_[own];
    note_parents(lane);
    for (std::size_t k = 0; k < lanes_.size(); ++k) {
      Lane& giver = lanes_[(own + k) % lanes_.size()];
      const std::span<const Step> steps = giver.taken;
      const std::size_t share = Shared ? divide_up(steps.size(), 4 * lanes_.size())
                                       : std::max<std::size_t>(steps.size(), 1);
      for (std::size_t at = 0;
           !steps.empty() && (at = giver.handed_out.fetch_add(share)) < steps.size();)
        relax_all<Shared>(lane, steps.subspan(at, std::min(share, steps.size() - at)));
    }
    for (std::size_t done = 0; Shared && !lane.waiting.refill().empty();) {
      done += work_of(lane.waiting.refill());
      if (done > most_fused_work) break;
      lane.waiting.take(current_, lane.fused);
      relax_all<Shared>(lane, lane.fused);
    }
  }

  template <bool Shared>
  void relax_all(Lane& lane, std::span<const Step> steps) {
    has_short_rows_ ? relax_in_turn<Shared>(lane, steps) : relax_in_stages<Shared>(lane, steps);
  }

  // On roads and meshes, stages would cost more in mispredicted loops than they hide.
  template <bool Shared>
  void relax_in_turn(Lane& lane, std::span<const Step> steps) {
    constexpr std::size_t ahead = 4;
    const Panel& panel = outgoing_.panels.front();
    const LocalIndex* offsets = panel.offsets.data();
    const LocalIndex* neighbors = panel.columns;
    const T* weights = as<T>(panel.values);
    const T* distances = distances_.data();
    for (std::size_t i = 0; i < steps.size(); ++i) {
      prefetch(&offsets[steps[std::min(i + 2 * ahead, steps.size() - 1)].vertex]);
      const LocalIndex coming = offsets[steps[std::min(i + ahead, steps.size() - 1)].vertex];
      prefetch(neighbors + coming);
      if (weights != nullptr) prefetch(weights + coming);

      const auto [vertex, parent, distance] = steps[i];
      if (peek(distances[vertex]) != distance) continue;
      if constexpr (Shared) {
        lane.relaxed.push_back(steps[i]);
      } else {
        parents_[vertex] = parent;
      }
      for (LocalIndex at = offsets[vertex], end = offsets[vertex + 1]; at < end; ++at) {
        const T through = distance + (weights != nullptr ? weights[at] : weight_);
        if (through < peek(distances[neighbors[at]]))
          try_way<Shared>(lane, {neighbors[at], vertex, through});
      }
    }
  }

  // In batches, and stage by stage, so that the waits for memory overlap.
  template <bool Shared>
  void relax_in_stages(Lane& lane, std::span<const Step> steps) {
    std::array<const Step*, batch_size> fresh;
    std::array<Stretch, batch_size> stretches;
    for (std::size_t first = 0; first < steps.size(); first += batch_size) {
      const std::size_t end = std::min(first + batch_size, steps.size());
      for (std::size_t i = end; i < std::min(end + batch_size, steps.size()); ++i) {
        prefetch(&distances_[steps[i].vertex]);
        prefetch(outgoing_.bounds_of(steps[i].vertex));
      }
      Word current = 0;
      for (std::size_t i = first; i < end; ++i)
        current |= Word{peek(distances_[steps[i].vertex]) == steps[i].distance} << (i - first);
      std::size_t count = 0;
      for_each_bit(current, [&](LocalIndex bit) {
        const Step& step = steps[first + bit];
        fresh[count++] = &step;
        prefetch_edges(outgoing_.neighbors(step.vertex), outgoing_.template weights<T>(step.vertex),
                       0);
        // A ghost of a source has no one to tell, and any parent shows that it has been reached.
        if (step.vertex >= setup_.vertices.targets) return poke(parents_[step.vertex], step.parent);
        lane.relaxed.push_back(step);
        prefetch(&parents_[step.vertex]);
      });

      std::size_t filled = 0;
      for (const Step* from : std::span(fresh.data(), count)) {
        const auto neighbors = outgoing_.neighbors(from->vertex);
        const T* weights = outgoing_.template weights<T>(from->vertex);
        for (std::size_t at = 0; at < neighbors.size(); at += word_bits) {
          if (at + word_bits < neighbors.size()) prefetch_edges(neighbors, weights, at + word_bits);
          stretches[filled++] = screen({from, &neighbors[at], weights ? weights + at : nullptr, 0},
                                       std::min<std::size_t>(word_bits, neighbors.size() - at));
          if (filled == batch_size)
            follow<Shared>(lane, {stretches.data(), std::exchange(filled, 0)});
        }
      }
      follow<Shared>(lane, {stretches.data(), filled});
    }
  }

  // Those of one stretch.
  static void prefetch_edges(std::span<const LocalIndex> neighbors, const T* weights,
                             std::size_t first) {
    const std::size_t end = std::min<std::size_t>(neighbors.size(), first + word_bits);
    for (std::size_t at = first; at < end; at += 16) prefetch(&neighbors[at]);
    for (std::size_t at = first; weights != nullptr && at < end; at += 64 / sizeof(T))
      prefetch(weights + at);
  }

  Stretch screen(Stretch stretch, std::size_t count) const {
    const T* distances = distances_.data();
    const T distance = stretch.from->distance;
    const auto screen_by = [&](auto weight_at) {
      for (std::size_t at = count; at-- > 0;) {
        const bool is_shorter = distance + weight_at(at) < peek(distances[stretch.neighbors[at]]);
        stretch.promising = 2 * stretch.promising + is_shorter;
      }
    };
    if (cutoff_.is_drawn()) {
      stretch.promising = ways_within<T>(cutoff_.distance(), distance, {stretch.weights, count});
      for_each_bit(stretch.promising,
                   [&](LocalIndex at) { prefetch(&distances[stretch.neighbors[at]]); });
    } else if (stretch.weights != nullptr) {
      screen_by([&](std::size_t at) { return stretch.weights[at]; });
    } else {
      screen_by([&](std::size_t) { return weight_; });
    }
    return stretch;
  }

  template <bool Shared>
  void follow(Lane& lane, std::span<const Stretch> stretches) {
    for (const Stretch& stretch : stretches) {
      for_each_bit(stretch.promising, [&](LocalIndex at) {
        const T weight = stretch.weights != nullptr ? stretch.weights[at] : weight_;
        const T start = stretch.from->distance;
        try_way<Shared>(lane, {stretch.neighbors[at], stretch.from->vertex,
                               setup_.rounds_up ? sum_rounded_up(start, weight) : start + weight});
      });
    }
  }

  template <bool Shared>
  void try_way(Lane& lane, const Step& step) {
    T& known = distances_[step.vertex];
    if constexpr (Shared) {
      if (!lower(known, step.distance)) return;
    } else {
      if (step.distance >= known) return;
      known = step.distance;
    }
    lane.waiting.add(bucket_of(step.distance), step);
  }

  void cross_cutoff() {
    constexpr std::size_t chunk = 1024;
    for (Lane& lane : lanes_) note_parents(lane);
    const std::size_t targets = setup_.vertices.targets;
    const auto pull_chunk = [&](std::size_t lane, std::size_t t) {
      for (std::size_t vertex = t * chunk; vertex < std::min((t + 1) * chunk, targets); ++vertex) {
        if (distances_[vertex] >= cutoff_.distance())
          pull(lanes_[lane], static_cast<LocalIndex>(vertex));
      }
    };
    parallel_lanes(threads_, to_size(threads_for(targets, threads_)), divide_up(targets, chunk),
                   pull_chunk);
    cutoff_.lift();
  }

  // A vertex that could shorten no neighbour's way need not wait for its bucket.
  void pull(Lane& lane, LocalIndex vertex) {
    const auto row = setup_.incoming.neighbors(vertex);
    const T* weights = setup_.incoming.template weights<T>(vertex);
    const T* distances = distances_.data();
    Step best{vertex, vertex, distances[vertex]};
    for (std::size_t at = 0; at < row.size(); ++at) {
      const T through = peek(distances[row[at]]) + weights[at];
      best.parent = through < best.distance ? row[at] : best.parent;
      best.distance = std::min(best.distance, through);
    }
    if (best.distance == distances[vertex]) return;
    poke(distances_[vertex], best.distance);
    bool matters = !setup_.has_all_neighbors;
    for (std::size_t at = 0; at < row.size() && !matters; ++at)
      matters = best.distance + weights[at] < peek(distances[row[at]]);
    if (matters) return lane.waiting.add(bucket_of(best.distance), best);
    parents_[vertex] = best.parent;
  }

  // Of the steps that were taken before the threads last met, at most one for each vertex is not
  // stale. So no two threads write one parent.
  void note_parents(Lane& lane) {
    for (const Step& step : lane.relaxed) {
      if (peek(distances_[step.vertex]) == step.distance) parents_[step.vertex] = step.parent;
    }
    lane.relaxed.clear();
  }

  void share_relaxed(Lane& lane) {
    for (const Step& step : lane.relaxed)
      shared_.push_back({step.vertex, step.parent, step.distance});
    note_parents(lane);
  }

  PathSetup setup_;
  const Adjacency& outgoing_ = setup_.outgoing;
  int threads_;
  bool has_short_rows_ = outgoing_.panels.size() == 1 && !setup_.rounds_up &&
                         outgoing_.edges() < 6 * to_size(setup_.vertices.all) &&
                         setup_.vertices.is_alone;
  T weight_ = static_cast<T>(setup_.weight);
  double per_width_ = 1 / setup_.width.value_or(1);
  std::span<T> distances_{as<T>(setup_.state.distances.data()), setup_.vertices.all};
  LocalIndex* parents_ = setup_.state.parents.data();
  Cutoff& cutoff_ = setup_.state.cutoff;
  std::vector<Lane> lanes_;
  std::vector<Way> shared_;
  Number current_ = 0;
};

}  // namespace

std::unique_ptr<PathKernels> make_path_kernels(const PathSetup& setup, Resources resources) {
  if (setup.type == Type::f32)
    return std::make_unique<CpuPathKernels<float>>(setup, resources.threads);
  return std::make_unique<CpuPathKernels<double>>(setup, resources.threads);
}

}  // namespace skerry::detail::cpu
