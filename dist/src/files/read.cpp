#include <fmt/format.h>

#include "files/binary.hpp"
#include "files/readers.hpp"
#include "files/saved_pipe.hpp"
#include "skerry/detail/io/file.hpp"
#include "skerry/detail/io/layout.hpp"
#include "skerry/io.hpp"

namespace skerry {
namespace {

using detail::Purpose;

Entries read_as_stored(const Context& context, const std::string& input, const ReadOptions& options,
                       Purpose purpose) {
  const auto refuse_text_options = [&] {
    if (options.ids.empty() && options.columns.empty() && options.decimal.empty()) return;
    throw detail::content_error(input,
                                "is no text, so --ids, --columns and --decimal do not apply");
  };
  if (Generator::is_spec(input) && options.format.empty()) {
    refuse_text_options();
    return generate(context, *Generator::from_spec(input), options.values);
  }
  const detail::SavedPipe pipe(context, input);
  const std::vector<detail::Part> parts = detail::list_parts(context, pipe.source());
  const detail::Source& source = parts.front().source;
  const bool binary = options.format.empty()
                          ? context.world().together([&] { return detail::looks_binary(source); })
                          : options.format == "binary";
  if (!binary) return detail::read_text(context, parts, options, purpose);
  refuse_text_options();
  if (parts.size() > 1) throw detail::content_error(input, "a binary input must be one file");
  return detail::read_binary(context, source, options.values);
}

Entries read(const Context& context, const std::string& input, const ReadOptions& options,
             Purpose purpose) {
  detail::check(options);
  Entries entries = read_as_stored(context, input, options, purpose);
  if (entries.rows != entries.columns && (purpose == Purpose::graph || options.undirected)) {
    throw detail::content_error(
        input,
        fmt::format("is {} x {}, but {} needs a square matrix", entries.rows, entries.columns,
                    purpose == Purpose::graph ? "a graph" : "--undirected"));
  }
  if (options.undirected && entries.symmetry == Symmetry::general) {
    entries.symmetry = Symmetry::symmetric;
  }
  // Without values, only the mirroring is left of any symmetry.
  if (!options.values && entries.symmetry != Symmetry::general) {
    entries.symmetry = Symmetry::symmetric;
  }
  return entries;
}

}  // namespace

Entries read_entries(const Context& context, const std::string& input, const ReadOptions& options) {
  return read(context, input, options, Purpose::matrix);
}

Entries read_edges(const Context& context, const std::string& input, const ReadOptions& options) {
  return read(context, input, options, Purpose::graph);
}

}  // namespace skerry
