#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "skerry/detail/io/layout.hpp"

// Numbers in all the spellings that files have. What is no number is a BadLine that names `what`.
namespace skerry::detail {

/// A whole number in [-2^63, 2^64).
struct Whole {
  std::uint64_t bits = 0;  ///< In two's complement.
  bool negative = false;

  std::int64_t as_signed() const { return static_cast<std::int64_t>(bits); }
  bool needs_unsigned() const { return !negative && as_signed() < 0; }
};

/// Also takes `12.0` and `1e+05`, but nothing that may have lost digits, such as `1.2E+11`.
std::optional<Whole> whole_number(std::string_view text);

/// As a postcode may have.
bool has_leading_zero(std::string_view text);

std::int64_t read_integer(std::string_view text, std::string_view what, std::int64_t least,
                          std::int64_t most);

/// One of 1..size, returned as counted from 0.
Index read_index(std::string_view text, std::string_view what, Index size);

double read_real(std::string_view text, std::string_view what, Decimal decimal);

/// Whether `text` is a number with either decimal mark.
bool is_real(std::string_view text);

/// Whether `mark` may be grouping thousands, as in `1,234` but not in `0,234` or `1,23`.
bool may_group_thousands(std::string_view text, char mark);

}  // namespace skerry::detail
