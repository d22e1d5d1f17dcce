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
struct EndColumns {
  enum class Evidence {
    faint,    ///< `brca1` and `brca2`, which are more likely two vertices.
    likely,   ///< `start_station` and `end_station`, or `gene1` and `gene2`.
    certain,  ///< `from` and `to`, or `node1` and `node2`.
  };

  std::size_t source = 0;
  std::size_t target = 1;
  Evidence evidence = Evidence::faint;
  bool is_numbered = false;  ///< As `node1` and `node2` are.

  bool is_certain() const { return evidence == Evidence::certain; }
};

/// The certain pairs if there are any, and otherwise the others, but for those of times.
std::vector<EndColumns> ends_named_by(const Titles& titles);

bool names_an_end(std::string_view title);
bool names_a_weight(std::string_view title);
/// What pandas and R write above the numbers of the rows.
bool names_an_index(std::string_view title);
/// A word for the row itself, such as `id` or `link`.
bool names_a_key(std::string_view title);
bool names_a_time(std::string_view title);
/// A word for a weight, a time, or any other quantity.
bool names_a_measure(std::string_view title);
bool ends_with_id(std::string_view title);
bool is_same_title(std::string_view title, std::string_view word);
std::optional<std::size_t> column_titled(const Titles& titles, std::string_view word);

}  // namespace skerry::detail
