#pragma once

#include <functional>

#include "skerry/detail/cpu/relaxed.hpp"
#include "skerry/detail/operators/bound_step.hpp"
#include "skerry/detail/operators/kernels.hpp"

// The CPU's loop of a MapCall, and where its results go.
namespace skerry::detail {

/// Appends to a list that other threads append to as well, a block at a time.
class ListWriter {
 public:
  explicit ListWriter(VertexList* list) : list_(list) {}

  void add_if(bool is_wanted, LocalIndex vertex) {
    block_[used_] = vertex;
    used_ += is_wanted;
    if (used_ == block_.size()) flush();
  }

  void flush() {
    if (used_ == 0) return;
    std::copy_n(block_.begin(), used_, list_->items.data() + add_to(list_->count, used_));
    used_ = 0;
  }

 private:
  VertexList* list_;
  std::size_t used_ = 0;
  std::array<LocalIndex, 1024> block_;
};

struct ToNothing {
  using Result = void;
  explicit ToNothing(const MapCall& /*call*/) {}
  void close(std::size_t /*part*/) {}
};

struct ToList {
  using Result = bool;
  explicit ToList(const MapCall& call) : writer(call.kept) {}
  void take(std::size_t /*item*/, LocalIndex vertex, bool keeps) { writer.add_if(keeps, vertex); }
  void close(std::size_t /*part*/) { writer.flush(); }
  ListWriter writer;
};

template <class T>
struct ToArray {
  using Result = T;
  explicit ToArray(const MapCall& call) : results(as<T>(call.stored->data())) {}
  void take(std::size_t item, LocalIndex /*vertex*/, T result) { results[item] = result; }
  void close(std::size_t /*part*/) {}
  T* results;
};

template <Reduction How, class T>
struct ToTotal {
  using Result = T;
  explicit ToTotal(const MapCall& call) : total(call.total) {}
  void take(std::size_t /*item*/, LocalIndex /*vertex*/, T result) {
    own = reduced<Widened<T>>(How, own, result);
  }
  void close(std::size_t part) { total->parts[part] = to_raw(own); }
  Partials* total;
  Widened<T> own = identity_of<Widened<T>>(How);
};

/// The step's `value` is a Value.
template <class Sink, class Value, class Step>
void map_items(const Step& step, const MapCall& call, const MapTask& task) {
  auto body = step.template bind<true>();
  Sink sink(call);
  const Value* values = call.values != nullptr ? as<Value>(call.values->values.data()) : nullptr;
  const auto visit = [&](auto& run, [[maybe_unused]] std::size_t item, LocalIndex vertex)
      __attribute__((always_inline)) {
    Value value{};
    if constexpr (StepValue<Value>) value = values[item];
    if constexpr (std::is_void_v<typename Sink::Result>) {
      run(vertex, value);
    } else {
      sink.take(item, vertex, static_cast<typename Sink::Result>(run(vertex, value)));
    }
  };
  const auto visit_all = [&](auto vertex_of) __attribute__((always_inline)) {
    const auto end = static_cast<LocalIndex>(task.items.end());
    auto first = static_cast<LocalIndex>(task.items.offset);
    if constexpr (Step::has_totals) {
      for (; first < end; first += step_block)
        body.tally(first, std::min(first + step_block, end),
                   [&](auto& run, LocalIndex item) { visit(run, item, vertex_of(item)); });
    } else {
      for (; first < end; ++first) visit(body, first, vertex_of(first));
    }
  };
  if (call.list == nullptr) {
    visit_all(std::identity());
  } else {
    visit_all([list = call.list->data()](LocalIndex item) { return list[item]; });
  }
  sink.close(task.part);
  if constexpr (Step::has_totals) body.report(task.part);
}

/// A step may read just the start of its row, which would then not be there in time.
template <class Step>
void map_rows(const Step& step, const MapCall& call, const MapTask& task) {
  constexpr LocalIndex ahead = 24;
  auto body = step.template bind<true>();
  for (auto vertex = static_cast<LocalIndex>(task.items.offset); vertex < task.items.end();) {
    const Panel& panel = call.rows->panel_of(vertex);
    const Rows rows = panel.rows();
    const LocalIndex top = panel.first_row;
    const std::size_t end = std::min(task.items.end(), panel.row_range().end());
    for (; vertex < end; ++vertex) {
      if (vertex + ahead < end) prefetch(rows.row(vertex - top + ahead).data());
      body(vertex, rows.row(vertex - top).data(), rows.length(vertex - top));
    }
  }
}

}  // namespace skerry::detail
