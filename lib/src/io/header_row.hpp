#pragma once

#include <optional>
#include <string_view>

#include "io/fields.hpp"
#include "skerry/detail/io/layout.hpp"

// Which column of an edge list is which.
namespace skerry::detail {

/// The columns, if `row` has a usual word for the source and one for the target, or else all the
/// words of `wanted`, which is the text of `--columns`.
std::optional<FieldRoles> columns_named_by(const Fields& row, std::string_view wanted);

/// The columns under a header of unusual words. Throws BadLine if it is no safe guess.
FieldRoles columns_guessed_from(const Fields& header);

/// The columns of a `--columns` such as `2,1,4`. Throws BadLine if it has other words.
FieldRoles numbered_columns(std::string_view wanted);

}  // namespace skerry::detail
