#include <fmt/format.h>

#include <algorithm>
#include <complex>

#include "ids/labels.hpp"
#include "io/binary.hpp"
#include "io/matrix_market_output.hpp"
#include "skerry/csv.hpp"
#include "skerry/detail/degrees.hpp"
#include "skerry/io.hpp"
#include "skerry/semiring.hpp"
#include "sound_entries.hpp"

namespace skerry {
namespace {

using detail::append_value;

// Only in a `.csv` do quotes tell a name from a number, and is a mark of text undone.
void append_name(std::string_view name, char separator, std::string& text) {
  if (separator == ',') return append_quoted(marked_as_text(name), text);
  // A line that is spelt like the header would be skipped.
  if (name.find_first_of(" \",;|#%") != name.npos || name == "source")
    return append_quoted(name, text);
  text += name;
}

// Whether a reader might take the names for numbers.
bool has_numeric_names(const IdTable& ids) {
  if (!ids.has_names()) return false;
  const detail::NameList& names = ids.piece()->names;
  bool found = false;
  for (std::size_t i = 0; i < names.size() && !found; ++i) {
    found = names[i].find_first_not_of("+-.:0123456789eEdD") == std::string_view::npos;
  }
  return ids.context().world().any(found);
}

// All that a reader needs to get the same graph back.
std::string edge_list_head(const Entries& entries, char separator) {
  const bool is_table = separator == ',';
  const bool undirected = entries.symmetry == Symmetry::symmetric;
  const bool empty = !entries.context.world().any(!entries.tuples.empty());
  std::string head = is_table ? "" : undirected ? "% sym\n" : empty ? "% asym\n" : "";
  if (!is_table && has_numeric_names(entries.ids)) head += "% names\n";
  if (!is_table && !entries.ids.has_names()) return head;
  head += fmt::format("source{}target", separator);
  if (entries.values.index() != 0) head += fmt::format("{}weight", separator);
  return head + (is_table && undirected ? ",type\n" : "\n");
}

void write_edge_list(const Entries& entries, const Output& destination, char separator) {
  if (std::holds_alternative<Buffer<Complex>>(entries.values)) {
    throw Error(Fault::bad_input,
                fmt::format("{} cannot hold complex values; write .mtx or .skb", destination.name));
  }
  const Context& context = entries.context;
  detail::TextOutput output(context, destination);
  output.append_once(edge_list_head(entries, separator));
  const bool typed = separator == ',' && entries.symmetry == Symmetry::symmetric;

  std::size_t first = 0;
  std::vector<Index> ends;
  detail::Labels labels(entries.ids);
  const auto prepare = [&](std::size_t begin, std::size_t count) {
    first = begin;
    context.world().together([&] { ends.resize(2 * count); });
    detail::parallel_for(context.threads(), count, [&](std::size_t i) {
      ends[2 * i] = entries.tuples[begin + i].row();
      ends[2 * i + 1] = entries.tuples[begin + i].column();
    });
    labels.fetch(ends);
  };
  const bool named = entries.ids.has_names();
  const auto append_edge = [&](std::size_t i, bool mirrored, std::string& text) {
    const auto append_end = [&](std::size_t end) {
      named ? append_name(labels.name(end), separator, text) : labels.append(end, text);
    };
    append_end(2 * i + (mirrored ? 1 : 0));
    text += separator;
    append_end(2 * i + (mirrored ? 0 : 1));
    append_value(entries, first + i, mirrored, separator, text);
    if (typed) text += ",Undirected";
    text += '\n';
  };
  output.stream_lines(entries.tuples.size(), prepare, [&](std::size_t i, std::string& text) {
    append_edge(i, false, text);
    // An edge list has no word for skew symmetry.
    const bool implied = entries.symmetry == Symmetry::skew && !entries.tuples[first + i].is_loop();
    if (implied) append_edge(i, true, text);
  });
  output.commit();
}

std::ptrdiff_t count_isolated(const Entries& entries) {
  const Communicator& world = entries.context.world();
  const Buffer<LocalIndex> degrees =
      detail::count_degrees(entries, Partition::even(entries.rows, world.size()),
                            detail::Ends::both, entries.context.threads());
  return world.sum(std::count(degrees.begin(), degrees.end(), 0U));
}

}  // namespace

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
  if (entries.rows != entries.columns) {
    return fmt::format("{} does not record that the matrix is {} x {}; a .mtx or a .skb does", path,
                       entries.rows, entries.columns);
  }
  detail::require_sound(entries);
  // Counting takes memory for every vertex, which a very sparse matrix does not warrant.
  const std::size_t ends = 2 * entries.context.world().sum(entries.tuples.size());
  if (detail::to_size(entries.rows) <= ends && count_isolated(entries) == 0) return std::nullopt;
  return fmt::format("{} leaves out the vertices that have no edge; a .mtx or a .skb keeps them",
                     path);
}

std::optional<std::string> loss_in_writing(const Entries& entries, const std::string& path) {
  return loss_in_writing(entries, output_named(entries.context, path, OutputKind::entries));
}

void write_entries(const Entries& entries, const std::string& path) {
  const Output output = output_named(entries.context, path, OutputKind::entries);
  detail::require_sound(entries);
  switch (output.format) {
    case OutputFormat::matrix_market:
      return detail::write_coordinates(entries, output);
    case OutputFormat::binary:
      return detail::write_binary(entries, output);
    case OutputFormat::spaces:
      return write_edge_list(entries, output, ' ');
    case OutputFormat::commas:
      return write_edge_list(entries, output, ',');
    default:
      return write_edge_list(entries, output, '\t');
  }
}

}  // namespace skerry
