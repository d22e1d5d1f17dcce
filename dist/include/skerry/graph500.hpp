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

  /// The generator that makes its tuples.
  std::string spec() const;
};

struct Search {
  Index root;
  double seconds;
  Index edges;  ///< The tuples of the root's component that are no loops, repeats included.
  Index reached;
  std::uint64_t edges_examined;
  double validation_seconds;
};

struct Result {
  Problem problem;
  int ranks = 0;
  Plan plan{};  ///< What ran.
  std::string device_name{};
  double generation_seconds = 0;
  double construction_seconds = 0;
  std::vector<Search> searches{};
  /// Why the last search's tree is wrong; empty if all are valid.
  std::string failure{};

  double harmonic_mean_teps() const;
  /// The same run with only its searches of the largest component that any of them met.
  Result in_largest_component() const;
};

/// Collective. Generates the tuples, builds the graph from them, and searches it from 64 random
/// roots, validating each tree. It stops at the first tree that is wrong.
Result run(const Context& context, const Problem& problem, const Plan& plan);

/// The lines that the reference code, version 3.0, prints for a valid run.
std::string report(const Result& result);

}  // namespace skerry::graph500
