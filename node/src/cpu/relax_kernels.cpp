#include "cpu/relax_kernels.hpp"

#include <cmath>

#include "skerry/detail/operators/relax_loops.hpp"
#include "skerry/detail/parallel.hpp"

namespace skerry::detail::cpu {
namespace {

template <class T>
class CpuRelaxKernels final : public RelaxKernels {
 public:
  CpuRelaxKernels(const RelaxSetup& setup, const RelaxLoops<T>& loops, int threads)
      : setup_(setup), loops_(loops), threads_(threads), lanes_(to_size(threads)) {}

  void clear() override {
    parallel_for(threads_, setup_.vertices.all,
                 [distances = distances_](std::size_t i) { distances[i] = highest<T>; });
    forget_waiting();
    restore_width();
    late_work_ = passes_ = credit_ = 0;
    narrow_span_ = setup_.width.value_or(0);
  }

  void offer(std::span<const Request> requests) override {
    constexpr std::size_t ahead = 32;
    for (std::size_t i = 0; i < requests.size(); ++i) {
      prefetch(&distances_[requests[std::min(i + ahead, requests.size() - 1)].vertex]);
      const auto [vertex, parent, distance] = requests[i];
      frame_.template request<false>(lanes_.front(), {vertex, parent, static_cast<T>(distance)});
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

  int relax(double nearest, int /*most_rounds*/) override {
    if (late_work_ > most_late_work_) {
      narrow_buckets(nearest);
    } else if (narrow_until_ && nearest > *narrow_until_) {
      const std::span<const Request> waiting = surrender();
      restore_width();
      resume(waiting);
    }
    // A distance may stand for a whole bucket of another width.
    nearest = std::min(nearest, this->nearest());
    shared_.clear();
    if (nearest >= cutoff_.distance()) {
      cross_cutoff();
      return 1;
    }
    const std::size_t work = relax_bucket(frame_.bucket_of(static_cast<T>(nearest)), nearest);
    if (!setup_.vertices.is_alone && setup_.width && !narrow_until_ && !cutoff_.reach())
      run_ahead(work, nearest);
    return 1;
  }

  std::span<const Request> relaxed() override {
    std::erase_if(shared_, [&](const Request& request) {
      return request.distance != distances_[request.vertex];
    });
    return shared_;
  }

  // Vertices that still wait have parents too, by which a negative cycle is found.
  void finish() override { resume(surrender()); }

  ActiveSet active_set() override {
    const Number first = first_bucket();
    ActiveSet active;
    for (const Lane& lane : lanes_) {
      const std::span<const Queued<T>> items = lane.waiting.near(first);
      active.vertices += static_cast<double>(items.size());
      active.edges += static_cast<double>(work_of(items) - work_per_vertex * items.size());
    }
    return active;
  }

  std::span<const Request> surrender() override {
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

  void resume(std::span<const Request> waiting) override {
    forget_waiting();
    if (waiting.empty()) return;
    frame_.current = frame_.bucket_of(
        static_cast<T>(std::ranges::min(waiting, {}, &Request::distance).distance));
    for (Lane& lane : lanes_) lane.waiting.take(frame_.current, lane.taken);
    for (const Request& request : waiting) {
      const auto distance = static_cast<T>(request.distance);
      lanes_.front().waiting.add(frame_.bucket_of(distance),
                                 {request.vertex, request.parent, distance});
    }
  }

 private:
  // In edges, of which a vertex is worth a few.
  static constexpr std::size_t work_per_thread = 256;
  static constexpr std::size_t work_per_vertex = 8;
  static constexpr std::size_t most_fused_work = 16384;
  static constexpr std::size_t work_per_round = 16384;
  static constexpr std::size_t usual_passes = 8;

  using Waiting = Buckets<Queued<T>>;
  using Number = typename Waiting::Number;

  struct alignas(128) Lane : RelaxQueues<T> {
    std::vector<Queued<T>> fused;
    std::size_t fused_work = 0;
    alignas(128) std::vector<Queued<T>> taken;
    std::atomic<std::size_t> handed_out;
  };

  void forget_waiting() {
    for (Lane& lane : lanes_) {
      lane.waiting.clear();
      lane.relaxed.clear();
    }
    frame_.current = 0;
  }

  std::size_t team_for(std::size_t work) const {
    return std::clamp<std::size_t>(work / work_per_thread, 1, to_size(threads_));
  }

  std::size_t work_of(std::span<const Queued<T>> items) const {
    if (frame_.has_short_rows) return items.size() * (work_per_vertex + mean_row_);
    const std::size_t samples = std::min<std::size_t>(items.size(), 4);
    std::size_t work = 0;
    for (std::size_t i = 0; i < samples; ++i) {
      // A bucket's oldest items are hubs that have long gone stale.
      const Queued<T>& item = items[items.size() - 1 - i * items.size() / samples];
      const bool is_fresh = peek(distances_[item.vertex]) == item.distance;
      work += work_per_vertex + (is_fresh ? setup_.outgoing.neighbors(item.vertex).size() : 0);
    }
    return samples == 0 ? 0 : work * items.size() / samples;
  }

  // A round with the other ranks costs more than a thin bucket, so a rank goes on with its later
  // ones. The others' offers may undo that work, but no more than a small share in each round.
  void run_ahead(std::size_t work, double nearest) {
    const Number agreed = frame_.current;
    const std::size_t passes = passes_;
    const Number end = std::min(agreed + Waiting::most_rewound,
                                frame_.bucket_of(static_cast<T>(cutoff_.distance())));
    for (Number next = 0; (next = first_bucket()) < end && late_work_ <= most_late_work_;) {
      // A thick one would keep the others waiting, and they would do the same in the next round.
      if (work + work_in(next) > work_per_round + credit_) break;
      work += relax_bucket(next, nearest);
    }
    credit_ -= std::min(credit_, work - std::min(work, work_per_round));
    frame_.current = agreed;
    passes_ = passes;
    for (Lane& lane : lanes_) lane.waiting.rewind(agreed);
  }

  std::size_t work_in(Number bucket) const {
    std::size_t work = 0;
    for (const Lane& lane : lanes_) work += work_of(lane.waiting.near(bucket));
    return work;
  }

  Number first_bucket() const {
    Number first = Waiting::none;
    for (const Lane& lane : lanes_) first = std::min(first, lane.waiting.first());
    return first;
  }

  // Returns its work.
  std::size_t relax_bucket(Number bucket, double nearest) {
    std::size_t done = 0;
    if (std::exchange(frame_.current, bucket) != bucket) passes_ = 0;
    do {
      std::size_t work = 0;
      for (Lane& lane : lanes_) {
        lane.waiting.take(frame_.current, lane.taken);
        lane.handed_out = 0;
        work += work_of(lane.taken);
      }
      if (work == 0) break;
      cutoff_.note(work, nearest);
      if (setup_.width && ++passes_ > usual_passes) late_work_ += work;
      const std::size_t team = team_for(work);
      if (team == 1) {
        relax_taken(0, false);
      } else {
        parallel_tasks(threads_, team, [&](std::size_t t) { relax_taken(t, true); });
      }
      done += work;
      for (Lane& lane : lanes_) {
        done += lane.fused_work;
        late_work_ += std::exchange(lane.fused_work, 0);
      }
      if (setup_.vertices.is_alone) continue;
      for (Lane& lane : lanes_) share_relaxed(lane);
    } while (setup_.width && late_work_ <= most_late_work_);
    return done;
  }

  // A bucket that is far too wide has its vertices relaxed again and again, as in Bellman-Ford. So
  // whenever late passes over buckets have done several times the work of the graph, it cuts up the
  // bucket that it is in. That holds for the rest of the bucket, and each time for a longer span.
  void narrow_buckets(double nearest) {
    late_work_ = passes_ = 0;
    const std::span<const Request> waiting = surrender();
    const Number first = frame_.bucket_of(static_cast<T>(nearest));
    double least = highest<double>;
    double greatest = lowest<double>;
    for (const Request& request : waiting) {
      if (frame_.bucket_of(static_cast<T>(request.distance)) > first) continue;
      least = std::min(least, request.distance);
      greatest = std::max(greatest, request.distance);
    }
    if (const double per_width = 64 / (greatest - least);
        least < greatest && std::isnormal(per_width)) {
      frame_.origin = least;
      frame_.per_width = per_width;
    }
    if (!narrow_until_) narrow_until_ = nearest + std::exchange(narrow_span_, 8 * narrow_span_);
    resume(waiting);
  }

  void restore_width() {
    frame_.origin = 0;
    frame_.per_width = 1 / setup_.width.value_or(1);
    narrow_until_.reset();
  }

  // A thread starts with what it has found itself, and then helps the others. Last, it goes on with
  // what has come back into the bucket, while that is too little to share.
  void relax_taken(std::size_t own, bool is_shared) {
    Lane& lane = lanes_[own];
    note_parents(lane);
    for (std::size_t k = 0; k < lanes_.size(); ++k) {
      Lane& giver = lanes_[(own + k) % lanes_.size()];
      const std::span<const Queued<T>> items = giver.taken;
      const std::size_t share = is_shared ? divide_up(items.size(), 4 * lanes_.size())
                                          : std::max<std::size_t>(items.size(), 1);
      for (std::size_t at = 0;
           !items.empty() && (at = giver.handed_out.fetch_add(share)) < items.size();)
        loops_.push(frame_, lane, items.subspan(at, std::min(share, items.size() - at)), is_shared);
    }
    while (!lane.waiting.refill().empty()) {
      const std::size_t work = work_of(lane.waiting.refill());
      if (lane.fused_work + work > most_fused_work || (!is_shared && team_for(work) > 1)) break;
      lane.fused_work += work;
      lane.waiting.take(frame_.current, lane.fused);
      loops_.push(frame_, lane, lane.fused, is_shared);
    }
  }

  void cross_cutoff() {
    constexpr std::size_t chunk = 1024;
    for (Lane& lane : lanes_) note_parents(lane);
    const std::size_t targets = setup_.end_of_targets();
    const auto pull_chunk = [&](std::size_t lane, std::size_t t) {
      loops_.pull(frame_, lanes_[lane], {t * chunk, std::min(chunk, targets - t * chunk)});
    };
    parallel_lanes(threads_, to_size(threads_for(targets, threads_)), divide_up(targets, chunk),
                   pull_chunk);
    cutoff_.lift();
    credit_ = whole_work_;  // Few of those beyond it have anything to offer, so they need no order.
  }

  // Of the items that were taken before the threads last met, at most one for each vertex is not
  // stale. So no two threads write one parent.
  void note_parents(Lane& lane) {
    for (const Queued<T>& item : lane.relaxed) {
      if (peek(distances_[item.vertex]) == item.distance) frame_.parents[item.vertex] = item.parent;
    }
    lane.relaxed.clear();
  }

  void share_relaxed(Lane& lane) {
    for (const Queued<T>& item : lane.relaxed)
      shared_.push_back({item.vertex, item.parent, item.distance});
    note_parents(lane);
  }

  RelaxSetup setup_;
  const RelaxLoops<T>& loops_;
  int threads_;
  RelaxFrame<T> frame_{setup_};
  T* distances_ = frame_.distances;
  Cutoff& cutoff_ = setup_.cutoff;
  std::size_t mean_row_ = setup_.outgoing.edges() / (setup_.vertices.all + std::size_t{1});
  std::size_t passes_ = 0;     // Over the current bucket.
  std::size_t late_work_ = 0;  // Since the buckets have had their width.
  std::size_t whole_work_ = setup_.outgoing.edges() + work_per_vertex * setup_.vertices.all;
  std::size_t most_late_work_ = 3 * whole_work_;
  std::size_t credit_ = 0;  // For running farther ahead.
  std::optional<double> narrow_until_;
  double narrow_span_ = setup_.width.value_or(0);
  std::vector<Lane> lanes_;
  std::vector<Request> shared_;
};

}  // namespace

std::unique_ptr<RelaxKernels> make_relax_kernels(const RelaxSetup& setup, int threads) {
  return std::visit(
      [&]<class T>(const RelaxLoops<T>* loops) -> std::unique_ptr<RelaxKernels> {
        return std::make_unique<CpuRelaxKernels<T>>(setup, *loops, threads);
      },
      setup.loops);
}

}  // namespace skerry::detail::cpu
