// A vertex's parent never has a higher number than itself, so no race can close a cycle.

#include <map>

#include "cpu/cpu_device.hpp"
#include "skerry/detail/analytics_kernels.hpp"
#include "skerry/detail/cpu/relaxed.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/detail/prefetch.hpp"

namespace skerry::detail::cpu {
namespace {

// The loops copy this and all else that they use, since members are read anew after each atomic.
struct Forest {
  LocalIndex* parents;

  // Halves the path as it goes.
  LocalIndex root_of(LocalIndex vertex) const {
    while (true) {
      const LocalIndex parent = peek(parents[vertex]);
      const LocalIndex grandparent = peek(parents[parent]);
      if (grandparent == parent) return parent;
      poke(parents[vertex], grandparent);
      vertex = grandparent;
    }
  }

  void link(LocalIndex a, LocalIndex b) const {
    while ((a = root_of(a)) != (b = root_of(b))) {
      LocalIndex higher = std::max(a, b);
      if (std::atomic_ref(parents[higher])
              .compare_exchange_strong(higher, std::min(a, b), std::memory_order_relaxed))
        return;
    }
  }
};

class CpuComponentKernels final : public ComponentKernels {
 public:
  CpuComponentKernels(const ComponentSetup& setup, int threads)
      : setup_(setup), threads_(threads) {}

  // One pass is the faster, until threads keep reading lines of the forest that others write.
  void link_sample() override {
    static_assert(sampled_edges == 2);
    return threads_ <= 2 ? link_row_by_row() : take_parents_then_link();
  }

  // Whatever ends as a root is one now, and gets its own name. A mirror of a source has no row,
  // and is a root only of itself, which needs no name.
  void link_rest(bool all) override {
    if (!all) skipped_ = largest_set();
    const LocalIndex skipped = all || vertices_.own == 0 ? none : skipped_;
    Index* names = setup_.names.data();
    for_each(vertices_.targets, [this, names, skipped, forest = forest_](LocalIndex vertex) {
      const LocalIndex root = forest.root_of(vertex);
      if (root == vertex) names[vertex] = vertices_.indices[vertex];
      if (root == skipped) return;
      const auto row = incoming_.neighbors(vertex);
      for (std::size_t at = sampled_edges; at < row.size(); ++at) forest.link(vertex, row[at]);
    });
  }

  LocalIndex skipped() override { return skipped_; }

  void name_sets() override {
    LocalIndex* roots = setup_.roots.data();
    Index* names = setup_.names.data();
    const Index* indices = vertices_.indices.data();
    for_each(vertices_.all, [=, own = vertices_.own, forest = forest_](LocalIndex vertex) {
      const LocalIndex root = roots[vertex] = forest.root_of(vertex);
      if (vertex < own) lower(names[root], indices[vertex]);
    });
  }

  void finish() override {
    const LocalIndex* roots = setup_.roots.data();
    const Index* names = setup_.names.data();
    const LocalIndex* places = vertices_.places.data();
    Index* components = setup_.components.data();
    for_each(vertices_.own,
             [=](LocalIndex position) { components[position] = names[roots[places[position]]]; });
  }

 private:
  static constexpr LocalIndex none = std::numeric_limits<LocalIndex>::max();

  template <class Visit>
  void for_each(std::size_t count, const Visit& visit) const {
    const int threads = threads_for(count, threads_);
    const std::size_t chunk = std::max<std::size_t>(count / to_size(4 * threads), 1024);
    parallel_chunks(threads, count, chunk, [&](std::size_t begin, std::size_t end) {
      const Visit own_copy = visit;
      for (auto vertex = static_cast<LocalIndex>(begin); vertex < end; ++vertex) own_copy(vertex);
    });
  }

  // Calls `visit(vertex, row)` when the start of the row has been fetched.
  template <class Visit>
  void for_each_row(const Visit& visit) const {
    for (const Panel& panel : incoming_.panels) {
      const Rows rows = panel.rows();
      for_each(rows.height(), [=, top = panel.first_row](LocalIndex i) {
        constexpr LocalIndex ahead = 24;
        if (i + ahead < rows.height()) prefetch(rows.row(i + ahead).data());
        visit(top + i, rows.row(i));
      });
    }
  }

  // The links hide the wait for the rows ahead.
  void link_row_by_row() {
    for_each(vertices_.all,
             [forest = forest_](LocalIndex vertex) { forest.parents[vertex] = vertex; });
    for_each_row([forest = forest_](LocalIndex vertex, std::span<const LocalIndex> row) {
      if (row.size() > 1) forest.link(row[0], row[1]);
      if (!row.empty()) forest.link(vertex, row[0]);
    });
  }

  // Most vertices have a neighbour below them, which they can take as a parent without a search.
  void take_parents_then_link() {
    LocalIndex* seconds = setup_.roots.data();
    for_each_row([seconds, forest = forest_](LocalIndex vertex, std::span<const LocalIndex> row) {
      const LocalIndex first = row.empty() ? vertex : row[0];
      const LocalIndex second = row.size() < 2 ? vertex : row[1];
      const LocalIndex least = std::min(first, second);
      forest.parents[vertex] = std::min(least, vertex);
      seconds[vertex] = least <= vertex ? std::max(first, second) : none;
    });
    for_each(vertices_.targets, [this, seconds, forest = forest_](LocalIndex vertex) {
      if (seconds[vertex] != none) return forest.link(vertex, seconds[vertex]);
      for (const LocalIndex other : incoming_.neighbors(vertex).first(sampled_edges))
        forest.link(vertex, other);
    });
  }

  LocalIndex largest_set() {
    constexpr std::uint64_t samples = 64;
    std::map<LocalIndex, std::size_t> votes{{0, 0}};
    for (std::uint64_t i = 0; vertices_.own > 0 && i < samples; ++i) {
      const auto vertex = static_cast<LocalIndex>(mix(i) % vertices_.own);
      votes[forest_.root_of(vertex)] += incoming_.neighbors(vertex).empty() ? 0U : 1U;
    }
    return std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
  }

  ComponentSetup setup_;
  const LocalVertices& vertices_ = setup_.vertices;
  const Adjacency& incoming_ = setup_.incoming;
  int threads_;
  Forest forest_{setup_.forest.data()};
  LocalIndex skipped_ = 0;
};

}  // namespace

std::unique_ptr<ComponentKernels> make_component_kernels(const ComponentSetup& setup,
                                                         Resources resources) {
  return std::make_unique<CpuComponentKernels>(setup, resources.threads);
}

}  // namespace skerry::detail::cpu
