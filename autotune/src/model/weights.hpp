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
inline constexpr Term straggling{"straggling", 1.19};

namespace search {
inline constexpr Term sources{"search.sources", 0.681};
inline constexpr Term pushes{"search.pushes", 0.863};
inline constexpr Term claims{"search.claims", 1.54};
inline constexpr Term threads{"search.threads", 0.692};
inline constexpr Term words{"search.words", 1.19};
inline constexpr Term probes{"search.probes", 2.25};
inline constexpr Term scans{"search.scans", 0.784};
inline constexpr Term rescans{"search.rescans", 0.995};
inline constexpr Term stencil{"search.stencil", 1.1};
inline constexpr Term kernels{"search.kernels", 0.904};
inline constexpr Term passes{"search.passes", 0.502};
inline constexpr Term unpacking{"search.unpacking", 0.957};
inline constexpr Term accepting{"search.accepting", 0.877};
inline constexpr Term finish{"search.finish", 1.47};
inline constexpr Term agree{"search.agree", 0.997};
inline constexpr Term lists{"search.lists", 1.26};
inline constexpr Term bitmaps{"search.bitmaps", 1.07};
inline constexpr Term rotation{"search.rotation", 1.24};
inline constexpr Term neighbors{"search.neighbors", 0.641};
inline constexpr Term fold{"search.fold", 0.838};
inline constexpr Term meetings{"search.meetings", 0.172};
}  // namespace search

inline constexpr OperatorTerms relaxation{
    .edges{"relaxation.edges", 0.763},
    .vertices{"relaxation.vertices", 0.761},
    .source_ghosts{"relaxation.source_ghosts", 0.641},
    .target_ghosts{"relaxation.target_ghosts", 0.377},
    .rounds{"relaxation.rounds", 1.08},
    .expand{"relaxation.expand", 0.329},
    .fold{"relaxation.fold", 0.335},
    .agree{"relaxation.agree", 0.515},
    .meetings{"relaxation.meetings", 0.142},
};

inline constexpr OperatorTerms reduction{
    .edges{"reduction.edges", 0.387},
    .vertices{"reduction.vertices", 0.645},
    .source_ghosts{"reduction.source_ghosts", 0.219},
    .target_ghosts{"reduction.target_ghosts", 0.277},
    .rounds{"reduction.rounds", 0.999},
    .expand{"reduction.expand", 0.43},
    .fold{"reduction.fold", 0.522},
    .agree{"reduction.agree", 0.958},
    .meetings{"reduction.meetings", 0.532},
};

inline constexpr OperatorTerms traversal{
    .edges{"traversal.edges", 1.61},
    .vertices{"traversal.vertices", 0.648},
    .source_ghosts{"traversal.source_ghosts", 1.11},
    .target_ghosts{"traversal.target_ghosts", 0.406},
    .rounds{"traversal.rounds", 1.04},
    .expand{"traversal.expand", 1.04},
    .fold{"traversal.fold", 0.867},
    .agree{"traversal.agree", 0.856},
    .meetings{"traversal.meetings", 0.54},
};

namespace product {
inline constexpr Term pages{"product.pages", 1.23};
inline constexpr Term terms{"product.terms", 0.215};
inline constexpr Term counting{"product.counting", 0.249};
inline constexpr Term entries{"product.entries", 2.67};
inline constexpr Term rows{"product.rows", 0.546};
inline constexpr Term imbalance{"product.imbalance", 0.782};
inline constexpr Term merging{"product.merging", 0.848};
inline constexpr Term packing{"product.packing", 0.818};
inline constexpr Term layers{"product.layers", 0.695};
inline constexpr Term transfers{"product.transfers", 0.95};
inline constexpr Term stages{"product.stages", 1.52};
inline constexpr Term meetings{"product.meetings", 1.9};
}  // namespace product

}  // namespace weights
}  // namespace skerry::autotune
