#include "skerry/bfs.hpp"
#include "skerry/components.hpp"
#include "skerry/greedy.hpp"
#include "skerry/pagerank.hpp"
#include "study/graph_trial.hpp"

namespace skerry::app::study {
namespace {

class PageRankTrial final : public GraphTrial {
 public:
  explicit PageRankTrial(const Subject& subject) : GraphTrial(subject, /*undirected=*/false) {}

  Outcome run(const Plan& plan) override {
    const Graph& graph = layout_.of(edges_, plan);
    PageRank ranking(graph, {.variant = parse_pagerank_variant(plan.variant)});
    int iterations = 0;
    const double seconds = subject_.time([&] { iterations = ranking.run().iterations; });
    const VertexValues<double> ranks = ranking.ranks();
    return outcome(seconds, referee_.judge(ranks, [&] { return check_pagerank(edges_, ranks); }),
                   static_cast<double>(graph.edges()), iterations, iterations);
  }
};

class ColorTrial final : public GraphTrial {
 public:
  explicit ColorTrial(const Subject& subject) : GraphTrial(subject, /*undirected=*/true) {}

  Outcome run(const Plan& plan) override {
    const Graph& graph = layout_.of(edges_, plan);
    Greedy greedy(graph, GreedyGoal::coloring);
    int rounds = 0;
    const double seconds = subject_.time([&] { rounds = greedy.run(); });
    const VertexValues<Index> colors = greedy.choices();
    return outcome(seconds, referee_.judge(colors, [&] { return check_coloring(edges_, colors); }),
                   static_cast<double>(graph.edges()), 1, rounds);
  }
};

class ComponentsTrial final : public GraphTrial {
 public:
  explicit ComponentsTrial(const Subject& subject) : GraphTrial(subject, /*undirected=*/true) {}

  Outcome run(const Plan& plan) override {
    const Graph& graph = layout_.of(edges_, plan);
    Components search(graph, parse_components_variant(plan.variant));
    int rounds = 0;
    const double seconds = subject_.time([&] { rounds = search.run(); });
    const VertexValues<Index> labels = search.labels();
    return outcome(seconds,
                   referee_.judge(labels, [&] { return check_components(edges_, labels); }),
                   static_cast<double>(graph.edges()), 1, rounds);
  }
};

// The mean over a few sources. Many trees are right, so each goes to the verifier.
class BfsTrial final : public GraphTrial {
 public:
  explicit BfsTrial(const Subject& subject) : GraphTrial(subject, /*undirected=*/false) {
    if (sources_.empty()) throw Unsuitable("it has no edge to search along");
  }

  Outcome run(const Plan& plan) override {
    Bfs bfs(layout_.of(edges_, plan), {.variant = parse_bfs_variant(plan.variant)});
    const double seconds = subject_.time([&] {
      for (const Index source : sources_) bfs.run(source, Bfs::Record::parents);
    });
    Verdict verdict;
    Index edges = 0;
    Index depth = 0;
    for (const Index source : sources_) {
      // The parents come from the kind of search that was timed.
      bfs.run(source, Bfs::Record::parents);
      SearchTree<> tree = bfs.tree();
      depth = std::max(depth, bfs.run(source).depth);
      tree.levels = bfs.tree().levels;
      const BfsVerdict of_tree = check_bfs(edges_, tree);
      if (of_tree.fault) verdict = of_tree.fault;
      edges += of_tree.edges;
    }
    const auto searches = static_cast<double>(sources_.size());
    return outcome(seconds / searches, verdict, static_cast<double>(edges) / searches, 1, depth);
  }

 private:
  std::vector<Index> sources_ = draw_sources(edges_, 4);
};

}  // namespace

std::unique_ptr<Trial> pagerank_trial(const Subject& subject) {
  return std::make_unique<PageRankTrial>(subject);
}

std::unique_ptr<Trial> color_trial(const Subject& subject) {
  return std::make_unique<ColorTrial>(subject);
}

std::unique_ptr<Trial> components_trial(const Subject& subject) {
  return std::make_unique<ComponentsTrial>(subject);
}

std::unique_ptr<Trial> bfs_trial(const Subject& subject) {
  return std::make_unique<BfsTrial>(subject);
}

}  // namespace skerry::app::study
