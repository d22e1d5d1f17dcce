// Which line of a table is its header, and which is its first row.

#include "io/lists/table_top.hpp"

#include <fmt/format.h>

#include "io/lists/vertex_ids.hpp"
#include "io/numbers.hpp"

namespace skerry::detail {
namespace {

Titles titles_in(const Fields& cells) {
  Titles titles;
  for (std::size_t i = 0; i < cells.size(); ++i) titles.push_back(cells.field(i).unquoted());
  return titles;
}

std::string_view without_marks(std::string_view comment) {
  comment = trim(comment);
  return comment.substr(std::min(comment.find_first_not_of("#% \t"), comment.size()));
}

bool has_two_fields(const SampledRow& row) {
  return row.cells.width() > 1;
}

// As `user1` and `user27` do, or `A` and `B`.
bool look_alike(std::string_view first, std::string_view second) {
  const auto without_digits = [](std::string_view name) {
    std::string rest(name);
    std::erase_if(rest, [](char c) { return c >= '0' && c <= '9'; });
    return rest.size() < name.size() ? std::optional(rest) : std::nullopt;
  };
  const std::size_t stem = first.size() - 1;
  return (first.size() == second.size() && first.substr(0, stem) == second.substr(0, stem)) ||
         (without_digits(first) && without_digits(first) == without_digits(second));
}

bool looks_like_rows(const SampledRow& line, const Sample& rows, EndColumns ends) {
  const auto has_like = [&](std::string_view name) {
    return rows.count([&](const SampledRow& row) {
      return look_alike(name, row[ends.source]) || look_alike(name, row[ends.target]);
    }) > 0;
  };
  return has_like(line[ends.source]) && has_like(line[ends.target]);
}

// R's write.table has no title for the names of its rows.
bool has_row_names(const Sample& rows) {
  if (rows.kind(0) != CellKind::whole) return false;
  const Fields& first = rows.rows().front().cells;
  return (first.field(0).quoted && !first.field(1).quoted) || rows.kind(1) == CellKind::word ||
         (rows.counts_rows(0) && rows.shared(1, 2) > rows.shared(0, 1));
}

// As pandas does without titles. Above numbers, the same line is an edge.
bool numbers_the_columns(const Sample& rows) {
  if (rows.rows().size() < 2) return false;
  const SampledRow& line = rows.rows().front();
  for (std::size_t column = 0; column < rows.width(); ++column) {
    if (line[column] != std::to_string(column)) return false;
  }
  return rows.count([](const SampledRow& row) { return is_real(row[0]) || is_real(row[1]); }) == 1;
}

class TopFinder {
 public:
  TopFinder(const TextHead& head, const WantedColumns& wanted, const ReadOptions& options,
            const Layout* first)
      : head_(head),
        wanted_(wanted),
        is_settled_(!wanted.empty() || !options.format.empty()),
        first_(first),
        carries_on_(first != nullptr && !first->table.titles.empty()) {}

  TableTop find() const {
    std::optional<TableTop> top = header_by_its_words();
    if (!top) top = top_by_the_rows();
    if (top->header && top->titles.size() + 1 == top->rows.width() && has_row_names(top->rows)) {
      top->titles.insert(top->titles.begin(), "");
    }
    return std::move(*top);
  }

 private:
  // One of the first lines names both ends, or else one of the opening comments does.
  std::optional<TableTop> header_by_its_words() const {
    const std::size_t opening = head_.skip_remarks(0);
    std::size_t i = opening;
    for (std::size_t title = 0; i < head_.size() && title <= longest_title; ++title) {
      if (auto top = as_header(i, i > opening)) {
        if (!stands_below_rows(*top)) return top;
        break;
      }
      i = head_.skip_remarks(i + 1);
    }
    // The comment may follow a title.
    if (auto top =
            starts_comment(head_[opening + 1]) ? as_header(opening + 1, true) : std::nullopt) {
      if (Fields(top->rows.separator()).try_split(head_[opening]).size() != top->titles.size())
        return top;
    }
    constexpr std::size_t longest_preamble = 1000;
    for (i = std::min(opening, longest_preamble); i-- > 0;) {
      if (auto top = as_header(i, false)) return top;
    }
    return opening > 0 ? as_caption(opening - 1) : std::nullopt;
  }

  // A comment of other words is a header if it is as wide as the rows, and ends with a measure.
  std::optional<TableTop> as_caption(std::size_t i) const {
    Sample rows = sample_from(head_, i + 1);
    const Titles titles = titles_in(Fields(rows.separator()).try_split(without_marks(head_[i])));
    if (titles.size() < 3 || titles.size() != rows.width() || !names_a_measure(titles.back()) ||
        !is_numeric(rows.kind(titles.size() - 1)))
      return std::nullopt;
    return TableTop{std::move(rows), i, titles};
  }

  std::optional<TableTop> as_header(std::size_t i, bool is_below_others) const {
    const bool is_commented = starts_comment(trim(head_[i]));
    const std::string_view text = is_commented ? without_marks(head_[i]) : head_[i];
    for (const char separator : {'\t', ';', ',', '|', ' '}) {
      const SampledRow line{i, Fields(separator).try_split(text), {}};
      const Titles titles = titles_in(line.cells);
      const std::optional<EndColumns> ends = ends_in(titles);
      if (!ends || ends->evidence == EndColumns::Evidence::faint) continue;
      Sample rows(head_, i + 1, separator);
      if (separator == ' ' || !rows.mostly(has_two_fields)) rows = sample_from(head_, i + 1);
      if (rows.empty()) rows = Sample(head_, head_.size(), separator);

      // A sentence may have `from` and `to` in it too.
      const bool leads = std::max(ends->source, ends->target) == 1;
      const bool fits =
          is_commented ? titles.size() == rows.width()
                       : separator != ' ' || leads || titles.size() <= rows.width() || rows.empty();
      const bool may_be_edge =
          !ends->is_certain() || ends->is_numbered ||
          std::ranges::any_of(titles, [](auto& cell) { return is_real(cell); });
      const bool is_edge = may_be_edge && (rows.has_vertex_of(line, ends->source, ends->target) ||
                                           looks_like_rows(line, rows, *ends) ||
                                           (is_below_others && follows_its_like(line, separator)));
      const bool has_measure = std::ranges::any_of(titles, names_a_measure);
      if (fits && !is_edge && (leads || ends->is_certain() || has_measure))
        return TableTop{std::move(rows), i, titles};
    }
    return std::nullopt;
  }

  bool follows_its_like(const SampledRow& line, char separator) const {
    const std::string_view above = head_[line.line - 1];
    return !is_remark(above) && Fields(separator).try_split(above).size() == line.cells.size();
  }

  std::optional<EndColumns> ends_in(const Titles& titles) const {
    if (titles.size() < 2) return std::nullopt;
    const auto source = wanted_.names_the_ends() ? wanted_.find(0, titles) : std::nullopt;
    const auto target = wanted_.names_the_ends() ? wanted_.find(1, titles) : std::nullopt;
    if (source && target) return EndColumns{*source, *target, EndColumns::Evidence::certain};
    if (carries_on_) {
      const Table& table = first_->table;
      const auto source_again = column_titled(titles, table.titles[table.source]);
      const auto target_again = column_titled(titles, table.titles[table.target]);
      if (source_again && target_again)
        return EndColumns{*source_again, *target_again, EndColumns::Evidence::certain};
    }
    const std::vector<EndColumns> pairs = ends_named_by(titles);
    return pairs.empty() ? std::nullopt : std::optional(pairs.front());
  }

  // Then what is above is no title. In a later part, the header may just be repeated.
  bool stands_below_rows(const TableTop& top) const {
    if (top.line() <= head_.skip_remarks(0)) return false;
    const Sample all(head_, head_.skip_remarks(0), top.rows.separator());
    for (std::size_t i = head_.skip_remarks(0); i < top.line(); i = head_.skip_remarks(i + 1)) {
      const SampledRow above{i, Fields(top.rows.separator()).try_split(head_[i]), {}};
      const bool is_row =
          (whole_number(above[0]) && whole_number(above[1])) ||
          (above.cells.size() > 1 &&
           (above.cells.size() == top.titles.size() ? all : top.rows).has_vertex_of(above, 0, 1));
      if (!is_row) continue;
      if (carries_on_ || (!wanted_.empty() && !wanted_.names_the_ends())) return true;
      throw head_.error(i,
                        fmt::format("found {}, which looks like an edge, above the header in line "
                                    "{}; put a # and a blank before a title, or give --columns 1,2",
                                    shown(trim(head_[i])), head_.number_of(top.line())));
    }
    return false;
  }

  // Lines that cannot be rows are a title, and the last of them may be a header of other words.
  TableTop top_by_the_rows() const {
    TableTop top{Sample(head_, 0, first_ != nullptr ? first_->separator : ' ')};
    if (top.rows.separator() == ' ' || !top.rows.mostly(has_two_fields))
      top.rows = sample_from(head_, 0);
    const Sample lower = top.rows.lower_part();
    std::optional<SampledRow> above;
    for (std::size_t titles = 0; !top.rows.empty() && titles < longest_title;) {
      const SampledRow& line = top.rows.rows().front();
      const bool is_marked = is_remark(head_[line.line]);
      const bool has_header = carries_on_ || (above && is_as_wide(*above, top.rows));
      if (is_marked ? !is_comment(line, top.rows, lower, has_header)
                    : !is_title(line, top.rows, lower))
        break;
      SampledRow skipped = top.rows.pop();
      if (is_marked) continue;
      above = std::move(skipped);
      ++titles;
    }
    if (!above && numbers_the_columns(top.rows)) {
      top.rows.pop();
    } else if (above && is_as_wide(*above, top.rows)) {
      top.header = above->line;
      top.titles = titles_in(above->cells);
    } else if (top.rows.kind(0) == CellKind::whole && top.rows.kind(1) == CellKind::whole) {
      if (!carries_on_) read_counts(top);
    } else if (wanted_.empty() && (first_ == nullptr || carries_on_)) {
      doubt_first_names(top);
    }
    return top;
  }

  static bool is_as_wide(const SampledRow& line, const Sample& rows) {
    const std::size_t cells = line.cells.size();
    if (cells < 2) return false;
    if (cells + 1 == rows.width()) return has_row_names(rows);
    return rows.separator() == ' ' ? cells == rows.width() : cells >= rows.width();
  }

  static bool has_word_above_numbers(const SampledRow& line, const Sample& lower) {
    constexpr std::size_t widest = 16;
    for (std::size_t column = 0; column < std::min(line.cells.size(), widest); ++column) {
      const CellKind below = lower.kind(column);
      const bool is_no_name =
          below == CellKind::whole || below == CellKind::date || (column > 1 && is_numeric(below));
      if (kind_of(line[column]) == CellKind::word && is_no_name) return true;
    }
    return false;
  }

  // A line that is only half right is a row, so that its mistake is reported.
  bool is_title(const SampledRow& line, const Sample& rows, const Sample& lower) const {
    if (rows.rows().size() == 1) return false;
    if (line[0].empty() && line.cells.size() > 2 &&
        lower.count([](const SampledRow& row) { return row[0].empty(); }) == 0 &&
        (rows.rows()[1][0] == line[1] || lower.counts_rows(0) || !is_real(line[2]))) {
      return true;
    }
    for (const std::size_t end : {0U, 1U}) {
      if (lower.kind(end) == CellKind::whole && whole_number(line[end])) return false;
    }
    if (lower.kind(0) == CellKind::whole && lower.kind(1) == CellKind::whole) {
      const bool follows_names = first_ != nullptr && first_->named && !carries_on_;
      return line.cells.size() != lower.width() ||
             !(follows_names || rows.has_vertex_of(line, 0, 1));
    }
    const bool is_odd = line.cells.size() == 1 || has_word_above_numbers(line, lower);
    return is_odd && !rows.has_vertex_of(line, 0, 1);
  }

  // Above names, a line that starts with `#` or `%` may as well be an edge. Below a header, it is
  // one if it fits.
  bool is_comment(const SampledRow& line, const Sample& rows, const Sample& lower,
                  bool has_header) const {
    if (line.cells.size() != lower.width() || has_word_above_numbers(line, lower)) return true;
    if (has_header || !is_plain_comment(head_[line.line])) return false;
    const auto has_its_name = [&](const SampledRow& row) {
      return row.line != line.line && (row[0] == line[0] || row[1] == line[0]);
    };
    if (rows.count(has_its_name) > 0) return false;
    if (!rows.has_vertex_of(line, 0, 1)) return true;
    throw head_.error(
        line.line, fmt::format("{} may be a comment or an edge; delete it, or put its first name "
                               "in quotes",
                               shown(trim(head_[line.line]))));
  }

  // A header of other words above names shows only in that no other line has them.
  void doubt_first_names(TableTop& top) const {
    if (top.rows.empty()) return;
    Sample below = top.rows;
    const SampledRow line = below.pop();
    const EndColumns ends =
        carries_on_ ? EndColumns{first_->table.source, first_->table.target} : EndColumns{};
    bool has_number = !line.attributes.empty();
    for (std::size_t column = 0; column < line.cells.size(); ++column)
      has_number |= column != ends.source && column != ends.target && is_real(line[column]);
    const std::string_view source = line[ends.source];
    const std::string_view target = line[ends.target];
    if (has_number || target.empty() || source == target ||
        below.has_vertex_of(line, ends.source, ends.target))
      return;
    if (looks_like_rows(line, below, ends) && ends_named_by(titles_in(line.cells)).empty()) return;
    const auto name = [&](std::size_t end) {
      std::vector<char> text;
      head_.blame(line.line,
                  [&] { add_name(line.cells.field(end), "a name", below.separator(), text); });
      return std::string(text.begin(), text.end() - 1);
    };
    const Error refusal = head_.error(
        line.line,
        fmt::format("{} may be {} or an edge, since no other line has these names; give --columns "
                    "'{},{}' if it is a header, or --columns 1,2 if it is an edge",
                    shown(trim(head_[line.line])),
                    is_remark(head_[line.line]) ? "a comment, a header" : "a header", source,
                    target));
    top.doubt = {refusal.what(), name(ends.source), name(ends.target)};
  }

  // Many programs open a list with the counts of its vertices and edges, on one line or two.
  void read_counts(TableTop& top) const {
    std::vector<std::uint64_t> counts;
    Sample below = top.rows;
    const std::size_t line = top.line();
    while (below.rows().size() > 1 && counts.size() < 2 &&
           (counts.empty() || below.rows()[0].cells.size() == 1)) {
      const SampledRow row = below.pop();
      for (std::size_t i = 0; i < row.cells.size(); ++i) {
        const auto count = whole_number(row[i]);
        if (!count || count->negative || !row.attributes.empty()) return;
        counts.push_back(count->bits);
      }
    }
    if (counts.empty() || counts.size() > 3) return;

    const std::uint64_t sources = below.largest(0);
    const std::uint64_t targets = below.largest(1);
    const std::uint64_t largest = std::max(sources, targets);
    const std::uint64_t edges = counts.back();
    const bool counts_edges =
        head_.is_whole() ? edges == below.rows().size() : edges >= below.rows().size();
    if (counts.size() == 1) {
      const bool counts_vertices = edges >= largest && (!head_.is_whole() || edges - largest < 2);
      if (counts_vertices || counts_edges) top.rows = std::move(below);
      return;
    }
    const bool is_rectangle = counts.size() == 3 && counts[0] != counts[1];
    const bool covers = !is_rectangle      ? counts[0] >= largest
                        : head_.is_whole() ? counts[0] == sources && counts[1] == targets
                                           : counts[0] >= sources && counts[1] >= targets;
    if (!covers || !counts_edges) return;
    if (top.rows.rows()[0].cells.size() < std::min<std::size_t>(below.width(), 3)) {
      top.rows = std::move(below);
      top.claim = {edges, head_.number_of(line)};
    } else if (!is_settled_) {
      const Error refusal = head_.error(
          line, fmt::format("{} may be an edge, or the size of what follows; {}, or give --format "
                            "edges if it is an edge",
                            shown(trim(head_[line])),
                            counts.size() == 3 ? "give --format mtx for a matrix"
                                               : "put a # before counts"));
      if (counts.size() > below.width()) throw Error(refusal);
      top.doubt = {.refusal = refusal.what(), .records = edges + 1};
    }
  }

  const TextHead& head_;
  const WantedColumns& wanted_;
  bool is_settled_;
  const Layout* first_;
  bool carries_on_;  // Unless it has a header of its own, the first part's holds.
};

}  // namespace

TableTop find_top(const TextHead& head, const WantedColumns& wanted, const ReadOptions& options,
                  const Layout* first) {
  return TopFinder(head, wanted, options, first).find();
}

}  // namespace skerry::detail
