#include <fmt/format.h>

#include "files/binary.hpp"
#include "files/edge_list_output.hpp"
#include "files/matrix_market_output.hpp"
#include "layout/sound_entries.hpp"
#include "skerry/io.hpp"

namespace skerry {

std::optional<std::string> loss_in_writing(const Entries& entries, const Output& output) {
  const OutputFormat format = output.format;
  const std::string& path = output.name;
  if (format == OutputFormat::binary || entries.rows == 0) return std::nullopt;
  if (format == OutputFormat::matrix_market) {
    if (entries.ids.piece() == nullptr && entries.ids.first() == 1) return std::nullopt;
    return fmt::format(
        "{} numbers the vertices from 1, in the order of their ids; a .tsv or a .csv "
        "keeps the ids",
        path);
  }
  if (detail::can_list_isolated(entries)) return std::nullopt;
  return fmt::format("{} does not record that the matrix is {} x {}; a .mtx or a .skb does", path,
                     entries.rows, entries.columns);
}

std::optional<std::string> loss_in_writing(const Entries& entries, const std::string& path) {
  return loss_in_writing(entries, output_named(entries.context, path, OutputKind::entries));
}

void write_entries(const Entries& entries, const std::string& path, WriteOptions options) {
  const Output output = output_named(entries.context, path, OutputKind::entries);
  detail::require_sound(entries);
  switch (output.format) {
    case OutputFormat::matrix_market:
      return detail::write_coordinates(entries, output);
    case OutputFormat::binary:
      return detail::write_binary(entries, output);
    default:
      return detail::write_edge_list(entries, output, options);
  }
}

}  // namespace skerry
