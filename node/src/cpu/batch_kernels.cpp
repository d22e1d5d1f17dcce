// A thread takes a batch, and relaxes an edge for all its lanes at once. A vertex waits in the
// bucket of the least distance that has fallen. Sources that lie close together reach it at about
// the same time, so it is relaxed far less often than once for each.

#include "cpu/wide_vectors.hpp"
#include "skerry/detail/all_pairs_kernels.hpp"
#include "skerry/detail/cpu/buckets.hpp"
#include "skerry/detail/parallel.hpp"

namespace skerry::detail::cpu {
namespace {

template <class T>
class BatchSearch {
 public:
  explicit BatchSearch(const BatchSetup& setup) : setup_(setup) {
    std::ranges::fill(buckets_, Waiting::none);
  }

  template <class W>
  void settle(std::size_t batch) {
    const std::size_t first = batch * setup_.vertices.all;
    distances_ = as<T>(setup_.distances.data()) + first * batch_lanes;
    parents_ = setup_.parents != nullptr ? setup_.parents->data() + first * batch_lanes : nullptr;
    marks_ = setup_.marks.data() + first;
    waiting_.clear();
    current_ = 0;
    for (LocalIndex vertex = 0; vertex < setup_.vertices.all; ++vertex) {
      if ((marks_[vertex] & BatchSetup::waits) != 0)
        note_fall(vertex, *std::min_element(lanes_of(vertex), lanes_of(vertex + 1)));
    }
    while ((current_ = waiting_.first()) != Waiting::none) {
      waiting_.take(current_, taken_);
      for (const LocalIndex vertex : taken_) {
        if (buckets_[vertex] != current_) continue;
        buckets_[vertex] = Waiting::none;
        relax<W>(vertex);
      }
    }
  }

 private:
  using Waiting = Buckets<LocalIndex>;

  T* lanes_of(LocalIndex vertex) const { return distances_ + vertex * batch_lanes; }

  void note_fall(LocalIndex vertex, T distance) {
    marks_[vertex] = BatchSetup::fell;
    const Waiting::Number bucket =
        std::max(current_, static_cast<Waiting::Number>(std::min(distance * per_width_, 0x1p62)));
    if (bucket < buckets_[vertex]) waiting_.add(buckets_[vertex] = bucket, vertex);
  }

  template <class W>
  void relax(LocalIndex vertex) {
    using Vector = typename W::Vector;
    constexpr std::size_t vectors = batch_lanes / W::lanes;
    Vector own[vectors];
    for (std::size_t i = 0; i < vectors; ++i) own[i] = W::at(lanes_of(vertex))[i];
    const T* weights = setup_.outgoing.template weights<T>(vertex);
    for (const LocalIndex other : setup_.outgoing.neighbors(vertex)) {
      const T weight = *weights++;
      Vector* known = W::at(lanes_of(other));
      const Vector none = highest<T> - Vector{};
      Vector fallen = none;
      for (std::size_t i = 0; i < vectors; ++i)
        W::lower(fallen, own[i] + weight < known[i] ? own[i] + weight : none);
      const T nearest = W::least(fallen);
      if (nearest == highest<T>) continue;
      if (parents_ != nullptr) adopt(vertex, other, weight);
      for (std::size_t i = 0; i < vectors; ++i) W::lower(known[i], own[i] + weight);
      note_fall(other, nearest);
    }
  }

  void adopt(LocalIndex parent, LocalIndex child, T weight) {
    const auto index = static_cast<LocalIndex>(setup_.vertices.indices[parent]);
    LocalIndex* parents = parents_ + child * batch_lanes;
    const T* from = lanes_of(parent);
    const T* to = lanes_of(child);
#pragma omp simd
    for (std::size_t lane = 0; lane < batch_lanes; ++lane)
      parents[lane] = from[lane] + weight < to[lane] ? index : parents[lane];
  }

  const BatchSetup& setup_;
  double per_width_ = 1 / setup_.width;
  T* distances_ = nullptr;
  LocalIndex* parents_ = nullptr;
  LocalIndex* marks_ = nullptr;
  Waiting waiting_;
  Waiting::Number current_ = 0;
  Buffer<Waiting::Number> buckets_{setup_.vertices.all};  // In which each vertex waits.
  std::vector<LocalIndex> taken_;
};

template <class T>
class CpuBatchKernels final : public BatchKernels {
 public:
  CpuBatchKernels(const BatchSetup& setup, Resources resources)
      : setup_(setup), resources_(resources) {
    while (std::ssize(searches_) < resources.threads)
      searches_.push_back(std::make_unique<BatchSearch<T>>(setup_));
  }

  // A batch is cleared just before its search, which then finds it in the cache.
  void start(std::span<const LocalIndex> sources) override {
    sources_.assign(sources.begin(), sources.end());
  }

  void settle() override {
    const auto search = [&](std::size_t thread, std::size_t batch) {
      if (!sources_.empty()) clear(batch);
      with_wide_vectors<T>(resources_,
                           [&]<class W>(W) { searches_[thread]->template settle<W>(batch); });
    };
    parallel_lanes(resources_.threads, searches_.size(), setup_.batches, search);
    sources_.clear();
  }

 private:
  void clear(std::size_t batch) {
    const std::size_t all = setup_.vertices.all;
    T* distances = as<T>(setup_.distances.data()) + batch * all * batch_lanes;
    LocalIndex* marks = setup_.marks.data() + batch * all;
    std::fill_n(distances, all * batch_lanes, highest<T>);
    std::fill_n(marks, all, 0);
    if (setup_.parents != nullptr)
      std::fill_n(setup_.parents->data() + batch * all * batch_lanes, all * batch_lanes, no_vertex);
    for (std::size_t lane = 0; lane < batch_lanes; ++lane) {
      const LocalIndex source = sources_[batch * batch_lanes + lane];
      if (source == no_vertex) continue;
      distances[source * batch_lanes + lane] = 0;
      marks[source] = BatchSetup::waits;
    }
  }

  BatchSetup setup_;
  Resources resources_;
  std::vector<std::unique_ptr<BatchSearch<T>>> searches_;  // By thread.
  std::vector<LocalIndex> sources_;                        // Unless the searches have begun.
};

}  // namespace

std::unique_ptr<BatchKernels> make_batch_kernels(const BatchSetup& setup, Resources resources) {
  if (setup.type == Type::f32) return std::make_unique<CpuBatchKernels<float>>(setup, resources);
  return std::make_unique<CpuBatchKernels<double>>(setup, resources);
}

}  // namespace skerry::detail::cpu
