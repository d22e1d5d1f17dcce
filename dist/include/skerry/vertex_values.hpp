#pragma once

#include <concepts>
#include <cstddef>
#include <vector>

#include "skerry/buffer.hpp"
#include "skerry/context.hpp"
#include "skerry/partition.hpp"

namespace skerry {

/// A value for each vertex, of which this rank has its piece, by position.
template <class T>
struct VertexValues {
  Partition partition;
  Buffer<T> piece;
};

template <class T>
struct VertexValue {
  Index vertex;
  T value;
};

template <class T>
concept Rankable = std::same_as<T, double> || std::same_as<T, Index>;

/// Collective. The `count` highest values above 0 on every rank, falling, with ties by index.
template <Rankable T>
std::vector<VertexValue<T>> top(const Context& context, const VertexValues<T>& values,
                                std::size_t count);

}  // namespace skerry
