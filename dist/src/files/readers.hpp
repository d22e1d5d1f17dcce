#pragma once

#include <string>
#include <vector>

#include "files/parts.hpp"
#include "skerry/entries.hpp"
#include "skerry/read_options.hpp"

// Every function here is collective.
namespace skerry::detail {

enum class Purpose { matrix, graph };

Entries read_text(const Context& context, const std::vector<Part>& parts,
                  const ReadOptions& options, Purpose purpose);

/// METIS lists each edge at both of its ends. Keeps one of the two, and returns how many edges
/// and how many loops there are; throws an Error if the ends disagree.
struct EdgeCounts {
  std::uint64_t edges = 0;
  std::uint64_t loops = 0;
};
EdgeCounts keep_lower_triangle(Entries& entries, const std::string& path);

}  // namespace skerry::detail
