#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "io/fields.hpp"
#include "io/head.hpp"
#include "skerry/detail/io/records.hpp"

// Each text format has two halves. `describe_*` reads a head into a Layout, or throws an Error.
// `parse_*` adds a block of the body to a Chunk, or throws a BadLine.
namespace skerry::detail {

template <class T>
using HeapArray = std::vector<T>;
using Chunk = RecordsIn<HeapArray>;

/// Each throws an Error that names a format which is not read, and a way to convert it.
void refuse_foreign_bytes(std::string_view start, const std::string& name);
void refuse_foreign_text(const TextHead& head);

std::optional<std::size_t> find_banner(const TextHead& head);
void describe_matrix_market(const TextHead& head, Layout& layout);

std::optional<std::size_t> find_problem_line(const TextHead& head);
void describe_dimacs(const TextHead& head, Layout& layout);
/// Whether a line of DIMACS starts with this letter.
bool is_tagged(std::string_view line, char tag);

void parse_coordinates(std::string_view block, const Layout& layout, Chunk& chunk);
void parse_array(std::string_view block, const Layout& layout, Chunk& chunk);

void describe_metis(const TextHead& head, Layout& layout);
void parse_metis(std::string_view block, const Layout& layout, Chunk& chunk);

/// A later part takes from the `first` what it does not say itself.
void describe_table(TextHead& head, const ReadOptions& options, const Layout* first,
                    Layout& layout);
void parse_edges(std::string_view block, const Layout& layout, Chunk& chunk);

void describe_adjacency(const TextHead& head, const ReadOptions& options, Layout& layout);
void parse_adjacency(std::string_view block, const Layout& layout, Chunk& chunk);

}  // namespace skerry::detail
