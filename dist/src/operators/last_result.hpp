#pragma once

#include <functional>

#include "skerry/detail/require.hpp"
#include "skerry/operators.hpp"

namespace skerry::detail {

/// The result of a prepared algorithm's last run. Runs use the same memory until it is taken, and
/// taking it copies nothing. `keep` and `take` are collective.
template <class T>
class LastResult {
 public:
  explicit LastResult(const Graph& graph) : engine_(graph.engine()) {}

  /// Stores what a step returns for each vertex. Its captures must stay as they are until the next.
  template <class Step>
  void keep(const Step& step) {
    store_ = [step](VectorData& result, GraphEngine& engine) {
      gather_into<T>(result, engine, step);
    };
    store();
  }

  /// Throws an Error before the first `keep`, or after `forget`.
  VertexValues<T> take() {
    require(store_ != nullptr, "there is no result before the first run");
    if (!values_) store();
    return {*std::exchange(values_, std::nullopt), ids_of(*engine_)};
  }

  void forget() { store_ = nullptr; }

 private:
  void store() {
    if (!values_) values_ = make_result(*engine_, type_of<T>);
    store_(*values_, *engine_);
  }

  SharedEngine engine_;
  std::function<void(VectorData&, GraphEngine&)> store_;
  std::optional<VectorData> values_;
};

/// Results are in double precision, which a device may lack. So those of floats go to the CPU.
inline VertexValues<double> in_double(const VertexValues<float>& values) {
  return {values.distribution()->grid(), values.ids(), values.partition, values};
}

inline VertexValues<double> in_double(VertexValues<double>&& values) {
  return std::move(values);
}

}  // namespace skerry::detail
