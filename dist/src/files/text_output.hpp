#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "files/output_file.hpp"
#include "files/output_stream.hpp"

namespace skerry::detail {

/// Text for a file or a stream, which is packed if its name says so. Every call is collective.
class TextOutput {
 public:
  /// Appends the line of item i to `text`. It runs on many threads at once.
  using Format = std::function<void(std::size_t i, std::string& text)>;
  /// Gets ready to format the items [begin, begin + count) as 0, 1, ...; it may communicate.
  using Prepare = std::function<void(std::size_t begin, std::size_t count)>;

  TextOutput(const Context& context, const Output& output);

  /// Adds each rank's text, in the order of the ranks.
  void append(std::string_view text);
  /// Adds rank 0's text alone.
  void append_once(std::string_view text);
  /// Adds each rank's few lines, in the order of the ranks.
  void append_lines(std::size_t count, const Format& format);
  /// The same for any number of lines, of which it holds only a batch at a time.
  void stream_lines(std::size_t count, const Prepare& prepare, const Format& format);

  void commit();

 private:
  bool is_read() const { return !stream_ || stream_->is_read(); }
  void take_turns(std::size_t count, const Prepare& prepare, const Format& format);
  std::uint64_t format_pieces(std::size_t count, const Format& format);
  void write_pieces(std::uint64_t offset) const;
  void send_pieces(OutputStream& stream) const;
  std::uint64_t reserve(std::uint64_t bytes);

  Context context_;
  std::optional<OutputFile> file_;
  std::optional<OutputStream> stream_;  // If there is no file.
  bool packed_;
  std::uint64_t size_ = 0;
  std::vector<std::string> pieces_;
};

}  // namespace skerry::detail
