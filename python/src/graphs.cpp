// The graph algorithms. Each takes and gives indices, and plans as its command does.

#include <fmt/format.h>

#include <cmath>

#include "array.hpp"
#include "network.hpp"
#include "skerry/algorithms.hpp"
#include "skerry/triangles.hpp"

namespace skerry::python {
namespace {

/// A result by vertex. This rank has the vertices first, first + step and so on.
struct Findings {
  Findings(const Layout& layout, const Partition& partition, const std::string& variant = "")
      : first(partition.index(layout.graph().context().world().rank(), 0)),
        step(partition.index(layout.graph().context().world().rank(), 1) - first),
        report(report_of(layout.graph().plan())) {
    if (!variant.empty()) report["variant"] = variant;
  }

  template <class T>
  Findings& with(const char* name, VertexValues<T>& values) {
    columns.emplace_back(name, Array::of(std::move(values)));
    return *this;
  }

  Findings& noting(Report figures) {
    report.merge(figures);
    return *this;
  }

  Index first;
  Index step;
  Report report;
  std::vector<std::pair<std::string, Array>> columns;
  std::vector<Index> route;
};

void require_variant(const Settings& settings, const char* only) {
  require(settings.implied_variant().value_or(only) == only,
          fmt::format("there is no such variant; the only one is {}", only));
}

Findings find_levels(Searched network, const Settings& settings, Index source,
                     std::optional<Index> target) {
  const Layout layout(network, settings, {.algorithm = "bfs", .kernel = Kernel::bfs});
  Bfs search(layout.graph());
  const BfsSummary summary = search.run(source);
  SearchTree<> tree = std::move(search).into_tree();
  if (settings.check) require_sound(check_bfs(layout.edges(), tree).fault);
  Findings found(layout, tree.partition);
  if (target) found.route = route_to(layout.graph().context(), tree, *target);
  return found.with("level", tree.levels)
      .with("parent", tree.parents)
      .noting({{"reached", summary.reached}, {"depth", summary.depth}});
}

Findings find_distances(Searched network, const Settings& settings, Index source,
                        std::optional<Index> target, std::optional<double> delta, bool single) {
  const Layout layout(network, settings,
                      {.algorithm = "sssp",
                       .kernel = Kernel::sssp,
                       .weights = true,
                       .single_precision = single,
                       .has_schedules = true});
  Sssp search(layout.graph(), {.single_precision = single, .bucket_width = delta});
  const Index rounds = search.run(source);
  SearchTree<> tree = search.tree();
  if (settings.check) require_sound(check_sssp(layout.edges(), tree).fault);
  Findings found(layout, tree.partition);
  if (target) found.route = route_to(layout.graph().context(), tree, *target);
  return found.with("distance", tree.distances)
      .with("parent", tree.parents)
      .noting({{"rounds", rounds}});
}

std::vector<std::pair<double, std::vector<Index>>> find_paths(Network& network, Settings settings,
                                                              Index source, Index target,
                                                              std::size_t count) {
  require_variant(settings, "yen");
  settings.variant.reset();
  const Layout layout(network, settings,
                      {.algorithm = "paths",
                       .kernel = Kernel::sssp,
                       .weights = true,
                       .whole_rows = true,
                       .cpu = true});
  const std::vector<Path> paths = PathFinder(layout.graph()).run(source, target, count);
  if (settings.check) require_sound(check_paths(layout.edges(), source, target, paths));
  std::vector<std::pair<double, std::vector<Index>>> found;
  found.reserve(paths.size());
  for (const Path& path : paths) found.emplace_back(path.length, path.vertices);
  return found;
}

template <class T>
std::span<const T> viewed_as(const Buffer<std::byte>& bytes) {
  return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

Layout layout_of_pairs(Network& network, Settings settings, bool predecessors, bool single) {
  if (predecessors && !settings.variant) settings.variant = "sssp";
  return {
      network,
      settings,
      {.algorithm = "apsp", .kernel = Kernel::apsp, .weights = true, .single_precision = single}};
}

// This rank's sources, their rows of distances, and those of predecessors.
std::tuple<Array, Array, Array> find_all_pairs(Network& network, const Settings& settings,
                                               bool predecessors, bool single) {
  const Layout layout = layout_of_pairs(network, settings, predecessors, single);
  const auto pairs =
      shared(AllPairs(layout.graph(), {.single_precision = single, .predecessors = predecessors}));
  pairs->run();
  const DistanceRows& rows = pairs->rows();
  if (settings.check) require_sound(check_distances(layout.edges(), rows));
  return {Array::of(rows.sources),
          single ? Array(pairs, viewed_as<float>(rows.distances))
                 : Array(pairs, viewed_as<double>(rows.distances)),
          Array(pairs, std::span<const std::int32_t>(rows.predecessors))};
}

// Wave by wave, if the memory cannot hold the result.
void write_all_pairs(Network& network, const Settings& settings, const nb::bytes& output,
                     const std::optional<nb::bytes>& routes, bool single) {
  using enum DistanceFile::Content;
  std::vector paths{text_of(output)};
  if (routes) paths.push_back(text_of(*routes));
  const Turn turn;
  const Entries& edges = network.edges;
  std::vector<DistanceFile> files;
  files.emplace_back(edges.context, paths[0], edges.rows, single ? floats : doubles);
  if (routes)
    files.emplace_back(edges.context, paths[1], edges.rows, predecessors, files[0].bytes());
  const Layout layout = layout_of_pairs(network, settings, routes.has_value(), single);
  AllPairs pairs(layout.graph(), {.single_precision = single, .predecessors = routes.has_value()});
  const auto take = [&](const DistanceRows& rows) {
    if (settings.check) require_sound(check_distances(layout.edges(), rows));
    for (DistanceFile& file : files) file.write(rows);
  };
  if (pairs.variant() == ApspVariant::sssp && !pairs.fits()) {
    pairs.stream(take);
  } else {
    pairs.run();
    take(pairs.rows());
  }
  for (DistanceFile& file : files) file.commit();
}

Findings find_ranks(Network& network, const Settings& settings, double damping,
                    std::optional<double> tolerance, std::optional<int> iterations,
                    std::optional<int> most_iterations,
                    const std::vector<std::pair<Index, double>>& jumps, bool single) {
  PageRankOptions options{damping, tolerance, iterations, most_iterations};
  options.single_precision = single;
  for (const auto& [vertex, weight] : jumps) options.personal.emplace_back(vertex, weight);
  options.require_valid();
  const Layout layout(network, settings,
                      {.algorithm = "pagerank",
                       .kernel = Kernel::pagerank,
                       .weights = true,
                       .single_precision = single,
                       .has_schedules = true,
                       .iterations = iterations});
  PageRank ranking(layout.graph(), options);
  const PageRankSummary summary = ranking.run();
  VertexValues<double> ranks = ranking.ranks();
  if (settings.check) require_sound(check_pagerank(layout.edges(), ranks, options));
  return Findings(layout, ranks.partition)
      .with("rank", ranks)
      .noting({{"iterations", Index{summary.iterations}},
               {"residual", summary.residual},
               {"converged", summary.converged}});
}

Findings of_components(const Layout& layout, VertexValues<Index> labels,
                       const std::string& variant) {
  const int rank = layout.graph().context().world().rank();
  Index count = 0;
  for (std::size_t i = 0; i < labels.size(); ++i)
    count += labels[i] == labels.partition.index(rank, i) ? 1 : 0;
  return Findings(layout, labels.partition, variant)
      .with("component", labels)
      .noting({{"components", layout.graph().context().world().sum(count)}});
}

Findings find_components(Searched network, const Settings& settings) {
  const double runs = settings.runs.value_or(1);
  const Layout layout(network, settings,
                      {.algorithm = "components",
                       .kernel = Kernel::components,
                       .both_ways = Components::repays_mirroring(runs) ||
                                    settings.variant.value_or("union-find") != "union-find"});
  Components search(layout.graph(), {}, runs);
  search.run();
  if (settings.check) require_sound(check_components(layout.edges(), search.labels()));
  return of_components(layout, search.labels(), to_string(search.variant()));
}

Findings find_strong_components(Network& network, const Settings& settings) {
  if (!settings.variant && network.edges.symmetry != Symmetry::general)
    return find_components(&network, settings);
  const auto variant = settings.variant_by(parse_strong_variant);
  const Layout layout(network, settings,
                      {.algorithm = "strong",
                       .cpu = variant == StrongVariant::depth_first,
                       .operators = StrongComponents::operators()});
  StrongComponents search(layout.graph(), variant);
  search.run();
  if (settings.check) require_sound(check_strong_components(layout.edges(), search.labels()));
  return of_components(layout, search.labels(), to_string(search.variant()));
}

Findings find_communities(Network& network, const Settings& settings, double resolution,
                          std::optional<int> iterations, std::int64_t seed) {
  const CommunityOptions options{parse_community_variant(settings.implied_variant().value_or("")),
                                 resolution, iterations, seed};
  options.require_valid();
  const Layout layout(network, settings,
                      {.algorithm = "communities",
                       .weights = true,
                       .both_ways = options.variant != CommunityVariant::label_propagation,
                       .whole_rows = true,
                       .operators = Communities::operators(network.has_weights())});
  Communities search(layout.graph(), options);
  const CommunitySummary summary = search.run();
  VertexValues<Index> labels = search.labels();
  if (settings.check)
    require_sound(check_communities(layout.edges(), labels, summary.modularity, options));
  return Findings(layout, labels.partition, to_string(options.variant))
      .with("community", labels)
      .noting({{"communities", summary.communities},
               {"modularity", summary.modularity},
               {"levels", summary.levels}});
}

Findings find_betweenness(Network& network, const Settings& settings, std::optional<Index> sample,
                          std::int64_t seed, bool normalized) {
  const auto variant = settings.variant_by(parse_betweenness_variant);
  const Index vertices = network.edges.rows;
  const Index sources = std::max<Index>(std::min(sample.value_or(vertices), vertices), 1);
  const Layout layout(
      network, settings,
      {.algorithm = fmt::format("betweenness from {}", sources),
       .weights = true,
       .cpu = variant == BetweennessVariant::by_source,
       .operators = Betweenness::operators(static_cast<double>(sources), network.has_weights())});
  Betweenness centrality(layout.graph(), {sample, seed, normalized, variant});
  centrality.run();
  VertexValues<double> values = centrality.values();
  if (settings.check)
    require_sound(check_betweenness(layout.edges(), values, centrality.sources(), normalized));
  return Findings(layout, values.partition, to_string(centrality.variant()))
      .with("betweenness", values)
      .noting({{"sampled", !centrality.is_exact()}});
}

Findings find_clustering(Network& network, const Settings& settings) {
  require_variant(settings, "forward");
  const Layout layout(
      network, settings,
      {.algorithm = "clustering", .whole_rows = true, .operators = Clustering::operators()});
  LocalClustering found = clustering(layout.graph());
  if (settings.check) require_sound(check_clustering(layout.edges(), found));
  return Findings(layout, found.triangles.partition, "forward")
      .with("coefficient", found.coefficients)
      .with("triangles", found.triangles);
}

Need need_of_cores() {
  return {.algorithm = "cores", .both_ways = true, .operators = Cores::operators()};
}

Need need_of_one_pass() {
  return {.algorithm = "one pass", .operators = {{.kind = Operator::advance, .calls = 1}}};
}

Findings find_cores(Network& network, const Settings& settings) {
  require_variant(settings, "peeling");
  const Layout layout(network, settings, need_of_cores());
  VertexValues<Index> numbers = cores(layout.graph());
  if (settings.check) require_sound(check_cores(layout.edges(), numbers));
  return Findings(layout, numbers.partition, "peeling").with("core", numbers);
}

Findings find_degrees(Network& network, const Settings& settings) {
  require(!settings.implied_variant(), "degrees has no variants");
  const Layout layout(network, settings, need_of_one_pass());
  VertexDegrees found = degrees(layout.graph());
  if (settings.check) require_sound(check_degrees(layout.edges(), found));
  std::vector<Index> sums(found.in.begin(), found.in.end());
  const Graph& graph = layout.graph();
  if (graph.is_directed()) std::ranges::transform(found.in, found.out, sums.begin(), std::plus());
  VertexValues<Index> both(graph.grid(), graph.ids(), found.in.partition, sums);
  return Findings(layout, both.partition)
      .with("degree", both)
      .with("in", found.in)
      .with("out", found.out);
}

Findings find_colors(Network& network, const Settings& settings, std::int64_t seed) {
  const Layout layout(network, settings,
                      {.algorithm = "color", .kernel = Kernel::color, .both_ways = true});
  VertexValues<Index> colors = color(layout.graph(), seed);
  if (settings.check) require_sound(check_coloring(layout.edges(), colors));
  return Findings(layout, colors.partition).with("color", colors);
}

Findings find_independent_set(Network& network, const Settings& settings, std::int64_t seed) {
  const Layout layout(network, settings,
                      {.algorithm = "mis", .kernel = Kernel::mis, .both_ways = true});
  VertexValues<Index> members = mis(layout.graph(), seed);
  if (settings.check) require_sound(check_mis(layout.edges(), members));
  return Findings(layout, members.partition).with("member", members);
}

Index find_triangles(Network& network, const Settings& settings) {
  const Layout layout(network, settings,
                      {.algorithm = "triangles", .kernel = Kernel::triangles, .both_ways = true});
  const Index count = count_triangles(layout.graph());
  if (settings.check) require_sound(check_triangles(layout.graph(), count));
  return count;
}

// The library compares a forest's weights as doubles. Loops are in no forest.
void require_exact_as_doubles(const Entries& edges, const Buffer<Index>& weights) {
  edges.context.world().together([&] {
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const Tuple edge = edges.tuples[i];
      const auto rounded = static_cast<double>(weights[i]);
      if (edge.is_loop() || (rounded < 0x1p63 && static_cast<Index>(rounded) == weights[i]))
        continue;
      throw Error(
          Fault::bad_input,
          fmt::format("the edge from {} to {} has the weight {}, which a double would round",
                      edge.row(), edge.column(), weights[i]));
    }
  });
}

void make_weights_whole(Entries& edges) {
  const auto* reals = std::get_if<Buffer<double>>(&edges.values);
  if (reals == nullptr) return;
  Buffer<Index> whole(reals->size());
  std::ranges::transform(*reals, whole.begin(),
                         [](double real) { return static_cast<Index>(real); });
  edges.values = std::move(whole);
}

SharedNetwork find_forest(Network& network, const Settings& settings) {
  const auto* integers = std::get_if<Buffer<Index>>(&network.edges.values);
  if (integers != nullptr) require_exact_as_doubles(network.edges, *integers);
  const auto variant = settings.variant_by(parse_forest_variant);
  const Layout layout(network, settings,
                      {.algorithm = "forest",
                       .weights = true,
                       .cpu = variant == ForestVariant::kruskal,
                       .operators = Forest::operators()});
  Forest search(layout.graph(), variant);
  search.run();
  Entries forest = search.edges();
  if (settings.check) require_sound(check_forest(layout.edges(), forest));
  if (integers != nullptr) make_weights_whole(forest);
  return shared(Network{std::move(forest)});
}

// Of the vertices that are listed, or of a core, or else of the largest component.
SharedNetwork find_subgraph(Network& network, const Settings& settings,
                            const std::optional<Input>& listed, std::optional<Index> core,
                            bool strong) {
  require_variant(settings, "induced");
  const VertexValues<Index> members = [&] {
    const Layout layout(network, settings, core ? need_of_cores() : need_of_one_pass());
    const Graph& graph = layout.graph();
    if (listed) return listed_vertices(graph, items_of<const Index>(*listed));
    if (core) return k_core(graph, *core);
    return strong ? largest_group(graph.context(), strong_components(graph))
                  : largest_component(graph);
  }();
  Entries kept = subgraph(network.edges, members);
  if (settings.check) require_sound(check_subgraph(network.edges, members, kept));
  return shared(Network{std::move(kept)});
}

}  // namespace

void bind_graphs(nb::module_& module) {
  nb::class_<Findings>(module, "Findings")
      .def_ro("first", &Findings::first)
      .def_ro("step", &Findings::step)
      .def_ro("report", &Findings::report)
      .def_ro("columns", &Findings::columns)
      .def_ro("route", &Findings::route);
  module.def("bfs", find_levels, Released());
  module.def("sssp", find_distances, Released());
  module.def("paths", find_paths, Released());
  module.def("apsp", find_all_pairs, Released());
  module.def("write_apsp", write_all_pairs);
  module.def("pagerank", find_ranks, Released());
  module.def("components", find_components, Released());
  module.def("strong_components", find_strong_components, Released());
  module.def("communities", find_communities, Released());
  module.def("betweenness", find_betweenness, Released());
  module.def("clustering", find_clustering, Released());
  module.def("cores", find_cores, Released());
  module.def("degrees", find_degrees, Released());
  module.def("color", find_colors, Released());
  module.def("mis", find_independent_set, Released());
  module.def("triangles", find_triangles, Released());
  module.def("forest", find_forest, Released());
  module.def("subgraph", find_subgraph, Released());
}

}  // namespace skerry::python
