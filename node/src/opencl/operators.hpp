#pragma once

#include <map>

#include "opencl/resident_graph.hpp"
#include "opencl/step_program.hpp"
#include "skerry/detail/operators/kernels.hpp"

// The kernels of each kind of call. `prepare` compiles and uploads what `run` would.
namespace skerry::detail::opencl {

/// The lengths of some lists that kernels append to. They count on from launch to launch, which
/// spares one to reset them.
class ListLengths {
 public:
  explicit ListLengths(OpenClDevice& device) : device_(device) {
    std::ranges::fill(lengths_.write({0, lengths_.size()}), 0);
  }

  const Array<cl_uint>& array() const { return lengths_; }

  /// What the length of a list stood at while it was empty.
  cl_uint start_of(std::size_t which, const VertexList& list) const {
    return known_.at(which) - to_uint(list.count);
  }

  /// Waits for the kernels, and counts what they have appended.
  void update(std::initializer_list<VertexList*> lists) {
    const auto lengths = lengths_.read({0, lists.size()});
    for (std::size_t i = 0; i < lists.size() && !device_.failed(); ++i)
      lists.begin()[i]->count += lengths[i] - std::exchange(known_.at(i), lengths[i]);
  }

 private:
  OpenClDevice& device_;
  std::array<cl_uint, 2> known_{};
  Array<cl_uint> lengths_{device_, known_.size()};
};

class MapKernels {
 public:
  explicit MapKernels(OpenClDevice& device) : device_(device) {}

  Kernel& prepare(const MapCall& call);
  void run(const MapCall& call);

 private:
  /// Of a launch that has so many totals.
  std::size_t most_groups(std::size_t totals) const;
  void read_totals(const std::vector<Partials*>& totals, std::size_t groups) const;

  OpenClDevice& device_;
  std::map<std::string, Kernel> kernels_;
  ListLengths kept_{device_};
  std::optional<Array<RawValue>> parts_;
};

class OfferKernels {
 public:
  struct Kernels {
    AdvanceKernels edges;
    std::optional<Kernel> accept{};  // These are only for offers.
    std::optional<Kernel> mark_members{};
    std::optional<Kernel> count_edges{};
    std::optional<Kernel> pull_first{};
  };

  OfferKernels(OpenClDevice& device, const LocalVertices& vertices)
      : device_(device), vertices_(vertices) {}

  Kernels& prepare(const AdvanceCall& call);
  void run(const AdvanceCall& call);
  void accept(const AdvanceCall& call, const Arrivals& arrivals);

 private:
  cl::Program build(const AdvanceCall& call) const;
  auto target_of(const AdvanceCall& call) const;
  bool should_pull(const AdvanceCall& call, Kernels& kernels);

  OpenClDevice& device_;
  const LocalVertices& vertices_;
  std::map<std::string, Kernels> kernels_;
  ListLengths changed_{device_};
  Array<cl_ulong> edges_{device_, 1};
  Resident stamps_;
  Resident members_;
  cl_uint round_ = 0;  // The stamps are cleared before round 1.
};

class ReduceKernels {
 public:
  struct Kernels {
    Kernel rows;
    Kernel join;
  };

  explicit ReduceKernels(OpenClDevice& device) : device_(device) {}

  Kernels& prepare(const ReduceCall& call);
  void run(const ReduceCall& call);

 private:
  OpenClDevice& device_;
  std::map<std::string, Kernels> kernels_;
};

}  // namespace skerry::detail::opencl
