#pragma once

#include <list>

#include "array.hpp"
#include "settings.hpp"
#include "skerry/entries.hpp"
#include "skerry/graph.hpp"

namespace skerry::python {

/// The tuples of a graph or a matrix, and the last few layouts that algorithms have made of them.
struct Network {
  Entries edges;
  std::list<std::pair<std::string, Graph>> layouts{};

  bool has_weights() const { return !std::holds_alternative<std::monostate>(edges.values); }
};

using SharedNetwork = std::shared_ptr<Network>;

/// The CSR arrays of a graph on a single rank, which one search borrows. It needs no tuples then.
struct BorrowedRows {
  Context context;
  Input offsets;
  Input targets;
  std::optional<Input> weights;
};

using Searched = std::variant<Network*, const BorrowedRows*>;

/// What an algorithm wants of its graph.
struct Need {
  std::string algorithm;
  Kernel kernel = Kernel::operators;
  bool weights = false;
  bool both_ways = false;
  bool single_precision = false;
  bool whole_rows = false;
  bool cpu = false;
  bool has_schedules = false;
  std::optional<int> iterations{};
  std::vector<OperatorUse> operators{};
};

/// A network as an algorithm needs it. Its tuples have that form for as long as this lives.
class Layout {
 public:
  Layout(Searched source, const Settings& settings, const Need& need);
  Layout(Network& network, const Settings& settings, const Need& need)
      : Layout(&network, settings, need) {}

  /// Borrowed rows have none.
  const Entries& edges() const { return form_.value().edges; }
  const Graph& graph() const { return graph_; }

 private:
  struct Form {
    Form(Entries& entries, const Need& need);
    Form(const Form&) = delete;
    Form& operator=(const Form&) = delete;
    ~Form();

    Entries& edges;
    Symmetry symmetry;
    std::optional<Values> set_aside;
  };

  Graph lay_out(Searched source, const Settings& settings, const Need& need);

  std::optional<Form> form_;
  Graph graph_;
};

}  // namespace skerry::python
