#pragma once

#include "skerry/io.hpp"
#include "skerry/output.hpp"

namespace skerry::detail {

/// Collective. Whether an edge list names the vertices without edges: not those of a rectangular
/// matrix, nor of one so sparse that they would dwarf its entries.
bool can_list_isolated(const Entries& entries);

/// Collective. With tabs, spaces or commas, as the format of the `output` says.
void write_edge_list(const Entries& entries, const Output& output, WriteOptions options);

}  // namespace skerry::detail
