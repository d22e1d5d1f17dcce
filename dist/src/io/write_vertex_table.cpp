#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

#include "ids/labels.hpp"
#include "io/output_file.hpp"
#include "skerry/io.hpp"

namespace skerry {
namespace {

using namespace detail;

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

}  // namespace

void write_vertex_table(const IdTable& ids, const Partition& partition,
                        const std::vector<VertexColumn>& columns, const std::string& path) {
  require_fit(ids, partition, columns);
  const Context& context = ids.context();
  const Communicator& world = context.world();
  TextOutput output(context, path);
  std::string header = "vertex";
  for (const VertexColumn& column : columns) header += '\t' + column.name;
  output.append_once(header + '\n');

  // The table grows by a window of rows at a time, of which each rank fetches and writes a slice.
  constexpr Index longest_slice = 1 << 16;
  Router router(world, context.threads());
  std::vector<Index> vertices;
  Labels vertex_labels(ids);
  std::vector<std::vector<Index>> cells(columns.size());
  std::vector<Labels> cell_labels;
  while (cell_labels.size() < columns.size()) cell_labels.emplace_back(ids);

  for (Index done = 0; done < ids.size(); done += longest_slice * world.size()) {
    context.progress("writing", static_cast<double>(done) / static_cast<double>(ids.size()));
    const Index window = std::min(longest_slice * world.size(), ids.size() - done);
    const Index begin = share_start(window, world.rank(), world.size());
    world.together([&] {
      vertices.resize(to_size(share_start(window, world.rank() + 1, world.size()) - begin));
      for (std::vector<Index>& column : cells) column.resize(vertices.size());
    });
    std::iota(vertices.begin(), vertices.end(), done + begin);
    vertex_labels.fetch(vertices);
    for (std::size_t c = 0; c < columns.size(); ++c) {
      const auto positions = router.send_positions(partition, vertices.size(),
                                                   [&](std::size_t i) { return vertices[i]; });
      router.reply([&, piece = piece_of(columns[c])](std::size_t k) { return piece[positions[k]]; },
                   [&](std::size_t i, Index cell) { cells[c][i] = cell; });
      if (holds_vertices(columns[c])) cell_labels[c].fetch(cells[c]);
    }
    output.append_lines(vertices.size(), [&](std::size_t i, std::string& text) {
      vertex_labels.append(i, text);
      for (std::size_t c = 0; c < columns.size(); ++c) {
        text += '\t';
        if (holds_vertices(columns[c])) {
          cell_labels[c].append(i, text);
        } else if (std::holds_alternative<VertexColumn::Reals>(columns[c].values)) {
          append_number(std::bit_cast<double>(cells[c][i]), text);
        } else {
          append_number(cells[c][i], text);
        }
      }
      text += '\n';
    });
  }
  output.commit();
}

}  // namespace skerry
