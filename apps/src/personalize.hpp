#pragma once

#include <string_view>
#include <vector>

#include "skerry/ids.hpp"
#include "skerry/pagerank.hpp"

namespace skerry::app {

/// Collective. The vertices and weights of `V[=W],...`. A name may hold commas and `=`: the graph's
/// own names decide where it ends. If they allow several readings, that is an Error, which quotes
/// as in a CSV file settle.
std::vector<Jump> parse_personal(std::string_view list, const IdTable& ids);

}  // namespace skerry::app
