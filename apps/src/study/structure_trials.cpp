#include "skerry/betweenness.hpp"
#include "skerry/clustering.hpp"
#include "skerry/communities.hpp"
#include "skerry/cores.hpp"
#include "skerry/forest.hpp"
#include "skerry/strong_components.hpp"
#include "study/graph_trial.hpp"

namespace skerry::app::study {
namespace {

class CoresTrial final : public GraphTrial {
 public:
  explicit CoresTrial(const Subject& subject) : GraphTrial(subject, /*undirected=*/true) {}

  Outcome run(const Plan& plan) override {
    const Graph& graph = layout_.of(edges_, plan);
    Cores peeling(graph);
    Index rounds = 0;
    const double seconds = subject_.time([&] { rounds = peeling.run(); });
    const VertexValues<Index> numbers = peeling.numbers();
    return outcome(seconds, referee_.judge(numbers, [&] { return check_cores(edges_, numbers); }),
                   static_cast<double>(graph.edges()), 1, rounds);
  }
};

class StrongTrial final : public GraphTrial {
 public:
  explicit StrongTrial(const Subject& subject) : GraphTrial(subject, /*undirected=*/false) {}

  Outcome run(const Plan& plan) override {
    const Graph& graph = layout_.of(edges_, plan);
    StrongComponents search(graph);
    int rounds = 0;
    const double seconds = subject_.time([&] { rounds = search.run(); });
    const VertexValues<Index> labels = search.labels();
    return outcome(seconds,
                   referee_.judge(labels, [&] { return check_strong_components(edges_, labels); }),
                   static_cast<double>(graph.edges()), 1, rounds);
  }
};

class BetweennessTrial final : public GraphTrial {
 public:
  explicit BetweennessTrial(const Subject& subject) : GraphTrial(subject, /*undirected=*/false) {}

  Outcome run(const Plan& plan) override {
    const Graph& graph = layout_.of(edges_, plan);
    Betweenness centrality(graph, {.sample = betweenness_sample});
    const double seconds = subject_.time([&] { centrality.run(); });
    const VertexValues<double> values = centrality.values();
    const auto check = [&] { return check_betweenness(edges_, values, centrality.sources()); };
    const Index sources = std::ssize(centrality.sources());
    return outcome(seconds, referee_.judge(values, check), static_cast<double>(graph.edges()),
                   2 * static_cast<double>(sources), sources);
  }
};

class CommunitiesTrial final : public GraphTrial {
 public:
  explicit CommunitiesTrial(const Subject& subject) : GraphTrial(subject, /*undirected=*/true) {}

  Outcome run(const Plan& plan) override {
    const Graph& graph = layout_.of(edges_, plan);
    Communities search(graph);
    CommunitySummary summary;
    const double seconds = subject_.time([&] { summary = search.run(); });
    return outcome(seconds, check_communities(edges_, search.labels(), summary.modularity),
                   static_cast<double>(graph.edges()), 1, summary.levels);
  }
};

class ClusteringTrial final : public GraphTrial {
 public:
  explicit ClusteringTrial(const Subject& subject) : GraphTrial(subject, /*undirected=*/false) {}

  Outcome run(const Plan& plan) override {
    const Graph& graph = layout_.of(edges_, plan);
    Clustering count(graph);
    const double seconds = subject_.time([&] { count.run(); });
    const LocalClustering found = count.result();
    const auto check = [&] { return check_clustering(edges_, found); };
    Verdict verdict = referee_.judge(found.coefficients, check);
    if (!verdict) verdict = referee_.judge(found.triangles, check);
    return outcome(seconds, verdict, static_cast<double>(graph.edges()), 1, 1);
  }
};

class ForestTrial final : public GraphTrial {
 public:
  explicit ForestTrial(const Subject& subject) : GraphTrial(subject, /*undirected=*/false) {}

  Outcome run(const Plan& plan) override {
    const Graph& graph = layout_.of(edges_, plan);
    Forest search(graph);
    int rounds = 0;
    const double seconds = subject_.time([&] { rounds = search.run(); });
    return outcome(seconds, check_forest(edges_, search.edges()),
                   static_cast<double>(graph.edges()), 1, rounds);
  }
};

}  // namespace

std::unique_ptr<Trial> cores_trial(const Subject& subject) {
  return std::make_unique<CoresTrial>(subject);
}

std::unique_ptr<Trial> strong_trial(const Subject& subject) {
  return std::make_unique<StrongTrial>(subject);
}

std::unique_ptr<Trial> betweenness_trial(const Subject& subject) {
  return std::make_unique<BetweennessTrial>(subject);
}

std::unique_ptr<Trial> communities_trial(const Subject& subject) {
  return std::make_unique<CommunitiesTrial>(subject);
}

std::unique_ptr<Trial> clustering_trial(const Subject& subject) {
  return std::make_unique<ClusteringTrial>(subject);
}

std::unique_ptr<Trial> forest_trial(const Subject& subject) {
  return std::make_unique<ForestTrial>(subject);
}

}  // namespace skerry::app::study
