#include "io/text_share.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/io/file.hpp"
#include "skerry/text.hpp"

namespace skerry::detail {
namespace {

// The bytes of one part that fall to this rank.
struct Stretch {
  std::size_t part;
  ByteRange range;
};

// How far a rank came. Lines can be numbered only when the ranks before it have counted theirs.
struct Progress {
  std::size_t part = 0;
  std::uint64_t lines = 0;  // In this rank's stretch of that part.
};

struct Counts {
  Progress progress;
  Tally tally;
  std::uint64_t claimed = 0;
  std::uint64_t listed_vertices = 0;
};

std::vector<Stretch> stretches_of(const Communicator& world, const std::vector<Part>& parts) {
  std::uint64_t total = 0;
  for (const Part& part : parts) total += part.bytes;
  const std::uint64_t begin = share_start(total, world.rank(), world.size());
  const std::uint64_t end = share_start(total, world.rank() + 1, world.size());

  std::vector<Stretch> stretches;
  std::uint64_t start = 0;
  for (std::size_t p = 0; p < parts.size(); start += parts[p++].bytes) {
    const std::uint64_t from = std::max(begin, start);
    const std::uint64_t to = std::min(end, start + parts[p].bytes);
    if (from < to) stretches.push_back({p, {from - start, to - start}});
  }
  return stretches;
}

// Reports progress, and stops as soon as it is plain that the rest will not fit.
RecordReader::Observer watchman(const Context& context, const std::string& path) {
  const auto free = static_cast<double>(context.free_memory());
  return [context, path, free](double fraction_done, std::size_t bytes) {
    context.progress("reading", fraction_done);
    const double expected = static_cast<double>(bytes) / fraction_done;
    // A file's first lines tend to be its shortest, so the forecast gets some leeway.
    if (static_cast<double>(bytes) <= free && expected <= 4 * free) return;
    throw Error(Fault::resources,
                fmt::format("not enough memory: reading {} needs about {} on a rank that has {} "
                            "free; use more nodes, or raise --memory",
                            path, format_bytes(expected), format_bytes(free)));
  };
}

}  // namespace

TextShare parse_share(const Context& context, const std::vector<Part>& parts, const Layout& layout,
                      const ReadOptions& options) {
  const Communicator& world = context.world();
  const Trace::Span span(context.trace(), "parse");
  const std::vector<Stretch> stretches = stretches_of(world, parts);
  std::uint64_t bytes = 0;
  for (const Stretch& stretch : stretches) bytes += stretch.range.end - stretch.range.begin;
  RecordReader reader(context.threads(), bytes, watchman(context, parts.front().path));
  const Tally& tally = reader.records().tally;

  Counts mine;
  std::uint64_t head_lines = 0;
  std::optional<std::string> bad_line;
  world.together([&] {
    for (const auto& [p, range] : stretches) {
      const Part& part = parts[p];
      const Layout own = p == 0                ? layout
                         : part.lists_vertices ? read_vertices_layout(part.path, layout)
                                               : read_later_layout(part.path, layout, options);
      const Tally before = tally;
      try {
        reader.read(part.path, range, own);
      } catch (const BadLine& bad) {
        bad_line = bad.what();
      }
      head_lines = own.head_lines;
      mine.progress = {p, tally.lines - before.lines};
      if (bad_line) return;
      if (own.claim && range.begin == 0) mine.claimed += own.claim->count;
      if (part.lists_vertices) mine.listed_vertices += tally.records - before.records;
    }
  });
  mine.tally = tally;

  const std::vector<Counts> all = world.allgather(mine);
  world.together([&] {
    if (!bad_line) return;
    std::uint64_t line = head_lines + 1;
    for (std::size_t rank = 0; rank <= to_size(world.rank()); ++rank) {
      if (all[rank].progress.part == mine.progress.part) line += all[rank].progress.lines;
    }
    throw content_error(parts[mine.progress.part].path, line, *bad_line);
  });

  TextShare share{std::move(reader.records()), {}};
  for (const Counts& counts : all) {
    share.total += counts.tally;
    share.claimed += counts.claimed;
    share.listed_vertices += counts.listed_vertices;
  }
  share.total.records -= share.listed_vertices;
  return share;
}

}  // namespace skerry::detail
