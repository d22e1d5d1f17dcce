// A vertex's parent never has a higher number than itself, so no race can close a cycle.

#include <map>

#include "cpu/cpu_device.hpp"
#include "cpu/relaxed.hpp"
#include "skerry/detail/analytics_kernels.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/detail/prefetch.hpp"

namespace skerry::detail::cpu {
namespace {

class CpuComponentKernels final : public ComponentKernels {
 public:
  CpuComponentKernels(const ComponentSetup& setup, int threads)
      : setup_(setup), threads_(threads) {}

  // Most vertices have a neighbour below them, which they can take as a parent without a search.
  void link_sample() override {
    constexpr LocalIndex ahead = 24;
    LocalIndex* seconds = setup_.roots.data();
    for_each(vertices_.all, [&](LocalIndex vertex) {
      if (vertex + ahead < vertices_.all) prefetch(incoming_.neighbors(vertex + ahead).data());
      const auto row = incoming_.neighbors(vertex);
      const LocalIndex first = row.empty() ? vertex : row[0];
      const LocalIndex second = row.size() < 2 ? vertex : row[1];
      const LocalIndex least = std::min(first, second);
      parents_[vertex] = std::min(least, vertex);
      seconds[vertex] = least <= vertex ? std::max(first, second) : both;
    });
    for_each(vertices_.targets, [&](LocalIndex vertex) {
      if (seconds[vertex] != both) return link(vertex, seconds[vertex]);
      for (const LocalIndex other : incoming_.neighbors(vertex).first(sampled_edges))
        link(vertex, other);
    });
  }

  void link_rest(bool all) override {
    if (!all) skipped_ = largest_set();
    const LocalIndex skipped = all || vertices_.own == 0 ? both : skipped_;
    for_each(vertices_.targets, [&](LocalIndex vertex) {
      const auto row = incoming_.neighbors(vertex);
      if (row.size() <= sampled_edges || root_of(vertex) == skipped) return;
      for (const LocalIndex other : row.subspan(sampled_edges)) link(vertex, other);
    });
  }

  LocalIndex skipped() override { return skipped_; }

  void name_sets() override {
    LocalIndex* roots = setup_.roots.data();
    Index* names = setup_.names.data();
    for_each(vertices_.all, [&](LocalIndex vertex) {
      roots[vertex] = root_of(vertex);
      if (roots[vertex] == vertex) names[vertex] = vertices_.indices[vertex];
    });
    for_each(vertices_.own,
             [&](LocalIndex vertex) { lower(names[roots[vertex]], vertices_.indices[vertex]); });
  }

  void finish() override {
    const LocalIndex* roots = setup_.roots.data();
    const Index* names = setup_.names.data();
    Index* components = setup_.components.data();
    for_each(vertices_.own, [&](LocalIndex position) {
      components[position] = names[roots[vertices_.places[position]]];
    });
  }

 private:
  static constexpr LocalIndex both = std::numeric_limits<LocalIndex>::max();

  template <class Visit>
  void for_each(LocalIndex count, Visit visit) const {
    const int threads = threads_for(count, threads_);
    const std::size_t chunk = std::max<std::size_t>(count / to_size(4 * threads), 1024);
    parallel_chunks(threads, count, chunk, [&](std::size_t begin, std::size_t end) {
      for (auto vertex = static_cast<LocalIndex>(begin); vertex < end; ++vertex) visit(vertex);
    });
  }

  // Halves the path as it goes.
  LocalIndex root_of(LocalIndex vertex) {
    LocalIndex* parents = parents_.data();
    while (true) {
      const LocalIndex parent = peek(parents[vertex]);
      const LocalIndex grandparent = peek(parents[parent]);
      if (grandparent == parent) return parent;
      poke(parents[vertex], grandparent);
      vertex = grandparent;
    }
  }

  void link(LocalIndex a, LocalIndex b) {
    while ((a = root_of(a)) != (b = root_of(b))) {
      LocalIndex higher = std::max(a, b);
      if (std::atomic_ref(parents_[higher])
              .compare_exchange_strong(higher, std::min(a, b), std::memory_order_relaxed))
        return;
    }
  }

  LocalIndex largest_set() {
    constexpr std::uint64_t samples = 64;
    std::map<LocalIndex, std::size_t> votes{{0, 0}};
    for (std::uint64_t i = 0; vertices_.own > 0 && i < samples; ++i) {
      const auto vertex = static_cast<LocalIndex>(mix(i) % vertices_.own);
      votes[root_of(vertex)] += incoming_.neighbors(vertex).empty() ? 0U : 1U;
    }
    return std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
  }

  ComponentSetup setup_;
  const LocalVertices& vertices_ = setup_.vertices;
  const Adjacency& incoming_ = setup_.incoming;
  int threads_;
  Buffer<LocalIndex> parents_{vertices_.all};
  LocalIndex skipped_ = 0;
};

}  // namespace

std::unique_ptr<ComponentKernels> make_component_kernels(const ComponentSetup& setup,
                                                         Resources resources) {
  return std::make_unique<CpuComponentKernels>(setup, resources.threads);
}

}  // namespace skerry::detail::cpu
