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

std::optional<std::size_t> find_banner(const TextHead& head);
void describe_matrix_market(const TextHead& head, Layout& layout);

std::optional<std::size_t> find_problem_line(const TextHead& head);
void describe_dimacs(const TextHead& head, Layout& layout);

void parse_coordinates(std::string_view block, const Layout& layout, Chunk& chunk);
void parse_array(std::string_view block, const Layout& layout, Chunk& chunk);

void describe_metis(const TextHead& head, Layout& layout);
void parse_metis(std::string_view block, const Layout& layout, Chunk& chunk);

void describe_edges(const TextHead& head, const ReadOptions& options, Layout& layout);
/// Adapts the first part's layout to a later part.
void describe_more_edges(const TextHead& head, const ReadOptions& options, Layout& layout);
void parse_edges(std::string_view block, const Layout& layout, Chunk& chunk);

void describe_adjacency(const TextHead& head, const ReadOptions& options, Layout& layout);
void parse_adjacency(std::string_view block, const Layout& layout, Chunk& chunk);

}  // namespace skerry::detail
