#pragma once

#include <string_view>

// A model counts operations, bytes and messages, and prices those by the profile. What that misses
// is in a weight for each of its terms. `bench/run refit` writes the numbers in this file.
namespace skerry::autotune {

struct Term {
  std::string_view name;
  double weight;
};

/// Of one kind of operator.
struct OperatorTerms {
  Term edges;
  Term vertices;  ///< The own ones.
  Term source_ghosts;
  Term target_ghosts;
  Term rounds;
  Term expand;
  Term fold;
  Term agree;
  Term meetings;
};

namespace weights {

/// How many reads from the first cache each of `OperatorTimes` took where these were fitted.
namespace probes {
inline constexpr Term search{"probes.search", 1.23e+04};
inline constexpr Term relaxation{"probes.relaxation", 1.54e+05};
inline constexpr Term reduction{"probes.reduction", 4.34e+05};
inline constexpr Term product{"probes.product", 2.65e+05};
}  // namespace probes

/// Of any kernel: the share of `Profile::straggling` that holds for all its computing.
inline constexpr Term straggling{"straggling", 0.983};

namespace search {
inline constexpr Term sources{"search.sources", 0.692};
inline constexpr Term pushes{"search.pushes", 0.859};
inline constexpr Term claims{"search.claims", 1.55};
inline constexpr Term threads{"search.threads", 0.692};
inline constexpr Term words{"search.words", 1.19};
inline constexpr Term probes{"search.probes", 2.26};
inline constexpr Term scans{"search.scans", 0.787};
inline constexpr Term rescans{"search.rescans", 1.01};
inline constexpr Term stencil{"search.stencil", 1.1};
inline constexpr Term kernels{"search.kernels", 0.904};
inline constexpr Term passes{"search.passes", 0.502};
inline constexpr Term unpacking{"search.unpacking", 0.962};
inline constexpr Term accepting{"search.accepting", 0.885};
inline constexpr Term finish{"search.finish", 1.46};
inline constexpr Term agree{"search.agree", 1.02};
inline constexpr Term lists{"search.lists", 1.28};
inline constexpr Term bitmaps{"search.bitmaps", 1.08};
inline constexpr Term rotation{"search.rotation", 1.23};
inline constexpr Term neighbors{"search.neighbors", 0.642};
inline constexpr Term fold{"search.fold", 0.847};
inline constexpr Term meetings{"search.meetings", 0.176};
}  // namespace search

inline constexpr OperatorTerms relaxation{
    .edges{"relaxation.edges", 0.702},
    .vertices{"relaxation.vertices", 0.744},
    .source_ghosts{"relaxation.source_ghosts", 0.466},
    .target_ghosts{"relaxation.target_ghosts", 0.406},
    .rounds{"relaxation.rounds", 1.09},
    .expand{"relaxation.expand", 0.521},
    .fold{"relaxation.fold", 0.255},
    .agree{"relaxation.agree", 0.564},
    .meetings{"relaxation.meetings", 0.182},
};

inline constexpr OperatorTerms reduction{
    .edges{"reduction.edges", 0.389},
    .vertices{"reduction.vertices", 0.651},
    .source_ghosts{"reduction.source_ghosts", 0.233},
    .target_ghosts{"reduction.target_ghosts", 0.297},
    .rounds{"reduction.rounds", 0.999},
    .expand{"reduction.expand", 0.437},
    .fold{"reduction.fold", 0.528},
    .agree{"reduction.agree", 0.981},
    .meetings{"reduction.meetings", 0.582},
};

inline constexpr OperatorTerms traversal{
    .edges{"traversal.edges", 1.6},
    .vertices{"traversal.vertices", 0.648},
    .source_ghosts{"traversal.source_ghosts", 1.17},
    .target_ghosts{"traversal.target_ghosts", 0.423},
    .rounds{"traversal.rounds", 1.04},
    .expand{"traversal.expand", 1.06},
    .fold{"traversal.fold", 0.881},
    .agree{"traversal.agree", 0.866},
    .meetings{"traversal.meetings", 0.555},
};

namespace product {
inline constexpr Term pages{"product.pages", 1.33};
inline constexpr Term terms{"product.terms", 0.213};
inline constexpr Term counting{"product.counting", 0.247};
inline constexpr Term entries{"product.entries", 2.7};
inline constexpr Term rows{"product.rows", 0.547};
inline constexpr Term imbalance{"product.imbalance", 0.782};
inline constexpr Term merging{"product.merging", 0.878};
inline constexpr Term packing{"product.packing", 0.884};
inline constexpr Term layers{"product.layers", 0.714};
inline constexpr Term transfers{"product.transfers", 0.965};
inline constexpr Term stages{"product.stages", 1.72};
inline constexpr Term meetings{"product.meetings", 2.29};
}  // namespace product

}  // namespace weights
}  // namespace skerry::autotune
