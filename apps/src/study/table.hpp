#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

// The format of study.csv, which docs/study.md describes.
namespace skerry::app::study {

/// One row's cells, by column.
using Record = std::map<std::string, std::string>;

/// The note of a hybrid's run that counts as the CPU's.
inline constexpr const char* stayed_on_cpu = "stayed on the CPU";

/// Empty if the record has none.
std::string cell_of(const Record& record, const std::string& column);

/// Empty unless the number is finite.
std::string to_cell(double number);

struct Table {
  /// This release's, and then any that a user has added.
  std::vector<std::string> columns;
  std::vector<Record> records{};

  /// Also reads what a spreadsheet has saved, and drops a last row that was cut off. Throws an
  /// Error that begins with `path` if the text is no study.
  static Table parse(std::string_view text, const std::string& path);

  std::string line_of(const Record& record) const;
  std::string text() const;
};

}  // namespace skerry::app::study
