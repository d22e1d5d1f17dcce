#pragma once

#include <memory>
#include <optional>

#include "skerry/detail/adjacency.hpp"
#include "skerry/detail/bitmap.hpp"
#include "skerry/detail/operators/row_calls.hpp"
#include "skerry/function_ref.hpp"

// One rank's side of the operators. A *call* says what is to be done. A device compiles its steps'
// text, and the CPU cuts it into *tasks* for a loop that the caller's compiler has made.
namespace skerry::detail {

class RelaxKernels;
struct RelaxSetup;

/// A step for each of some items. Item i is about the vertex `list[i]`, or i without a list.
struct MapCall {
  StepCode step{};
  const Array<LocalIndex>* list = nullptr;
  Extent items{};
  const VertexData* values = nullptr;  ///< By item; the step's `value`.
  const Adjacency* rows = nullptr;     ///< For the step of a row.

  // Where the step's results go, if anywhere.
  VertexList* kept = nullptr;
  Array<std::byte>* stored = nullptr;  ///< By item. Nothing else in it stays.
  Partials* total = nullptr;

  std::string key() const;
  /// The step's, and then that of the results.
  std::vector<Partials*> totals() const;
};

struct MapTask {
  Extent items;
  std::size_t part;  ///< Of the totals.
};

using MapLoop = FunctionRef<void(const MapCall&, const MapTask&)>;

/// The edges from a frontier offer their `term` to the own vertices that meet the `condition`, and
/// to all ghosts. Without an array to go `into`, the term just visits the edges into all vertices
/// that meet it.
struct AdvanceCall {
  StepCode term{};
  std::optional<StepCode> condition{};
  StepType weight = StepType::none;
  VertexData* into = nullptr;
  Reduction how = Reduction::sum;
  RawValue blank = 0;  ///< The offer that changes nothing.

  /// The low bits of a local vertex that are its lane. The rest is its row of the edges.
  LocalIndex lane_bits = 0;
  LocalIndex rows = 0;                   ///< No edge leads to a local vertex from here on.
  const VertexList* frontier = nullptr;  ///< Null for all local vertices, which only pull.
  const Adjacency* outgoing = nullptr;
  const Adjacency* incoming = nullptr;
  VertexList* changed = nullptr;
  VertexList* changed_ghosts = nullptr;

  std::string key() const;

  /// Whether a frontier with so many vertices and edges is better served by all others looking for
  /// it (Beamer, Asanović and Patterson, 2012). A pull needs no atomics, skips the rows that fail
  /// the condition, and may end a row at its first offer.
  bool should_pull(double vertices_and_edges) const {
    const double saving = how == Reduction::first ? 20 : condition ? 4 : 2;
    return saving * vertices_and_edges >
           static_cast<double>((incoming->edges() + incoming->vertices()) << lane_bits);
  }
};

/// Offers that ghosts on other ranks have collected for own vertices, which may repeat.
struct Arrivals {
  const VertexList& vertices;
  const VertexData& values;
};

struct AdvanceTask {
  enum class Kind { push, pull, accept };

  Kind kind;
  Extent items;  ///< Of the frontier, of the local vertices, or of the arrivals.
  LocalIndex own;
  bool is_shared;                 ///< Whether other tasks run at the same time.
  Word* changed;                  ///< Who is in a list of the changed.
  const Word* members = nullptr;  ///< Of the frontier, for a pull.
  int slice = 0;                  ///< The share of each row that a push takes.
  int slices = 1;
  const Arrivals* arrivals = nullptr;
};

using AdvanceLoop = FunctionRef<void(const AdvanceCall&, const AdvanceTask&)>;

/// Reduces the `term` over the edges of each of some rows.
struct ReduceCall {
  StepCode term{};
  StepType weight = StepType::none;
  Reduction how = Reduction::sum;

  const Adjacency* incoming = nullptr;
  Extent rows{};
  VertexData* sums = nullptr;
  const LocalIndex* vertices = nullptr;  ///< Of the rows, unless those are numbered alike.

  // The rest is for the CPU alone.
  bool on_cpu = false;
  /// These take each row's result in place of `sums`: at once, and a few rows later.
  std::optional<StepCode> early{};
  const StepCode* finish = nullptr;
  bool adds_sums = false;  ///< To those results.
  /// A task rests if its part of this total was below so much for each row.
  const Partials* change = nullptr;
  double resting_change = 0;
  Partials* rested = nullptr;  ///< Counts the rows.
  /// Waits for the ghosts of the sources. The rows that need none of them go before it.
  std::optional<FunctionRef<void()>> await_ghosts{};

  std::string key() const;
  std::vector<Partials*> totals() const;
};

struct ReduceTask {
  static constexpr LocalIndex window = 256;

  Rows rows;
  const std::byte* weights;
  LocalIndex first;
  std::size_t part;
  /// For each window of the rows, the order in which to take them. Null for their own.
  const std::uint8_t* order;

  const std::uint8_t* order_from(LocalIndex row) const {
    static constexpr auto own_order = [] {
      std::array<std::uint8_t, window> all{};
      for (std::size_t i = 0; i < window; ++i) all[i] = static_cast<std::uint8_t>(i);
      return all;
    }();
    return order != nullptr ? order + (row - first) : own_order.data();
  }
};

using ReduceLoop = FunctionRef<void(const ReduceCall&, const ReduceTask&)>;

/// For one graph. Lists get their counts and totals their parts before a call returns.
class OperatorKernels {
 public:
  virtual ~OperatorKernels() = default;

  /// These compile and upload what the first such call otherwise would.
  virtual void prepare(const MapCall& /*call*/, MapLoop /*loop*/) {}
  virtual void prepare(const AdvanceCall& /*call*/, AdvanceLoop /*loop*/) {}
  virtual void prepare(const ReduceCall& /*call*/, ReduceLoop /*loop*/) {}
  virtual void prepare(const KeyCall& /*call*/, KeyLoop /*loop*/) {}
  virtual void prepare(const TriangleCall& /*call*/, NoLoop /*loop*/) {}

  virtual void run(const MapCall& call, MapLoop loop) = 0;
  virtual void run(const AdvanceCall& call, AdvanceLoop loop) = 0;
  virtual void run(const ReduceCall& call, ReduceLoop loop) = 0;
  virtual void run(const KeyCall& call, KeyLoop loop) = 0;
  virtual void run(const TriangleCall& call, NoLoop loop) = 0;

  /// Goes on with the call that has just run.
  virtual void accept(const AdvanceCall& call, AdvanceLoop loop, const Arrivals& arrivals) = 0;

  virtual std::unique_ptr<RelaxKernels> relax_kernels(const RelaxSetup& setup) = 0;
};

}  // namespace skerry::detail
