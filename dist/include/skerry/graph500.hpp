#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "skerry/context.hpp"
#include "skerry/index.hpp"
#include "skerry/plan.hpp"

/// The Graph500 benchmark, by its specification 2.0.
namespace skerry::graph500 {

struct Problem {
  int scale = 0;
  int edgefactor = 16;
  std::int64_t seed = 1;
  bool bfs = true;    ///< Whether to run kernel 2,
  bool sssp = false;  ///< and kernel 3, in single precision.

  /// The generator that makes its tuples.
  std::string spec() const;
};

struct Search {
  Index root;
  double seconds;
  Index edges;  ///< The tuples of the root's component that are no loops, repeats included.
  Index reached;
  std::uint64_t edges_examined;  ///< Counted for kernel 2 alone.
  double validation_seconds;
};

/// The searches of one kernel.
struct Series {
  std::vector<Search> searches{};

  /// Of the edges that each search traversed in a second; 0 if there is no search.
  double harmonic_mean_teps() const;
  /// Only those of the largest component that any of them met.
  Series in_largest_component() const;
};

/// What a submission must say of the run's surroundings.
struct Setting {
  std::string version{};  ///< Skerry's.
  int nodes = 0;
  std::string binding{};
  std::string mpi_library{};
};

struct Result {
  Problem problem;
  int ranks = 0;
  Plan plan{};  ///< What ran.
  std::string device_name{};
  double generation_seconds = 0;
  double construction_seconds = 0;
  Series bfs{};
  Series sssp{};
  /// Why the last search's tree is wrong; empty if all are valid.
  std::string failure{};
  Setting setting{};
  Index vertices = 0;  ///< As kernel 1 has found them in the tuples.
};

/// Collective. Generates the tuples, builds the graph from them, and searches it from 64 random
/// roots, validating each tree. It stops at the first tree that is wrong. The plan's variant
/// is that of the first kernel that runs. A problem or a plan that cannot run is an Error; a wrong
/// tree is not.
Result run(const Context& context, const Problem& problem, Plan plan);

/// The lines that the reference code, version 3.0, prints for a valid run, and then the setting. It
/// does not communicate.
std::string report(const Result& result);

}  // namespace skerry::graph500
