#pragma once

#include <deque>
#include <vector>

#include "hybrid/shared_memory.hpp"
#include "skerry/detail/operators/row_calls.hpp"

namespace skerry::detail::hybrid {

/// The arrays that an operator's call needs, which go to the side that runs it.
class Loans {
 public:
  /// These take no note of a null array.
  template <class T>
  void add(const Array<T>* array, Access access) {
    if (array != nullptr) loans_.push_back({&memory_of(*array), access});
  }
  void add(const VertexData* data, Access access) {
    if (data != nullptr) add(&data->values, access);
  }
  void add(const VertexList* list, Access access) {
    if (list != nullptr) add(&list->items, access);
  }
  void add(const RowData& rows, Access access) {
    for (const VertexData* data : {rows.starts, rows.lengths, rows.neighbors, rows.weights})
      add(data, access);
  }
  void add(const StepCode& step) {
    for (const Capture& capture : step.captures)
      add(capture.array, step.writes(capture) ? Access::update : Access::read);
  }

  /// Of those whose values matter.
  double bytes() const {
    std::size_t sum = 0;
    for (const auto& [memory, access] : loans_)
      sum += access == Access::write ? 0 : memory->whole().count;
    return static_cast<double>(sum);
  }

  /// What is only read stays valid where it has been. Without a side, both get to read.
  template <class Work>
  void lend(std::optional<Side> side, Work&& work) const {
    for (const auto& [memory, access] : loans_) {
      if (access != Access::read)
        memory->give(side.value(), access == Access::write ? Extent{} : memory->whole());
    }
    std::deque<Frozen> frozen;
    for (const auto& [memory, access] : loans_) {
      if (access == Access::read && (!side || (side == Side::cpu) != memory->is_on_cpu()))
        frozen.emplace_back(*memory);
    }
    work();
  }

 private:
  struct Loan {
    SharedMemory* memory;
    Access access;
  };

  std::vector<Loan> loans_;
};

}  // namespace skerry::detail::hybrid
