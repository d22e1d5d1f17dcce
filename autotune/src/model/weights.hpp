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
inline constexpr Term search{"probes.search", 1};
inline constexpr Term relaxation{"probes.relaxation", 1};
inline constexpr Term reduction{"probes.reduction", 1};
inline constexpr Term product{"probes.product", 1};
}  // namespace probes

/// Of any kernel: the share of `Profile::straggling` that holds for all its computing.
inline constexpr Term straggling{"straggling", 1};

namespace search {
inline constexpr Term sources{"search.sources", 1};
inline constexpr Term pushes{"search.pushes", 1};
inline constexpr Term claims{"search.claims", 1};
inline constexpr Term threads{"search.threads", 1};
inline constexpr Term words{"search.words", 1};
inline constexpr Term probes{"search.probes", 1};
inline constexpr Term scans{"search.scans", 1};
inline constexpr Term rescans{"search.rescans", 1};
inline constexpr Term stencil{"search.stencil", 1};
inline constexpr Term kernels{"search.kernels", 1};
inline constexpr Term passes{"search.passes", 1};
inline constexpr Term unpacking{"search.unpacking", 1};
inline constexpr Term accepting{"search.accepting", 1};
inline constexpr Term finish{"search.finish", 1};
inline constexpr Term agree{"search.agree", 1};
inline constexpr Term lists{"search.lists", 1};
inline constexpr Term bitmaps{"search.bitmaps", 1};
inline constexpr Term rotation{"search.rotation", 1};
inline constexpr Term neighbors{"search.neighbors", 1};
inline constexpr Term fold{"search.fold", 1};
inline constexpr Term meetings{"search.meetings", 1};
}  // namespace search

inline constexpr OperatorTerms relaxation{
    .edges{"relaxation.edges", 1},
    .vertices{"relaxation.vertices", 1},
    .source_ghosts{"relaxation.source_ghosts", 1},
    .target_ghosts{"relaxation.target_ghosts", 1},
    .rounds{"relaxation.rounds", 1},
    .expand{"relaxation.expand", 1},
    .fold{"relaxation.fold", 1},
    .agree{"relaxation.agree", 1},
    .meetings{"relaxation.meetings", 1},
};

inline constexpr OperatorTerms reduction{
    .edges{"reduction.edges", 1},
    .vertices{"reduction.vertices", 1},
    .source_ghosts{"reduction.source_ghosts", 1},
    .target_ghosts{"reduction.target_ghosts", 1},
    .rounds{"reduction.rounds", 1},
    .expand{"reduction.expand", 1},
    .fold{"reduction.fold", 1},
    .agree{"reduction.agree", 1},
    .meetings{"reduction.meetings", 1},
};

inline constexpr OperatorTerms traversal{
    .edges{"traversal.edges", 1},
    .vertices{"traversal.vertices", 1},
    .source_ghosts{"traversal.source_ghosts", 1},
    .target_ghosts{"traversal.target_ghosts", 1},
    .rounds{"traversal.rounds", 1},
    .expand{"traversal.expand", 1},
    .fold{"traversal.fold", 1},
    .agree{"traversal.agree", 1},
    .meetings{"traversal.meetings", 1},
};

namespace product {
inline constexpr Term pages{"product.pages", 1};
inline constexpr Term terms{"product.terms", 1};
inline constexpr Term counting{"product.counting", 1};
inline constexpr Term entries{"product.entries", 1};
inline constexpr Term rows{"product.rows", 1};
inline constexpr Term merging{"product.merging", 1};
inline constexpr Term packing{"product.packing", 1};
inline constexpr Term layers{"product.layers", 1};
inline constexpr Term transfers{"product.transfers", 1};
inline constexpr Term stages{"product.stages", 1};
inline constexpr Term meetings{"product.meetings", 1};
}  // namespace product

}  // namespace weights
}  // namespace skerry::autotune
