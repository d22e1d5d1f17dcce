#include "files/text_output.hpp"

#include <fmt/format.h>

#include "skerry/detail/io/stream.hpp"
#include "skerry/detail/router.hpp"
#include "skerry/io.hpp"

namespace skerry {
namespace detail {

TextOutput::TextOutput(const Context& context, const Output& output)
    : context_(context), packed_(output.is_packed) {
  if (output.is_stream) {
    stream_.emplace(context.world(), output);
  } else {
    file_.emplace(context, output);
  }
}

void TextOutput::append(std::string_view text) {
  append_lines(1, [&](std::size_t, std::string& piece) { piece = text; });
}

void TextOutput::append_once(std::string_view text) {
  append_lines(context_.world().rank() == 0 ? 1 : 0,
               [&](std::size_t, std::string& piece) { piece = text; });
}

void TextOutput::append_lines(std::size_t count, const Format& format) {
  if (!is_read()) return;
  const std::uint64_t bytes = format_pieces(count, format);
  stream_ ? send_pieces(*stream_) : write_pieces(reserve(bytes));
}

void TextOutput::stream_lines(std::size_t count, const Prepare& prepare, const Format& format) {
  if (stream_) return take_turns(count, prepare, format);
  const Communicator& world = context_.world();
  const auto pass = [&](std::size_t lines, std::uint64_t offset, bool writes) {
    in_batches(world, context_.threads(), lines, [&](std::size_t begin, std::size_t batch) {
      context_.progress("writing", static_cast<double>(begin) / static_cast<double>(lines + 1));
      prepare(begin, batch);
      const std::uint64_t bytes = format_pieces(batch, format);
      if (!writes) pieces_.clear();
      write_pieces(offset);
      offset += bytes;
    });
    return offset;
  };
  // Only rank 0 knows where its text starts. The others have to measure theirs first.
  const bool first = world.rank() == 0;
  const std::uint64_t start = size_;
  const std::uint64_t offset = reserve(pass(count, start, first) - start);
  pass(first ? 0 : count, offset, true);
}

void TextOutput::commit() {
  if (file_) file_->commit();
}

void TextOutput::take_turns(std::size_t count, const Prepare& prepare, const Format& format) {
  const Communicator& world = context_.world();
  for (int rank = 0; rank < world.size(); ++rank) {
    context_.progress("writing", static_cast<double>(rank) / world.size());
    in_batches(world, context_.threads(), rank == world.rank() ? count : 0,
               [&](std::size_t begin, std::size_t batch) {
                 if (!is_read()) return;
                 prepare(begin, batch);
                 append_lines(batch, format);
               });
  }
}

std::uint64_t TextOutput::format_pieces(std::size_t count, const Format& format) {
  constexpr std::size_t piece_lines = 1 << 13;
  return context_.world().together([&] {
    pieces_.resize(divide_up(count, piece_lines));
    parallel_chunks(context_.threads(), count, piece_lines,
                    [&](std::size_t begin, std::size_t end) {
                      // Out of the array, so that threads do not write to one cache line.
                      std::string piece = std::move(pieces_[begin / piece_lines]);
                      piece.clear();
                      for (std::size_t i = begin; i < end; ++i) format(i, piece);
                      pieces_[begin / piece_lines] = packed_ ? gzip(piece) : std::move(piece);
                    });
    std::uint64_t bytes = 0;
    for (const std::string& piece : pieces_) bytes += piece.size();
    return bytes;
  });
}

void TextOutput::write_pieces(std::uint64_t offset) const {
  const OutputFile& file = file_.value();
  file.writing([&] {
    for (const std::string& piece : pieces_) {
      file.write(offset, piece);
      offset += piece.size();
    }
  });
}

void TextOutput::send_pieces(OutputStream& stream) const {
  stream.append(context_.world().together([&] {
    std::string joined;
    for (const std::string& piece : pieces_) joined += piece;
    return joined;
  }));
}

std::uint64_t TextOutput::reserve(std::uint64_t bytes) {
  const std::uint64_t offset = size_ + context_.world().sum_before(bytes);
  size_ += context_.world().sum(bytes);
  return offset;
}

}  // namespace detail

void require_writable(const Context& context, const std::string& path) {
  const Output output = output_named(context, path, OutputKind::any);
  if (output.is_stream) return detail::OutputStream::require_writable(context.world(), output);
  const detail::OutputFile trial(context, output);
}

void write_text(const Context& context, std::string_view part, const std::string& path) {
  detail::TextOutput output(context, output_named(context, path, OutputKind::any));
  output.append(part);
  output.commit();
}

void write_trace(const Context& context, const std::string& path) {
  const Trace& trace = context.trace();
  const int rank = context.world().rank();
  detail::TextOutput output(context, output_named(context, path, OutputKind::any));
  output.append(fmt::format(
      R"({1}{{"name": "process_name", "ph": "M", "pid": {0}, "args": {{"name": "rank {0}"}}}})",
      rank, rank == 0 ? "{\"traceEvents\": [\n" : ",\n"));
  std::size_t first = 0;
  output.stream_lines(
      trace.events().size(), [&](std::size_t begin, std::size_t) { first = begin; },
      [&](std::size_t i, std::string& text) {
        trace.append_json(trace.events()[first + i], rank, text += ",\n");
      });
  output.append_once("\n]}\n");
  output.commit();
  if (const std::size_t missing = context.world().sum(trace.steps_left_out()))
    context.warn(fmt::format("the trace lacks its last {} steps, for want of memory", missing));
}

}  // namespace skerry
