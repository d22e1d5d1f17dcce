// Every rank goes through the whole list, a block at a time, and looks in its own range of the ids.

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "files/ids/id_piece.hpp"
#include "files/saved_pipe.hpp"
#include "skerry/csv.hpp"
#include "skerry/detail/io/layout.hpp"
#include "skerry/detail/io/line_blocks.hpp"
#include "skerry/subgraph.hpp"

namespace skerry {

using namespace detail;

namespace {

// As a spreadsheet or a data frame may have saved it.
template <class Number>
std::optional<Number> listed_id(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  const auto spells = [&](auto& number) {
    const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
    return failure == std::errc() && end == text.data() + text.size();
  };
  if (Number id = 0; spells(id)) return id;
  double real = 0;
  const double least = std::is_signed_v<Number> ? -0x1p53 : -1;
  if (!spells(real) || real != std::trunc(real) || real <= least || real >= 0x1p53)
    return std::nullopt;
  return static_cast<Number>(real);
}

// How surely a title is that of the vertices' column, or 0.
int title_rank(std::string title) {
  std::erase_if(title, [](char c) { return c == ' ' || c == '_'; });
  for (char& c : title) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  constexpr std::array<std::string_view, 11> titles{"label",    "names",    "name",  "ids",
                                                    "id",       "nodeid",   "nodes", "node",
                                                    "vertexid", "vertices", "vertex"};
  const auto* known = std::ranges::find(titles, title);
  return known == titles.end() ? 0 : static_cast<int>(known - titles.begin()) + 1;
}

class VertexListReader {
 public:
  VertexListReader(const IdTable& ids, const Source& source) : ids_(ids), source_(source) {}

  // Those of this rank's range.
  std::vector<Index> read() {
    constexpr std::size_t longest = 1 << 26;
    auto blocks = world_.together([&] {
      return std::make_unique<LineBlocks>(source_, ByteRange{0, File::for_reading(source_).size()},
                                          0, longest);
    });
    std::string storage;
    while (true) {
      const std::string_view block = world_.together([&] { return blocks->next(storage); });
      if (block.empty()) break;
      take(block);
      lines_ += to_size(std::ranges::count(block, block.back()));
    }
    if (world_.sum(found_.size()) == 0) throw content_error(source_.name, "lists no vertex");
    return std::move(found_);
  }

 private:
  bool is_remark(std::string_view cell) const {
    if (cell.empty() || (cell[0] != '#' && cell[0] != '%')) return false;
    return !ids_.has_names() || cell.size() == 1 ||
           std::isalnum(static_cast<unsigned char>(cell[1])) == 0;
  }

  std::optional<Index> find(std::string_view cell) const {
    const IdPiece* piece = ids_.piece();
    const std::size_t count = ranges_.piece_size(world_.rank());
    const auto search = [&](auto wanted, auto key_at) -> std::optional<Index> {
      std::size_t low = 0;
      for (std::size_t step = std::bit_floor(count); step > 0; step /= 2)
        low += low + step <= count && key_at(low + step - 1) < wanted ? step : 0;
      if (low == count || key_at(low) != wanted) return std::nullopt;
      return ranges_.index(world_.rank(), low);
    };
    if (ids_.has_names()) {
      const std::string name = with_plain_spaces(is_csv_ ? unmarked(cell) : cell);
      return search(std::string_view(name), [&](std::size_t i) { return piece->names[i]; });
    }
    const auto id_at = [&](std::size_t i) {
      return piece != nullptr ? piece->numbers[i] : ids_.first() + ranges_.index(world_.rank(), i);
    };
    if (piece != nullptr && piece->kind == IdKind::unsigned_numbers) {
      const auto id = listed_id<std::uint64_t>(cell);
      if (!id) return std::nullopt;
      return search(*id, [&](std::size_t i) { return static_cast<std::uint64_t>(id_at(i)); });
    }
    const auto id = listed_id<std::int64_t>(cell);
    return id ? search(*id, id_at) : std::nullopt;
  }

  // Without a header a name may hold anything but a tab, and numbers may share a line. Returns
  // whether the row is a header.
  bool read_first_row(std::string_view block, const CsvRow& row) {
    has_begun_ = true;
    const std::string& whole = row.cells[0];
    if (world_.any(row.cells.size() == 1 && find(whole).has_value())) return false;
    const std::size_t mark = std::min(whole.find_first_of(",;"), whole.size());
    if (row.cells.size() == 1 && title_rank(whole) == 0 &&
        (mark < whole.size() || whole.find(' ') != whole.npos))
      separator_ = mark < whole.size() ? whole[mark] : ' ';
    const std::vector<CsvRow> rows = parse_csv(block, separator_);
    const auto first = std::ranges::find(rows, row.line, &CsvRow::line);
    if (first != rows.end()) column_ = column_under(*first);
    if (!column_ && ids_.has_names()) separator_ = '\t';
    is_csv_ = is_csv_ || separator_ == ',' || separator_ == ';';
    return column_.has_value();
  }

  // Data frames save their row numbers under an empty title.
  std::optional<std::size_t> column_under(const CsvRow& row) const {
    const std::vector<std::string>& titles = row.cells;
    const auto best = std::ranges::max_element(titles, {}, title_rank);
    if (title_rank(*best) > 0) return to_size(best - titles.begin());
    if (titles.size() == 2 && titles[0].empty()) return 1;
    if (ids_.has_names() || titles[0].find_first_of("0123456789") != std::string::npos)
      return std::nullopt;
    if (titles.size() > 1)
      throw content_error(source_.name, row.line,
                          "has several columns, and none with the title 'vertex'");
    ids_.context().warn(
        fmt::format("{}: takes '{}' for a header", source_.name, titles[0].substr(0, 200)));
    return 0;
  }

  void take(std::string_view block) {
    std::optional<std::size_t> header;
    std::vector<CsvRow> rows;
    const auto parse = [&] {
      rows = world_.together([&] { return parse_csv(block, separator_); });
      std::erase_if(rows, [&](const CsvRow& row) {
        return row.cells == std::vector{std::string()} || is_remark(row.cells[0]) ||
               row.line == header;
      });
    };
    parse();
    if (!has_begun_ && !rows.empty()) {
      if (read_first_row(block, rows.front())) header = rows.front().line;
      parse();
    }
    std::vector<std::pair<std::string_view, std::size_t>> cells;
    for (CsvRow& row : rows) {
      if (column_) row.cells = {*column_ < row.cells.size() ? row.cells[*column_] : ""};
      while (row.cells.size() > 1 && row.cells.back().empty()) row.cells.pop_back();
      if (row.cells.size() > 1 && (rows.size() > 1 || lines_ > 0)) {
        throw content_error(source_.name, lines_ + row.line,
                            "has several fields; put one vertex on each line, or a header with "
                            "'vertex' above their column");
      }
      for (const std::string& cell : row.cells) cells.emplace_back(cell, lines_ + row.line);
    }
    std::vector<int> is_known(cells.size());
    world_.together([&] {
      for (std::size_t i = 0; i < cells.size(); ++i) {
        const std::optional<Index> index = find(cells[i].first);
        is_known[i] = index ? 1 : 0;
        if (index) found_.push_back(*index);
      }
    });
    world_.sum_each<int>(is_known);
    const auto unknown = to_size(std::ranges::find(is_known, 0) - is_known.begin());
    if (unknown == cells.size()) return;
    throw content_error(
        source_.name, cells[unknown].second,
        fmt::format("the graph has no vertex '{}'{}", cells[unknown].first.substr(0, 200),
                    unknown == 0 && lines_ == 0 && !column_
                        ? "; if that is a header, give its column the title 'vertex'"
                        : ""));
  }

  const IdTable& ids_;
  const Source& source_;
  const Communicator& world_ = ids_.context().world();
  Partition ranges_ = ranges_of(ids_);
  bool is_csv_ = source_.name.find(".csv") != std::string::npos;
  char separator_ = '\t';
  bool has_begun_ = false;
  std::optional<std::size_t> column_;  // Under a header.
  std::size_t lines_ = 0;              // Before the block.
  std::vector<Index> found_;
};

}  // namespace

VertexValues<Index> read_vertices(const Graph& graph, const std::string& path) {
  const SavedPipe pipe(graph.context(), path);
  return listed_vertices(graph, VertexListReader(graph.ids(), pipe.source()).read());
}

}  // namespace skerry
