// From the records that the ranks have parsed to Entries: whatever needs a view of the whole text.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "files/doubts.hpp"
#include "files/ids/compaction.hpp"
#include "files/readers.hpp"
#include "files/text_share.hpp"
#include "skerry/detail/io/file.hpp"
#include "skerry/detail/io/stream.hpp"
#include "skerry/detail/parallel.hpp"

namespace skerry::detail {
namespace {

class TextReading {
 public:
  TextReading(Context context, const std::vector<Part>& parts, const ReadOptions& options)
      : context_(std::move(context)),
        parts_(parts),
        options_(options),
        layout_(world().together([&] { return read_first_layout(); })),
        claim_(layout_.claim.value_or(Claim{.binding = false})) {}

  Entries run(Purpose purpose) {
    refuse_impossible_claim();
    if (layout_.bipartite && purpose == Purpose::graph) {
      throw content_error(path(),
                          "is bipartite, with two sets of vertices that are numbered "
                          "apart; it can be read as a matrix, but not as a graph");
    }
    parse();
    if (layout_.format != Format::metis) check_count(share_.total.records, "entries");

    Entries entries{context_, layout_.rows, layout_.columns, layout_.symmetry};
    entries.ids = IdTable::numbered(context_, layout_.rows, 1);
    entries.from_array = layout_.format == Format::array;
    entries.values = take_values();
    entries.tuples = share_.records.tuples.take();
    if (layout_.is_positional()) place_by_line(entries.tuples);
    if (layout_.format == Format::metis) finish_metis(entries);
    if (layout_.lists_ids()) layout_.bipartite ? number_two_sides(entries) : compact(entries);
    settle_doubts(share_.doubts, entries, share_.total.records);
    return entries;
  }

 private:
  const Communicator& world() const { return context_.world(); }
  const std::string& path() const { return parts_.front().source.name; }

  Layout read_first_layout() const {
    const Part& first = parts_.front();
    const bool has_vertices_alone =
        parts_.back().lists_vertices && open_text(first.source).stream->peek(1).empty();
    ReadOptions options = options_;
    options.undirected |= first.is_undirected;
    return has_vertices_alone ? Layout{} : read_layout(first.source, options);
  }

  // The head is only a sample. If the body shows more, it is parsed again with that in mind.
  void parse() {
    Findings findings{layout_.symmetry, layout_.named};
    do {
      share_ = {};
      share_ = parse_share(context_, parts_, layout_, options_, findings);
    } while (learn(findings));
    layout_.symmetry = findings.symmetry;
    layout_.named = findings.named;
    if (layout_.bipartite && layout_.named) {
      throw content_error(path(), "found names, but a bipartite KONECT graph numbers its vertices");
    }
  }

  bool learn(Findings& findings) {
    const Tally& total = share_.total;
    if (share_.surprise == Surprise::names) return findings.named = true;
    if (share_.surprise == Surprise::quoted_lines) return findings.has_quoted_lines = true;
    // Beside directed rows, each undirected one becomes two arcs.
    const Symmetry symmetry = total.directed_rows     ? Symmetry::general
                              : total.undirected_rows ? Symmetry::symmetric
                                                      : findings.symmetry;
    if (std::exchange(findings.symmetry, symmetry) != symmetry) return true;
    if (!total.rounded_weights) return false;
    GrowingBuffer<double>& weights = share_.records.reals;
    const auto is_whole = [](double w) { return w == std::trunc(w) && std::abs(w) < 0x1p63; };
    const bool are_whole = std::all_of(weights.data(), weights.data() + weights.size(), is_whole);
    return findings.has_wide_integers = !world().any(!are_whole);
  }

  Error claim_error(const std::string& problem) const {
    return content_error(path(), claim_.line, problem + layout_.advice);
  }

  // So that a wild count is refused without reading a long file first.
  void refuse_impossible_claim() const {
    std::uint64_t bytes = 0;
    for (const Part& part : parts_) bytes += part.bytes;
    if (!claim_.binding || claim_.count <= bytes || std::ranges::any_of(parts_, &Part::is_packed))
      return;
    throw claim_error(
        fmt::format("expected {} entries, but found only {} bytes, which cannot hold them",
                    claim_.count, bytes));
  }

  void check_count(std::uint64_t found, const char* what) {
    if (!layout_.claim || found == share_.claimed) return;
    const bool is_short = found < share_.claimed;
    const Error error = claim_error(
        fmt::format("expected {} {} as stated here{}, but found {}{}{}", share_.claimed, what,
                    share_.claimed == claim_.count ? "" : " and in the later parts", found,
                    is_short ? "; is the file cut off?" : "",
                    is_short && !claim_.binding ? " If it is whole, delete this comment" : ""));
    if (claim_.binding || is_short) throw Error(error);
    context_.warn(error.what());
  }

  Values take_values() {
    Records& records = share_.records;
    if (!layout_.keep_values) return {};
    if (layout_.lists_ids()) {
      const std::uint64_t edges = share_.total.edges;
      if (edges > 0 && world().sum(records.reals.size()) == edges) return records.reals.take();
      if (edges > 0 && world().sum(records.integers.size()) == edges)
        return records.integers.take();
      return {};
    }
    if (layout_.value_kind == ValueKind::real) return records.reals.take();
    if (layout_.value_kind == ValueKind::integer) return records.integers.take();
    if (layout_.value_kind == ValueKind::complex) return records.complexes.take();
    return {};
  }

  // Each tuple's row so far counts this rank's lines.
  void place_by_line(Buffer<Tuple>& tuples) const {
    const auto first = static_cast<Index>(world().sum_before(share_.records.tally.records));
    parallel_for(context_.threads(), tuples.size(), [&](std::size_t i) {
      const Index line = first + tuples[i].row();
      tuples[i] = layout_.format == Format::array ? array_place(layout_, line)
                                                  : Tuple(line, tuples[i].column());
    });
  }

  void finish_metis(Entries& entries) {
    // Empty lines may follow the last vertex, whose own line may be empty and have no end.
    const Buffer<Tuple>& tuples = entries.tuples;
    const auto lines = static_cast<Index>(share_.total.records);
    const bool counts_exactly = layout_.vertex_fields > 0;
    const Index filled = world().max(tuples.empty() ? 0 : tuples.end()[-1].row() + 1);
    const Index found = counts_exactly ? lines : std::clamp(entries.rows, filled, lines + 1);
    if (found != entries.rows) {
      throw claim_error(
          fmt::format("expected a line for each of {} vertices, but found {}; if this "
                      "is no METIS file, give its --format",
                      entries.rows, std::min(found, lines)));
    }
    // Writers differ on whether a loop is a whole edge or a half.
    const auto [edges, loops] = keep_lower_triangle(entries, path());
    if (edges + loops / 2 != share_.claimed) check_count(edges + loops, "edges");
    if (!options_.values) entries.values = {};
  }

  IdPairs take_ids(Entries& entries) {
    return {std::move(entries.tuples), share_.records.high_bits.take()};
  }

  // An id may be listed twice.
  Index count_listed_vertices(IdKind kind) {
    Records& records = share_.records;
    if (!layout_.named) {
      return compact_numbers(context_, {}, {records.lone.data(), records.lone.size()}, kind)
          .ids.size();
    }
    auto names = world().together([&] { return Buffer<char>(records.lone_names.size()); });
    std::copy_n(records.lone_names.data(), names.size(), names.data());
    return compact_names(context_, {}, 0, std::move(names)).ids.size();
  }

  void compact(Entries& entries) {
    const Trace::Span span(context_.trace(), "number the vertices");
    Records& records = share_.records;
    if (share_.total.negative_ids && share_.total.unsigned_ids) {
      throw content_error(path(),
                          "found negative ids and ids of 2^63 or more, which no 64-bit "
                          "type holds together; give --ids names");
    }
    const IdKind kind =
        share_.total.unsigned_ids ? IdKind::unsigned_numbers : IdKind::signed_numbers;
    const Index listed = parts_.back().lists_vertices ? count_listed_vertices(kind) : 0;
    Compacted compacted =
        layout_.named ? compact_names(context_, records.end_names.take(), records.tally.edges,
                                      records.lone_names.take())
                      : compact_numbers(context_, take_ids(entries), records.lone.take(), kind);
    entries.rows = entries.columns = compacted.ids.size();
    entries.tuples = std::move(compacted.tuples);
    entries.ids = std::move(compacted.ids);
    if (parts_.back().lists_vertices && entries.rows > listed) {
      throw content_error(parts_.back().source.name,
                          fmt::format("found {} vertices, but expected {} to cover the edges of {}",
                                      listed, entries.rows, path()));
    }
  }

  void number_two_sides(Entries& entries) {
    const auto from_one = [&](std::span<std::uint64_t> batch) {
      world().together([&] {
        for (std::size_t i = 0; i < batch.size(); ++i) {
          const auto id = static_cast<std::int64_t>(batch[i]--);
          if (id < 1 || id > max_dimension) {
            throw content_error(path(), fmt::format("found the id {}, expected 1 to 2^48 on each "
                                                    "side of a bipartite graph",
                                                    id));
          }
          Index& side = i % 2 == 0 ? entries.rows : entries.columns;
          side = std::max(side, id);
        }
      });
    };
    entries.tuples = renumber(context_, take_ids(entries), from_one);
    entries.rows = world().max(entries.rows);
    entries.columns = world().max(entries.columns);
    entries.ids = IdTable::numbered(context_, entries.rows, 1);
  }

  Context context_;
  const std::vector<Part>& parts_;
  const ReadOptions& options_;
  Layout layout_;
  Claim claim_;
  TextShare share_;
};

}  // namespace

Entries read_text(const Context& context, const std::vector<Part>& parts,
                  const ReadOptions& options, Purpose purpose) {
  return TextReading(context, parts, options).run(purpose);
}

}  // namespace skerry::detail
