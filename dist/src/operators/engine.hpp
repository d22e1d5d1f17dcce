#pragma once

#include <map>
#include <set>

#include "communication/leader_first.hpp"
#include "operators/ghost_exchange.hpp"
#include "operators/rounds.hpp"
#include "skerry/detail/operator_calls.hpp"

namespace skerry::detail {

/// Some vertices and values on their way between owners and ghosts.
struct SparseRoute {
  GhostExchange exchange;
  VertexList vertices;
  std::vector<VertexData> values{};
};

/// What the operators keep for a graph, and share between its algorithms. Most is made at first
/// need, so every call that returns a reference is collective, but for the plain accessors.
class GraphEngine : public std::enable_shared_from_this<GraphEngine> {
 public:
  /// As for a LocalGraph.
  GraphEngine(std::shared_ptr<const MatrixData> matrix, bool by_sources, IdTable ids);
  /// For Lanes. It has the edges of the `graph`.
  GraphEngine(SharedEngine graph, LocalIndex lane_bits);

  LocalIndex lane_bits() const { return lane_bits_; }
  bool has_indices() const { return without_lanes_ == nullptr; }
  const LocalGraph& local() const { return local_; }
  const Grid& grid() const { return local_.grid(); }
  const LocalVertices& vertices() const { return local_.vertices(); }
  const IdTable& ids() const { return ids_; }
  OperatorKernels& kernels() const { return *kernels_; }
  Rounds& rounds() { return rounds_; }

  /// Whether the matrix has had new values since.
  bool is_outdated() const { return version_ != local_.matrix().version; }

  /// By their sources or by their targets. They may have `weights` that were not asked for.
  const Adjacency& edges(bool by_source, std::optional<Type> weights);

  GhostedArray& indices();
  /// Of the own vertices, by position.
  const Array<LocalIndex>& places();
  /// The same for a step.
  GhostedArray& place_array();
  /// The own vertices of which other ranks have ghosts on a side.
  const Array<LocalIndex>& ghosted_places(BlockSide side);

  /// Room for a value of each of those, or without a side of each local vertex.
  VertexData& scratch(std::optional<BlockSide> side, StepType type);

  /// To the owners if it `folds`, and else to the ghosts.
  SparseRoute& route(BlockSide side, bool folds, const std::vector<StepType>& types);

  /// An empty list with room for all local vertices, which may be one that was given back.
  std::unique_ptr<VertexList> borrow_list();
  void give_back(std::unique_ptr<VertexList> list);

  /// Runs a call. Before the first of its kind on some `edges`, the ranks compile its kernels.
  template <class Call, class Loop>
  void run(const char* name, const Call& call, Loop loop, const Adjacency* edges = nullptr) {
    if (grid().plan().device.kind != DeviceKind::cpu &&
        (edges != nullptr ? edges->prepared : prepared_).insert(call.key()).second) {
      grid().context().prepare(
          [&] { compile_leader_first(grid(), [&] { kernels_->prepare(call, loop); }); });
    }
    rounds_.compute(name, [&] { kernels_->run(call, loop); });
  }

  /// Reduces the parts of some totals over all ranks. Throws if anything has failed.
  void agree(const std::vector<Partials*>& totals);

 private:
  // Returns what `slot` holds, which `make` gives it on first use.
  template <class T, class Make>
  T& kept(std::unique_ptr<T>& slot, Make make);
  template <class T>
  Array<T> uploaded(std::span<const T> items) const;
  template <class T>
  GhostedArray constant(const Buffer<T>& values);

  SharedEngine without_lanes_;
  LocalIndex lane_bits_ = 0;
  LocalGraph local_;
  IdTable ids_;
  std::uint64_t version_ = local_.matrix().version;
  Rounds rounds_{grid()};
  std::unique_ptr<OperatorKernels> kernels_;
  std::set<std::string> prepared_;
  std::map<std::pair<bool, std::optional<Type>>, Adjacency> edges_;
  std::unique_ptr<GhostedArray> indices_;
  std::unique_ptr<GhostedArray> place_array_;
  std::unique_ptr<Array<LocalIndex>> places_;
  std::map<BlockSide, std::unique_ptr<Array<LocalIndex>>> ghosted_places_;
  std::map<std::pair<std::optional<BlockSide>, StepType>, std::unique_ptr<VertexData>> scratch_;
  std::map<std::tuple<BlockSide, bool, std::vector<StepType>>, std::unique_ptr<SparseRoute>>
      routes_;
  std::vector<std::unique_ptr<VertexList>> spare_lists_;
};

/// The array that a step has captured.
inline GhostedArray& array_of(const Capture& capture) {
  return static_cast<GhostedArray&>(*capture.array);
}

/// Throws an Error unless an operand belongs to the graph of this engine.
void require_same(const GraphEngine& engine, const GraphEngine& other);
void require_same(const GraphEngine& engine, const StepCode& step);
/// Throws an Error if it is that of some Lanes.
void require_plain(const GraphEngine& engine);

inline BlockSide source_side(const EdgeView& edges) {
  return edges.is_reversed ? BlockSide::rows : BlockSide::columns;
}

inline BlockSide target_side(const EdgeView& edges) {
  return edges.is_reversed ? BlockSide::columns : BlockSide::rows;
}

}  // namespace skerry::detail
