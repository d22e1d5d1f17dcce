#pragma once

#include <functional>

#include "layout/device_tuples.hpp"
#include "skerry/detail/block_builder.hpp"
#include "skerry/detail/matrix_data.hpp"

// Everything here is collective.
namespace skerry::detail {

/// Throws an Error unless the entries are sound, and have the shape of the matrix.
void require_fit(const Entries& entries, const MatrixData& matrix);

/// Sends each entry to the rank whose block holds it, and builds this rank's block.
Block<std::byte> assemble_block(const Entries& entries, const MatrixData& matrix,
                                DeviceTuples on_device = {});

[[noreturn]] void refuse_idle_index();

/// Where an entry has come from.
struct Origin {
  std::size_t tuple;
  int rank;
  bool is_mirrored;
};

/// Sends each entry's origin the same way. `hear` gets them in batches, and may throw.
void trace_entries(const Entries& entries, const MatrixData& matrix,
                   const std::function<void(std::span<const BlockEntry<Origin>>)>& hear);

}  // namespace skerry::detail
