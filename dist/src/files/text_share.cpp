#include "files/text_share.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <sstream>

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

constexpr std::size_t no_part = ~std::size_t{0};

struct Counts {
  Progress progress;
  Tally tally;
  std::uint64_t claimed = 0;
  bool has_failed = false;
  Surprise surprise = Surprise::none;
  std::size_t with_weights = no_part;     // A table among this rank's parts that has them,
  std::size_t without_weights = no_part;  // and one that has not.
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

Layout layout_of(const std::vector<Part>& parts, std::size_t p, const Layout& first,
                 ReadOptions options, const Findings& findings) {
  const Part& part = parts[p];
  options.undirected |= part.is_undirected;
  Layout layout = p == 0                ? first
                  : part.lists_vertices ? read_vertices_layout(part.source, first)
                                        : read_later_layout(part.source, first, options);
  if (!layout.lists_ids()) return layout;
  layout.symmetry = findings.symmetry;
  layout.named |= findings.named;
  layout.has_quoted_lines |= findings.has_quoted_lines;
  if (findings.has_wide_integers && layout.value_kind == ValueKind::real) {
    layout.value_kind = ValueKind::integer;
  }
  return layout;
}

std::vector<Doubt> gather_doubts(const Communicator& world, const std::vector<Doubt>& mine) {
  std::stringstream text;
  for (const Doubt& doubt : mine) {
    text << doubt.records << '\0' << doubt.refusal << '\0' << doubt.source << '\0' << doubt.target
         << '\0';
  }
  const std::vector<char> all = world.concatenate<char>(text.str());
  text.str({all.begin(), all.end()});
  std::vector<Doubt> doubts;
  for (Doubt doubt; (text >> doubt.records).ignore(); doubts.push_back(doubt)) {
    for (std::string* field : {&doubt.refusal, &doubt.source, &doubt.target}) {
      std::getline(text, *field, '\0');
    }
  }
  return doubts;
}

void require_weights_in_all_or_none(const std::vector<Part>& parts,
                                    const std::vector<Counts>& all) {
  const std::size_t with = std::ranges::min(all, {}, &Counts::with_weights).with_weights;
  const std::size_t without = std::ranges::min(all, {}, &Counts::without_weights).without_weights;
  if (with == no_part || without == no_part) return;
  throw content_error(parts[without].source.name,
                      fmt::format("has no weights, but {} has; give --unweighted to do without",
                                  parts[with].source.name));
}

}  // namespace

TextShare parse_share(const Context& context, const std::vector<Part>& parts, const Layout& layout,
                      const ReadOptions& options, const Findings& findings) {
  const Communicator& world = context.world();
  const Trace::Span span(context.trace(), "parse");
  const std::vector<Stretch> stretches = stretches_of(world, parts);
  std::uint64_t bytes = 0;
  for (const Stretch& stretch : stretches) bytes += stretch.range.end - stretch.range.begin;
  RecordReader reader(context.threads(), bytes, watchman(context, parts.front().source.name));
  const Tally& tally = reader.records().tally;

  Counts mine;
  std::vector<Doubt> doubts;
  std::uint64_t head_lines = 0;
  std::string bad_line;
  world.together([&] {
    for (const auto& [p, range] : stretches) {
      const Layout own = layout_of(parts, p, layout, options, findings);
      const std::uint64_t lines_before = tally.lines;
      try {
        if (own.named && !findings.named) throw BadLine("found names", Surprise::names);
        reader.read(parts[p].source, range, own);
      } catch (const BadLine& bad) {
        bad_line = bad.what() + own.advice;
        mine.has_failed = true;
        const bool is_new = bad.surprise == Surprise::names || !own.has_quoted_lines;
        if (is_new && own.lists_ids()) mine.surprise = bad.surprise;
      }
      head_lines = own.head_lines;
      mine.progress = {p, tally.lines - lines_before};
      if (mine.has_failed) return;
      if (range.begin > 0) continue;
      if (own.claim) mine.claimed += own.claim->count;
      if (own.doubt) doubts.push_back(*own.doubt);
      if (!own.table.has_rows || !own.keep_values) continue;
      std::size_t& first =
          own.value_kind == ValueKind::none ? mine.without_weights : mine.with_weights;
      first = std::min(first, p);
    }
  });
  mine.tally = tally;

  // The first line that fails decides, so that the ranks make no difference.
  const std::vector<Counts> all = world.allgather(mine);
  const auto failed = std::ranges::find_if(all, &Counts::has_failed);
  if (failed != all.end() && failed->surprise != Surprise::none) {
    return {.records = {}, .surprise = failed->surprise};
  }
  world.together([&] {
    if (!mine.has_failed) return;
    std::uint64_t line = head_lines + 1;
    for (std::size_t rank = 0; rank <= to_size(world.rank()); ++rank) {
      if (all[rank].progress.part == mine.progress.part) line += all[rank].progress.lines;
    }
    throw content_error(parts[mine.progress.part].source.name, line, bad_line);
  });
  if (options.insists_on_values) require_weights_in_all_or_none(parts, all);

  TextShare share{.records = std::move(reader.records()), .doubts = gather_doubts(world, doubts)};
  for (const Counts& counts : all) {
    share.total += counts.tally;
    share.claimed += counts.claimed;
  }
  return share;
}

}  // namespace skerry::detail
