// Results that are tables: a row for each vertex, or for each path.

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

#include "files/ids/labels.hpp"
#include "files/text_output.hpp"
#include "skerry/csv.hpp"
#include "skerry/io.hpp"
#include "skerry/routes.hpp"

namespace skerry {
namespace {

using namespace detail;

// How the cells of a `.csv` are spelt, or those between tabs, which are never quoted.
class TableDialect {
 public:
  TableDialect(const Output& output, const IdTable& ids)
      : is_csv_(output.format == OutputFormat::commas), marks_labels_(is_csv_ && ids.has_names()) {}

  char separator() const { return is_csv_ ? ',' : '\t'; }

  void append_word(std::string_view word, std::string& text) const {
    if (is_csv_) return append_cell(marked_as_text(word), text);
    text += word;
  }

  void append_label(std::string_view label, std::string& text) const {
    if (marks_labels_) return append_word(label, text);
    text += label;
  }

  void append_label(Index vertex, const Labels& labels, std::size_t i, std::string& text) const {
    if (marks_labels_ && vertex != unreached) return append_word(labels.name(i), text);
    labels.append(i, text);
  }

 private:
  bool is_csv_;
  bool marks_labels_;
};

// A real travels as its bits.
struct Cells {
  const void* piece;
  std::size_t size;

  Index operator[](std::size_t position) const {
    Index bits = 0;
    std::memcpy(&bits, static_cast<const std::byte*>(piece) + position * sizeof bits, sizeof bits);
    return bits;
  }
};

Cells piece_of(const VertexColumn& column) {
  return std::visit(
      [](const auto& values) {
        return Cells{values.piece.data(), values.piece.size()};
      },
      column.values);
}

bool holds_vertices(const VertexColumn& column) {
  return std::holds_alternative<VertexColumn::Vertices>(column.values);
}

bool holds_reals(const VertexColumn& column) {
  return std::holds_alternative<VertexColumn::Reals>(column.values);
}

void append_cell_of(const VertexColumn& column, Index cell, std::string& text) {
  holds_reals(column) ? append_number(std::bit_cast<double>(cell), text)
                      : append_number(cell, text);
}

void require_fit(const IdTable& ids, const Partition& partition,
                 const std::vector<VertexColumn>& columns) {
  const Communicator& world = ids.context().world();
  world.together([&] {
    if (partition.size() != ids.size() || partition.pieces() != world.size()) {
      throw Error(Fault::bad_input,
                  fmt::format("{} indices in {} pieces do not fit {} vertices on {} ranks",
                              partition.size(), partition.pieces(), ids.size(), world.size()));
    }
    const auto is_vertex = [&](Index index) { return index >= unreached && index < ids.size(); };
    for (const VertexColumn& column : columns) {
      const auto* vertices = std::get_if<VertexColumn::Vertices>(&column.values);
      if (piece_of(column).size == partition.piece_size(world.rank()) &&
          (vertices == nullptr || std::ranges::all_of(vertices->piece, is_vertex))) {
        continue;
      }
      throw Error(Fault::bad_input,
                  fmt::format("the column '{}' does not fit the vertices", column.name));
    }
  });
}

// A table grows by a window of rows at a time, of which each rank fetches and writes a slice.
class RowSlices {
 public:
  RowSlices(const Context& context, const Partition& partition)
      : context_(context), partition_(partition), router_(context.world(), context.threads()) {}

  // Moves on to the next window, if there is one.
  bool advance() {
    constexpr Index longest_slice = 1 << 16;
    const Communicator& world = context_.world();
    const Index rows = partition_.size();
    if (done_ == rows) return false;
    context_.progress("writing", static_cast<double>(done_) / static_cast<double>(rows));
    const Index window = std::min(longest_slice * world.size(), rows - done_);
    const Index begin = share_start(window, world.rank(), world.size());
    const Index end = share_start(window, world.rank() + 1, world.size());
    world.together([&] { vertices_.resize(to_size(end - begin)); });
    std::iota(vertices_.begin(), vertices_.end(), done_ + begin);
    done_ += window;
    return true;
  }

  const std::vector<Index>& vertices() const { return vertices_; }

  void fetch(const VertexColumn& column, std::vector<Index>& cells) {
    context_.world().together([&] { cells.resize(vertices_.size()); });
    const auto positions = router_.send_positions(partition_, vertices_.size(),
                                                  [&](std::size_t i) { return vertices_[i]; });
    router_.reply([&, piece = piece_of(column)](std::size_t k) { return piece[positions[k]]; },
                  [&](std::size_t i, Index cell) { cells[i] = cell; });
  }

 private:
  const Context& context_;
  const Partition& partition_;
  Router router_;
  Index done_ = 0;
  std::vector<Index> vertices_;
};

void append_rows(const IdTable& ids, const Partition& partition,
                 const std::vector<VertexColumn>& columns, const TableDialect& dialect,
                 TextOutput& output) {
  std::string header = "vertex";
  for (const VertexColumn& column : columns)
    dialect.append_word(column.name, header += dialect.separator());
  output.append_once(header + '\n');

  Labels vertex_labels(ids);
  std::vector<std::vector<Index>> cells(columns.size());
  std::vector<Labels> cell_labels;
  while (cell_labels.size() < columns.size()) cell_labels.emplace_back(ids);
  for (RowSlices slices(ids.context(), partition); slices.advance();) {
    vertex_labels.fetch(slices.vertices());
    for (std::size_t c = 0; c < columns.size(); ++c) {
      slices.fetch(columns[c], cells[c]);
      if (holds_vertices(columns[c])) cell_labels[c].fetch(cells[c]);
    }
    output.append_lines(slices.vertices().size(), [&](std::size_t i, std::string& text) {
      dialect.append_label(slices.vertices()[i], vertex_labels, i, text);
      for (std::size_t c = 0; c < columns.size(); ++c) {
        text += dialect.separator();
        holds_vertices(columns[c]) ? dialect.append_label(cells[c][i], cell_labels[c], i, text)
                                   : append_cell_of(columns[c], cells[c][i], text);
      }
      text += '\n';
    });
  }
}

// Matrix Market goes column by column, and knows a vertex by the number of its row.
void append_array(const Context& context, const Partition& partition,
                  const std::vector<VertexColumn>& columns, TextOutput& output) {
  std::string names;
  for (const VertexColumn& column : columns) names += ' ' + column.name;
  output.append_once(fmt::format("%%MatrixMarket matrix array {} general\n%{}\n{} {}\n",
                                 std::ranges::any_of(columns, holds_reals) ? "real" : "integer",
                                 names, partition.size(), columns.size()));
  std::vector<Index> cells;
  for (const VertexColumn& column : columns) {
    for (RowSlices slices(context, partition); slices.advance();) {
      slices.fetch(column, cells);
      output.append_lines(cells.size(), [&](std::size_t i, std::string& text) {
        const bool is_row = holds_vertices(column) && cells[i] != unreached;
        append_cell_of(column, cells[i] + (is_row ? 1 : 0), text);
        text += '\n';
      });
    }
  }
}

}  // namespace

void write_vertex_table(const IdTable& ids, const Partition& partition,
                        const std::vector<VertexColumn>& columns, const std::string& path) {
  require_fit(ids, partition, columns);
  const Context& context = ids.context();
  const Output output = output_named(context, path, OutputKind::vertex_table);
  TextOutput text(context, output);
  if (output.format == OutputFormat::matrix_market) {
    append_array(context, partition, columns, text);
    const Entries shape{.context = context, .rows = ids.size(), .columns = ids.size(), .ids = ids};
    if (const auto loss = loss_in_writing(shape, output)) context.warn(*loss);
  } else {
    append_rows(ids, partition, columns, TableDialect(output, ids), text);
  }
  text.commit();
}

void write_paths(const IdTable& ids, const std::vector<Path>& paths, const std::string& path) {
  const Output output = output_named(ids.context(), path, OutputKind::table);
  const TableDialect dialect(output, ids);
  std::string table = fmt::format("length{}path\n", dialect.separator());
  for (const Path& row : paths) {
    table += fmt::to_string(row.length);
    for (const std::string& label : ids.labels_of(row.vertices))
      dialect.append_label(label, table += dialect.separator());
    table += '\n';
  }
  TextOutput text(ids.context(), output);
  text.append_once(table);
  text.commit();
}

}  // namespace skerry
