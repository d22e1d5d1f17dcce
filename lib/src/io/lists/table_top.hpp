#pragma once

#include <optional>
#include <string>

#include "io/lists/sample.hpp"
#include "io/lists/titles.hpp"

// How a table is laid out. docs/formats.md has the same rules. Each function throws an Error that
// names the line and an option where there is more than one sensible reading.
namespace skerry::detail {

/// The words of `--columns`, or none.
class WantedColumns {
 public:
  explicit WantedColumns(std::string_view option);

  bool empty() const { return words_.empty(); }
  std::size_t size() const { return words_.size(); }
  const std::string& operator[](std::size_t i) const { return words_[i]; }
  bool names_the_ends() const;
  /// The column that word `i` is the number or the title of.
  std::optional<std::size_t> find(std::size_t i, const Titles& titles) const;

 private:
  Titles words_;
};

/// Where the rows start, and what stands above them.
struct TableTop {
  Sample rows;
  std::optional<std::size_t> header{};  ///< Its line.
  Titles titles{};
  std::optional<Doubt> doubt{};
  std::optional<Claim> claim{};

  /// The line to blame for the columns.
  std::size_t line() const { return header ? *header : rows.empty() ? 0 : rows.rows()[0].line; }
};

/// `first` is the layout of the first part, if this is a later one.
TableTop find_top(const TextHead& head, const WantedColumns& wanted, const ReadOptions& options,
                  const Layout* first);

void refuse_dense_matrix(const TextHead& head, const TableTop& top);
EndColumns find_ends(const TextHead& head, const TableTop& top, const WantedColumns& wanted);
/// Fills in the weight of a table whose ends are known.
void find_weight(const TextHead& head, const TableTop& top, const WantedColumns& wanted,
                 bool insists, Table& table);

}  // namespace skerry::detail
