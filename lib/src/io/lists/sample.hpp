#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <vector>

#include "io/fields.hpp"
#include "io/head.hpp"

namespace skerry::detail {

/// What most cells of a column hold. An amount is a number with a unit or a currency, and `NA`
/// and its like are empty.
enum class CellKind { empty, whole, real, amount, date, word };

CellKind kind_of(std::string_view cell);

inline bool is_numeric(CellKind kind) {
  return kind == CellKind::whole || kind == CellKind::real || kind == CellKind::amount;
}

struct SampledRow {
  std::size_t line;
  Fields cells;
  std::string_view attributes;

  std::string_view operator[](std::size_t column) const { return cells[column]; }
};

/// The lines of a head that may be rows of a table, from the line `first` on.
class Sample {
 public:
  Sample(const TextHead& head, std::size_t first, char separator);

  const std::vector<SampledRow>& rows() const { return rows_; }
  bool empty() const { return rows_.empty(); }
  char separator() const { return separator_; }
  /// Takes out the first row.
  SampledRow pop();
  /// Without the rows that may be a title.
  Sample lower_part() const;

  template <class Test>
  std::size_t count(Test&& test) const {
    return static_cast<std::size_t>(std::ranges::count_if(rows_, test));
  }
  template <class Test>
  bool mostly(Test&& test) const {
    return 2 * count(test) > rows_.size();
  }

  /// The most common number of fields, or of those the greatest, less empty columns at the end.
  std::size_t width() const;
  CellKind kind(std::size_t column) const;
  /// Whether a row that is not the same as `row` has one of its two ends for an end.
  bool has_vertex_of(const SampledRow& row, std::size_t source, std::size_t target) const;
  /// The number of values that are found in both columns.
  std::size_t shared(std::size_t first, std::size_t second) const;
  /// The greatest whole number in a column.
  std::uint64_t largest(std::size_t column) const;
  /// Whether the column goes up by one in each row.
  bool counts_rows(std::size_t column) const;

 private:
  char separator_;
  std::vector<SampledRow> rows_;
};

/// The rows from the line `first` on, under the separator that suits them. Throws if two do.
Sample sample_from(const TextHead& head, std::size_t first);

/// Whether it is a rule of dashes, a fence of Markdown, or the count that psql prints below a
/// table.
bool is_decoration(std::string_view line);

/// Whether a line that starts like a comment has fields, of which the first is more than the mark.
bool may_be_row(const Fields& cells);

/// Whether a quote opens just after a separator, and does not close in this line.
bool leaves_field_open(std::string_view line, char separator);

}  // namespace skerry::detail
