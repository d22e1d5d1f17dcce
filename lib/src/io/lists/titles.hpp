#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What the titles of a table's columns say. Letter case, blanks, `_`, `-` and a unit in brackets do
// not matter.
namespace skerry::detail {

using Titles = std::vector<std::string>;

/// Two columns whose titles are opposites.
struct Ends {
  std::size_t source = 0;
  std::size_t target = 1;
  /// As `from` and `to` are, but not `start_date` and `end_date`.
  bool is_certain = false;
  /// As `node1` and `node2` are, which may as well be two vertices.
  bool is_numbered = false;
};

/// The certain pairs if there are any, and otherwise the others.
std::vector<Ends> ends_named_by(const Titles& titles);

bool names_an_end(std::string_view title);
bool names_a_weight(std::string_view title);
/// What pandas and R write above the numbers of the rows.
bool names_an_index(std::string_view title);
bool is_same_title(std::string_view title, std::string_view word);
std::optional<std::size_t> column_titled(const Titles& titles, std::string_view word);

}  // namespace skerry::detail
