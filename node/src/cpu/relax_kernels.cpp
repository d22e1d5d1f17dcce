#include "cpu/relax_kernels.hpp"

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

  void relax(double nearest) override {
    shared_.clear();
    if (nearest >= cutoff_.distance()) return cross_cutoff();
    frame_.current = frame_.bucket_of(static_cast<T>(nearest));
    do {
      std::size_t work = 0;
      for (Lane& lane : lanes_) {
        lane.waiting.take(frame_.current, lane.taken);
        lane.handed_out = 0;
        work += work_of(lane.taken);
      }
      if (work == 0) break;
      cutoff_.note(work, nearest);
      const int team =
          static_cast<int>(std::clamp<std::size_t>(work / work_per_thread, 1, to_size(threads_)));
      if (team == 1) {
        relax_taken(0, false);
      } else {
        parallel_tasks(threads_, to_size(team), [&](std::size_t t) { relax_taken(t, true); });
      }
      if (setup_.vertices.is_alone) continue;
      for (Lane& lane : lanes_) share_relaxed(lane);
    } while (setup_.width);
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
    Number first = Waiting::none;
    for (const Lane& lane : lanes_) first = std::min(first, lane.waiting.first());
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

  using Waiting = Buckets<Queued<T>>;
  using Number = typename Waiting::Number;

  struct alignas(128) Lane : RelaxQueues<T> {
    std::vector<Queued<T>> fused;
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

  std::size_t work_of(std::span<const Queued<T>> items) const {
    const std::size_t samples = std::min<std::size_t>(items.size(), 4);
    std::size_t work = 0;
    for (std::size_t i = 0; i < samples; ++i)
      work += work_per_vertex + setup_.outgoing.neighbors(items[i].vertex).size();
    return samples == 0 ? 0 : work * items.size() / samples;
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
    for (std::size_t done = 0; is_shared && !lane.waiting.refill().empty();) {
      done += work_of(lane.waiting.refill());
      if (done > most_fused_work) break;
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
