#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/formats.hpp"
#include "skerry/detail/io/id_pair.hpp"

// The vertices of edge lists, adjacency lists and vertex lists, which are any ids or names. What is
// neither is a BadLine that names `what`.
namespace skerry::detail {

/// Appends a name and a line feed.
void add_name(Field field, std::string_view what, char separator, std::vector<char>& names);

std::uint64_t read_id(Field field, std::string_view what, const Layout& layout, Tally& tally);

inline void add_ids(IdPair ids, Chunk& chunk) {
  chunk.tuples.push_back(ids.low());
  if (ids.high() == 0) return;
  chunk.high_bits.resize(chunk.tally.edges);
  chunk.high_bits.push_back(ids.high());
}

/// One that need not have an edge.
void add_vertex(Field vertex, const Layout& layout, Chunk& chunk);

/// Returns whether the two are one vertex.
bool add_ends(Field source, Field target, const Layout& layout, Chunk& chunk);

}  // namespace skerry::detail
