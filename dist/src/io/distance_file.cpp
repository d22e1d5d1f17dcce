#include <fmt/format.h>

#include <bit>

#include "io/output_file.hpp"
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
      : context(given), output(given, path), vertices(side), content(kind) {}

  Context context;
  OutputFile output;
  Index vertices;
  Content content;
  std::size_t row_bytes = to_size(vertices) * (content == Content::doubles ? 8 : 4);
  std::string header = npy_header(vertices, content == Content::doubles  ? "f8"
                                            : content == Content::floats ? "f4"
                                                                         : "i4");
  std::size_t rows_written = 0;
};

DistanceFile::DistanceFile(const Context& context, const std::string& path, Index vertices,
                           Content content, double other_bytes) {
  require(!path.ends_with(".gz"),
          fmt::format("cannot write {}: a NumPy array is not packed", path));
  state_ = std::make_unique<State>(context, path, vertices, content);
  require_disk(context, path, bytes() + other_bytes,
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
  const std::span<const std::byte> values = state.content == Content::predecessors
                                                ? std::as_bytes(std::span(rows.predecessors))
                                                : std::span(rows.distances);
  state.output.writing([&] {
    require(rows.vertices == state.vertices &&
                values.size() >= rows.sources.size() * state.row_bytes &&
                (state.content == Content::predecessors ||
                 rows.single_precision == (state.content == Content::floats)),
            "these rows are not of the file's kind");
    parallel_tasks(state.context.threads(), rows.sources.size(), [&](std::size_t row) {
      state.output.write(
          state.header.size() + to_size(rows.sources[row]) * state.row_bytes,
          {reinterpret_cast<const char*>(&values[row * state.row_bytes]), state.row_bytes});
    });
  });
  state.rows_written += rows.sources.size();
}

void DistanceFile::commit() {
  const Communicator& world = state_->context.world();
  require(world.sum(state_->rows_written) == to_size(state_->vertices),
          "each row must be written once");
  state_->output.writing([&] {
    if (world.rank() == 0) state_->output.write(0, state_->header);
  });
  state_->output.commit();
}

}  // namespace skerry
