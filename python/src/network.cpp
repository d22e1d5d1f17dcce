// Tuples from arrays and files and back, and their layouts.

#include "network.hpp"

#include <fmt/format.h>

#include <numeric>

#include "skerry/arrays.hpp"
#include "skerry/io.hpp"
#include "skerry/summary.hpp"

namespace skerry::python {
namespace {

constexpr std::size_t layouts_kept = 3;

// `size` counts this rank's vertices and edges.
autotune::PlanOptions options_for(const Context& context, Index size, const Settings& settings,
                                  const Need& need) {
  // Waking a thread would take longer than the work, and far longer on a busy machine.
  const bool is_tiny = context.world().size() == 1 && size < 2000;
  autotune::PlanOptions options =
      settings.requested(context, need.has_schedules ? std::optional(need.kernel) : std::nullopt);
  options.workload.value_bytes = need.single_precision ? sizeof(float) : sizeof(double);
  options.workload.iterations = need.iterations;
  options.workload.operators = need.operators;
  if (need.kernel == Kernel::operators) options.variant.reset();
  if (!options.threads && is_tiny) options.threads = 1;
  if (need.cpu && !options.device) options.device.emplace();
  if (need.whole_rows && !options.grid) options.grid = {context.world().size(), 1};
  return options;
}

// The ranks' indices may be of different widths, for which the library communicates alike.
template <class Make>
auto by_width(const Input& first, const Input& second, Make make) {
  if (holds<Index>(first)) return make(items_of<const Index>(first), items_of<const Index>(second));
  return make(items_of<const std::int32_t>(first), items_of<const std::int32_t>(second));
}

Graph graph_for(Network& network, const Settings& settings, const Need& need) {
  const std::string key =
      fmt::format("{} {} {} {} {} {}", need.algorithm, need.weights, need.both_ways,
                  need.single_precision, need.iterations.has_value(), settings.key());
  for (const auto& [known, graph] : network.layouts) {
    if (known == key) return graph;
  }
  if (network.layouts.size() == layouts_kept) network.layouts.pop_back();
  const Entries& edges = network.edges;
  const Trace::Span span(edges.context.trace(), "build");
  const Plan plan = autotune::plan(
      edges, need.kernel,
      options_for(edges.context, edges.rows + std::ssize(edges.tuples), settings, need));
  return network.layouts.emplace_front(key, Graph(edges, plan)).second;
}

Graph graph_for(const BorrowedRows& rows, const Settings& settings, const Need& need) {
  const Context& context = rows.context;
  const Trace::Span span(context.trace(), "build");
  return by_width(rows.offsets, rows.targets,
                  [&]<class I>(std::span<const I> offsets, std::span<const I> targets) {
                    CsrView<I> csr{offsets, targets};
                    if (rows.weights) csr.values = items_of<const double>(*rows.weights);
                    const autotune::PlanOptions options =
                        options_for(context, csr.rows() + std::ssize(targets), settings, need);
                    const autotune::Features features =
                        autotune::features_of(context, csr, need.kernel, options.workload.runs);
                    return Graph(context, csr,
                                 autotune::plan(context, features, need.kernel, options));
                  });
}

template <class T>
Values copy_of(const Context& context, const Input& given) {
  const std::span<const T> from = items_of<const T>(given);
  Buffer<T> copy(from.size());
#pragma omp parallel for simd num_threads(context.threads()) if (parallel \
                                                                 : from.size() > worth_threads)
  for (std::size_t i = 0; i < from.size(); ++i) copy[i] = from[i];
  return copy;
}

SharedNetwork with_values(Entries edges, const std::optional<Input>& values, bool undirected) {
  const Context& context = edges.context;
  if (undirected) edges.symmetry = Symmetry::symmetric;
  context.world().together([&] {
    if (!values) return;
    require(values->size() == edges.tuples.size(),
            fmt::format("there are {} values for {} entries", values->size(), edges.tuples.size()));
    edges.values = holds<double>(*values)  ? copy_of<double>(context, *values)
                   : holds<Index>(*values) ? copy_of<Index>(context, *values)
                                           : copy_of<std::complex<double>>(context, *values);
  });
  return shared(Network{std::move(edges)});
}

SharedNetwork of_triples(const Context& context, Index rows, Index columns, const Input& sources,
                         const Input& targets, const std::optional<Input>& values,
                         bool undirected) {
  const auto make = [&]<class I>(std::span<const I> from, std::span<const I> to) {
    return from_triples<I>(context, rows, columns, {from, to});
  };
  return with_values(by_width(sources, targets, make), values, undirected);
}

SharedNetwork of_rows(const Context& context, Index columns, const Input& offsets,
                      const Input& targets, const std::optional<Input>& values, bool undirected) {
  const auto make = [&]<class I>(std::span<const I> starts, std::span<const I> to) {
    return from_csr<I>(context, columns, {starts, to});
  };
  return with_values(by_width(offsets, targets, make), values, undirected);
}

SharedNetwork read_network(const Context& context, const nb::bytes& path, const std::string& format,
                           bool undirected, bool unweighted, const std::string& ids,
                           const std::string& columns, const std::string& decimal) {
  const std::string input = text_of(path);
  const Turn turn;
  return shared(Network{
      read_entries(context, input, {format, undirected, !unweighted, ids, columns, decimal})});
}

void write_network(const Network& network, const nb::bytes& path) {
  const std::string output = text_of(path);
  const Turn turn;
  write_entries(network.edges, output);
  if (const auto loss = loss_in_writing(network.edges, output)) network.edges.context.warn(*loss);
}

// An even share of the ids or names. Python keeps them from then on, and the library has indices.
std::variant<Array, std::vector<std::string>> take_ids(Network& network) {
  const Context& context = network.edges.context;
  const IdTable ids =
      std::exchange(network.edges.ids, IdTable::numbered(context, network.edges.rows, 0));
  const int rank = context.world().rank();
  const Partition shares = Partition::even(ids.size(), context.world().size());
  context.require_memory(24.0 * static_cast<double>(shares.piece_size(rank)), "listing the ids");
  std::vector<Index> own(shares.piece_size(rank));
  std::iota(own.begin(), own.end(), shares.index(rank, 0));
  if (ids.has_names()) return ids.labels_of(own);
  std::ranges::copy(ids.ids_of(shares), own.begin());
  const bool is_signed = ids.size() == 0 || ids.label_of(Index{0}).starts_with('-') ||
                         !context.world().any(!own.empty() && own.back() < 0);
  Array numbers = Array::of(std::move(own));
  if (!is_signed) numbers.type = nb::dtype<std::uint64_t>();
  return numbers;
}

// Copies of this rank's sources, targets and values.
std::vector<Array> arrays_of(const Network& network) {
  const Entries& edges = network.edges;
  return edges.context.world().together([&] {
    Buffer<Index> sources(edges.tuples.size());
    Buffer<Index> targets(edges.tuples.size());
    std::ranges::transform(edges.tuples, sources.begin(), &Tuple::row);
    std::ranges::transform(edges.tuples, targets.begin(), &Tuple::column);
    std::vector arrays{Array::of(std::move(sources)), Array::of(std::move(targets))};
    std::visit(
        [&]<class Kind>(const Kind& values) {
          if constexpr (!std::same_as<Kind, std::monostate>)
            arrays.push_back(Array::of(Kind(std::span(values.begin(), values.end()))));
        },
        edges.values);
    return arrays;
  });
}

Report describe(const Network& network) {
  constexpr std::array kinds{"pattern", "real", "integer", "complex"};
  constexpr std::array symmetries{"general", "symmetric", "skew-symmetric", "hermitian"};
  const Entries& edges = network.edges;
  return {{"rows", edges.rows},
          {"columns", edges.columns},
          {"tuples", edges.context.world().sum(static_cast<Index>(edges.tuples.size()))},
          {"values", std::string(kinds.at(edges.values.index()))},
          {"symmetry", std::string(symmetries.at(static_cast<std::size_t>(edges.symmetry)))}};
}

Report measure_rows(const Network& network) {
  const Summary summary = summarize(network.edges);
  return {{"entries", summary.entries},
          {"empty_rows", summary.empty_rows},
          {"longest_row", summary.longest_row},
          {"row_length_variation", summary.row_length_variation}};
}

}  // namespace

Layout::Form::Form(Entries& entries, const Need& need) : edges(entries), symmetry(edges.symmetry) {
  if (!need.weights) set_aside = std::exchange(edges.values, {});
  if (symmetry == Symmetry::general ? need.both_ways : !need.weights)
    edges.symmetry = Symmetry::symmetric;
}

Layout::Form::~Form() {
  edges.symmetry = symmetry;
  if (set_aside) edges.values = std::move(*set_aside);
}

Layout::Layout(Searched source, const Settings& settings, const Need& need)
    : graph_(lay_out(source, settings, need)) {}

Graph Layout::lay_out(Searched source, const Settings& settings, const Need& need) {
  if (const auto* rows = std::get_if<const BorrowedRows*>(&source))
    return graph_for(**rows, settings, need);
  Network& network = *std::get<Network*>(source);
  form_.emplace(network.edges, need);
  return graph_for(network, settings, need);
}

void bind_networks(nb::module_& module) {
  nb::class_<Network>(module, "Network")
      .def("write", write_network)
      .def("take_ids", take_ids, Released())
      .def("arrays", arrays_of, Released())
      .def("describe", describe, Released())
      .def("measure_rows", measure_rows, Released());
  nb::class_<BorrowedRows>(module, "BorrowedRows")
      .def(nb::init<Context, Input, Input, std::optional<Input>>());
  module.def("from_triples", of_triples, Released());
  module.def("from_csr", of_rows, Released());
  module.def("read", read_network);
}

}  // namespace skerry::python
