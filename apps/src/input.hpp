#pragma once

#include <string>

#include "job.hpp"
#include "skerry/entries.hpp"
#include "skerry/features.hpp"

// A command's inputs. Reading is collective, and is timed as `read`.
namespace skerry::app {

/// By the options of `input_options()`, as are the two below.
Entries read_matrix(Job& job, const std::string& input);
/// A graph's edges without their weights.
Entries read_pattern(Job& job, const std::string& input);
/// The same with each edge both ways.
Entries read_undirected(Job& job, const std::string& input);
/// With its weights, as they are.
Entries read_weighted(Job& job, const std::string& input);
/// With or without weights and direction, as the kernel needs it.
Entries read_graph(Job& job, const std::string& input, Kernel kernel);

/// What `--vector` names, if that is given. The options of the input do not hold for it.
std::optional<Entries> read_vector(Job& job);

/// Collective. Unless a precision was named, throws an Error if a double would round an integer.
void require_unrounded(const Arguments& arguments, const Entries& input);

bool is_complex(const Entries& entries);

}  // namespace skerry::app
