#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "skerry/graph.hpp"
#include "skerry/operator_use.hpp"
#include "skerry/vertex_values.hpp"

// Everything here but `operators` is collective, and ignores weights, loops and repeated edges.
namespace skerry {

struct LocalClustering {
  /// Of all the edges that could run from one of a vertex's neighbours to another, the share that
  /// does; 0 with fewer than two neighbours. That is LDBC Graphalytics' LCC.
  VertexValues<double> coefficients;
  VertexValues<Index> triangles;  ///< Whatever their edges' directions.
};

/// Finds how closely each vertex's neighbours are tied. The graph need not outlive it.
class Clustering {
 public:
  /// It keeps its own list of the edges, with each once.
  explicit Clustering(const Graph& graph);
  Clustering(Clustering&&) noexcept;
  Clustering& operator=(Clustering&&) noexcept;
  ~Clustering();

  /// What to plan for.
  static std::vector<OperatorUse> operators();

  /// Starts anew.
  void run();

  /// The last run's result, or an Error before the first.
  LocalClustering result() const;

 private:
  class Corners;
  std::unique_ptr<Corners> corners_;
};

/// One run.
LocalClustering clustering(const Graph& graph);

/// Goes by the tuples, with no code of the kernels. Returns what is wrong, if anything. A result of
/// another size is an Error.
std::optional<std::string> check_clustering(const Entries& edges, const LocalClustering& result);

}  // namespace skerry
