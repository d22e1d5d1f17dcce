#include "files/matrix_market_output.hpp"

#include <fmt/format.h>

#include <array>

#include "files/ids/labels.hpp"
#include "skerry/detail/vector_data.hpp"

namespace skerry::detail {
namespace {

constexpr std::array fields{"pattern", "real", "integer", "complex"};

// Of one column, whose entries are all there and in order.
void append_column(const Entries& entries, TextOutput& output) {
  std::size_t first = 0;
  output.stream_lines(
      entries.tuples.size(), [&](std::size_t begin, std::size_t) { first = begin; },
      [&](std::size_t i, std::string& text) {
        const std::size_t separator = text.size();
        append_value(entries, first + i, false, ' ', text);
        text.erase(separator, 1) += '\n';
      });
}

}  // namespace

void append_value(const Entries& entries, std::size_t i, bool mirrored, char separator,
                  std::string& text) {
  const auto append = [&]<class Kind>(const Kind& values) {
    if constexpr (!std::is_same_v<Kind, std::monostate>) {
      auto value = mirrored && entries.symmetry == Symmetry::skew ? -values[i] : values[i];
      text += separator;
      if constexpr (std::is_same_v<Kind, Buffer<Complex>>) {
        if (mirrored && entries.symmetry == Symmetry::hermitian) value = std::conj(value);
        append_number(value.real(), text);
        text += separator;
        append_number(value.imag(), text);
      } else {
        append_number(value, text);
      }
    }
  };
  std::visit(append, entries.values);
}

void append_coordinate_head(const Entries& some, std::size_t count, TextOutput& output) {
  constexpr std::array symmetries{"general", "symmetric", "skew-symmetric", "hermitian"};
  output.append_once(fmt::format("%%MatrixMarket matrix coordinate {} {}\n{} {} {}\n",
                                 fields[some.values.index()], symmetries[to_size(some.symmetry)],
                                 some.rows, some.columns, count));
}

void append_coordinates(const Entries& entries, TextOutput& output) {
  std::size_t first = 0;
  output.stream_lines(
      entries.tuples.size(), [&](std::size_t begin, std::size_t) { first = begin; },
      [&](std::size_t i, std::string& text) {
        // The format keeps the lower triangle.
        const Tuple tuple = entries.tuples[first + i];
        const bool mirrored = entries.symmetry != Symmetry::general && tuple.row() < tuple.column();
        append_number((mirrored ? tuple.column() : tuple.row()) + 1, text);
        text += ' ';
        append_number((mirrored ? tuple.row() : tuple.column()) + 1, text);
        append_value(entries, first + i, mirrored, ' ', text);
        text += '\n';
      });
}

void write_coordinates(const Entries& entries, const Output& destination) {
  TextOutput output(entries.context, destination);
  append_coordinate_head(entries, entries.context.world().sum(entries.tuples.size()), output);
  append_coordinates(entries, output);
  output.commit();
}

void write_vectors(std::span<const VectorData* const> columns, const std::string& path) {
  if (columns.empty()) throw Error(Fault::bad_input, "there is no vector to write");
  const Context& context = columns[0]->grid().context();
  const Output destination = output_named(context, path, OutputKind::matrix_market);
  if (columns[0]->is_sparse()) return write_coordinates(columns[0]->entries(), destination);
  TextOutput output(context, destination);
  for (std::size_t k = 0; k < columns.size(); ++k) {
    require_same_size(*columns[k], *columns[0]);
    const Entries entries = columns[k]->entries();
    if (k == 0) {
      output.append_once(fmt::format("%%MatrixMarket matrix array {} general\n{} {}\n",
                                     fields[entries.values.index()], entries.rows, columns.size()));
    }
    append_column(entries, output);
  }
  output.commit();
}

}  // namespace skerry::detail
