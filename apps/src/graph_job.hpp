#pragma once

#include "input.hpp"
#include "options.hpp"
#include "plan_options.hpp"
#include "skerry/graph.hpp"
#include "skerry/vertex_values.hpp"

// The steps that the commands of the graph analytics share.
namespace skerry::app {

/// `own`, and the options of any of them.
std::vector<Option> analytics_options(const std::vector<Option>& own, const std::string& result,
                                      const std::string& variants);

/// Refuses any other `--variant`.
void require_only_variant(const Job& job, const char* command, const char* only);

/// Collective. What to plan for an algorithm that is known by its `operators` alone. Its variant is
/// none of the plan's, but may be one that is only for the CPU. It refuses what cannot be had.
autotune::PlanOptions operators_wanted(Job& job, std::vector<OperatorUse> operators,
                                       bool needs_cpu = false);

/// For an algorithm that gathers whole rows, which a grid of one column has already.
void prefer_whole_rows(const Job& job, autotune::PlanOptions& requested);

Option seed_option(const std::string& purpose);
std::int64_t seed_from(const Arguments& arguments);

/// Whether `--precision` asks for single. Integers are refused.
bool wants_single(const Arguments& arguments);

/// Collective. Plans and builds, and lets go of the tuples unless `--check` needs them.
Graph build_graph(Job& job, Entries& edges, Kernel kernel, const autotune::PlanOptions& requested);

/// Collective. Writes `--output`, if that is given.
void write_columns(Job& job, const Graph& graph, const Partition& partition,
                   const std::vector<VertexColumn>& columns);

/// The same for a graph, with a warning of what its format cannot keep.
void write_graph(Job& job, const Entries& edges, WriteOptions options = {});

/// Collective. Reports the `--top` values with their vertices' ids, under these two names.
template <class T>
void report_top(Job& job, const Graph& graph, const VertexValues<T>& values, const char* vertex,
                const char* value);
std::size_t top_count(const Arguments& arguments);

/// Says what was found, how long it took, and by which plan; with another `variant` than the
/// graph's.
void report_run(Job& job, const Graph& graph, const std::string& finding,
                const std::string& variant = "");

Option source_option();
Option target_option();
/// Collective. The index of `--target`, if that is given.
std::optional<Index> target_from(const Job& job, const IdTable& ids);
/// Collective. Reports the route to it, which may be none.
void report_route(Job& job, const IdTable& ids, const std::vector<Index>& route);

}  // namespace skerry::app
