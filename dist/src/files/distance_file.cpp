#include <fmt/format.h>

#include <bit>

#include "files/output_file.hpp"
#include "files/output_stream.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/detail/require.hpp"
#include "skerry/distance_rows.hpp"

namespace skerry {

using namespace detail;

namespace {

// Version 1.0: a Python dictionary, padded so that the values are aligned.
std::string npy_header(Index side, std::string_view type) {
  constexpr std::size_t length = 128;
  constexpr std::size_t prefix = 10;
  const std::string dictionary =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}, {}), }}",
                  std::endian::native == std::endian::little ? '<' : '>', type, side, side);
  return std::string{'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, length - prefix, 0} +
         fmt::format("{:{}}\n", dictionary, length - prefix - 1);
}

}  // namespace

struct DistanceFile::State {
  State(const Context& given, const std::string& path, Index side, Content kind)
      : context(given),
        output(output_named(given, path, OutputKind::distances)),
        vertices(side),
        content(kind) {
    if (output.is_stream) {
      OutputStream::require_writable(context.world(), output);
    } else {
      file.emplace(context, output);
    }
  }

  std::string_view bytes_of_row(const DistanceRows& rows, std::size_t row) const {
    return {reinterpret_cast<const char*>(&values_of(rows)[row * row_bytes]), row_bytes};
  }

  std::span<const std::byte> values_of(const DistanceRows& rows) const {
    return content == Content::predecessors ? std::as_bytes(std::span(rows.predecessors))
                                            : std::span(rows.distances);
  }

  // Each row's owner passes it on in its turn.
  void send(const DistanceRows& rows) const {
    const Communicator& world = context.world();
    require(world.sum(rows.sources.size()) == to_size(vertices),
            fmt::format("{} is no file, so it must be given all rows at once", output.name));
    OutputStream stream(world, output);
    stream.append(world.rank() == 0 ? header : "");
    std::size_t row = 0;
    for (Index source = 0; source < vertices; ++source) {
      const bool is_own = row < rows.sources.size() && rows.sources[row] == source;
      stream.append(is_own ? bytes_of_row(rows, row++) : "");
    }
  }

  Context context;
  Output output;
  std::optional<OutputFile> file;  // Unless it is a stream.
  Index vertices;
  Content content;
  std::size_t row_bytes = to_size(vertices) * (content == Content::doubles ? 8 : 4);
  std::string header = npy_header(vertices, content == Content::doubles  ? "f8"
                                            : content == Content::floats ? "f4"
                                                                         : "i4");
  std::size_t rows_written = 0;
};

DistanceFile::DistanceFile(const Context& context, const std::string& path, Index vertices,
                           Content content, double other_bytes)
    : state_(std::make_unique<State>(context, path, vertices, content)) {
  require_disk(context, state_->output, bytes() + other_bytes,
               fmt::format("all pairs of {} vertices", vertices));
}
DistanceFile::DistanceFile(DistanceFile&&) noexcept = default;
DistanceFile& DistanceFile::operator=(DistanceFile&&) noexcept = default;
DistanceFile::~DistanceFile() = default;

double DistanceFile::bytes() const {
  return static_cast<double>(state_->vertices) * static_cast<double>(state_->row_bytes);
}

void DistanceFile::write(const DistanceRows& rows) {
  State& state = *state_;
  state.context.world().together([&] {
    require(rows.vertices == state.vertices &&
                state.values_of(rows).size() >= rows.sources.size() * state.row_bytes &&
                (state.content == Content::predecessors ||
                 rows.single_precision == (state.content == Content::floats)),
            "these rows are not of the file's kind");
  });
  if (state.file) {
    const OutputFile& file = *state.file;
    file.writing([&] {
      parallel_tasks(state.context.threads(), rows.sources.size(), [&](std::size_t row) {
        file.write(state.header.size() + to_size(rows.sources[row]) * state.row_bytes,
                   state.bytes_of_row(rows, row));
      });
    });
  } else {
    state.send(rows);
  }
  state.rows_written += rows.sources.size();
}

void DistanceFile::commit() {
  State& state = *state_;
  const Communicator& world = state.context.world();
  require(world.sum(state.rows_written) == to_size(state.vertices),
          "each row must be written once");
  if (!state.file) return;
  OutputFile& file = *state.file;
  file.writing([&] {
    if (world.rank() == 0) file.write(0, state.header);
  });
  file.commit();
}

}  // namespace skerry
