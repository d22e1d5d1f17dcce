#pragma once

#include "algebra/solve/own_rows.hpp"

namespace skerry::detail {

/// Collective. Solves with some `rows` of a matrix. Their `values`, by source, count until the
/// matrix gets new ones.
std::unique_ptr<SolveEngine> prepare_solve(std::shared_ptr<const MatrixData> matrix,
                                           const SemiringCode& code, const SolveOptions& options,
                                           OwnRows rows, const std::byte* values);

[[noreturn]] void refuse_pivot(Index row, const std::optional<IdTable>& ids, bool is_missing);

}  // namespace skerry::detail
