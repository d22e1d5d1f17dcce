// A seeded property: a random graph in a random dialect is read as that graph, or is refused.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <random>

#include "skerry/csv.hpp"
#include "skerry/detail/io/stream.hpp"
#include "support/files.hpp"

namespace skerry::test {
namespace {

enum class Header { none, known, unknown, commented };

struct Dialect {
  std::string separator;
  std::string line_end;
  Header header{};
  bool weighted{};
  bool quotes_all{};
  bool decimal_comma{};
  bool has_index{};
  bool has_notes{};
  bool is_shuffled{};
  bool has_title{};
};

// All ranks draw the same numbers. So do all compilers, if draws share no expression but a braced
// list.
class Dialects : public FileTest {
 protected:
  std::size_t below(std::size_t limit) { return random_() % limit; }
  bool sometimes() { return below(4) == 0; }
  std::string any_of(const Lines& choices) { return choices[below(choices.size())]; }

  Dialect any_dialect() {
    const auto header = static_cast<Header>(below(4));
    const std::string separator = any_of({",", ",", "\t", ";", "|", " "});
    const bool has_row = header == Header::known || header == Header::unknown;
    return {separator,
            any_of({"\n", "\r\n", "\r"}),
            header,
            below(2) == 0,
            sometimes(),
            separator == ";",
            has_row && separator != " " && sometimes(),
            header == Header::known && separator != " " && sometimes(),
            header == Header::known && sometimes(),
            sometimes()};
  }

  Lines any_vertices() {
    if (below(3) == 0) return {"0", "1", "2", "3", "10", "77", "-4", "5000000000"};
    if (sometimes()) return {"7", "007", "02134", "10001", "00", "12"};
    Lines names{"Ada", "Ben", "Cy", "Dee"};
    for (int extra = 0; extra < 4; ++extra) {
      names.push_back(
          any_of({"#cats", "# 1 fan", "% off", "%x", "Oban, Argyll", "a;b", "a|b", "5\" disk",
                  "'tis", "NA", "=1+1", "Île Verte", "灯", "weight", "c", "p", "{}", "x 1"}));
    }
    return names;
  }

  // As Python's csv module writes it.
  static std::string line_of(const Lines& cells, const Dialect& dialect) {
    std::string line;
    for (const std::string& cell : cells) {
      if (&cell != cells.data()) line += dialect.separator;
      if (dialect.quotes_all || cell.find_first_of("\"\n" + dialect.separator) != cell.npos) {
        append_quoted(cell, line);
      } else {
        line += cell;
      }
    }
    return line + dialect.line_end;
  }

  // Returns the text, and adds the edges.
  std::string any_table(const Dialect& dialect, const Lines& vertices, Lines& edges) {
    std::vector<Lines> rows{dialect.header == Header::unknown ? Lines{"member", "friend"}
                            : sometimes()                     ? Lines{"From", "To"}
                                                              : Lines{"source", "target"}};
    if (dialect.weighted) rows[0].push_back(any_of({"weight", "Distance(km)"}));
    if (dialect.has_notes) rows[0].emplace_back("note");
    for (std::size_t left = 4 + below(20); left > 0; --left) {
      Lines row{any_of(vertices), any_of(vertices)};
      edges.push_back(row[0] + ">" + row[1]);
      if (dialect.weighted) {
        row.push_back(fmt::format("{}", static_cast<double>(below(400)) / 4));
        edges.back() += "=" + row.back();
        if (dialect.decimal_comma) std::ranges::replace(row.back(), '.', ',');
      }
      if (dialect.has_notes) row.push_back(any_of({"", "by boat", "a,\nb,c", "\"so\""}));
      rows.push_back(row);
    }
    const auto turn = static_cast<std::ptrdiff_t>(dialect.is_shuffled ? below(rows[0].size()) : 0);
    std::string text = dialect.has_title ? any_of({"# Ferries", "Ferries"}) + dialect.line_end : "";
    const bool is_at_top = dialect.header == Header::none;
    for (std::size_t i = dialect.header == Header::none ? 1 : 0; i < rows.size(); ++i) {
      std::rotate(rows[i].begin(), rows[i].begin() + turn, rows[i].end());
      if (dialect.has_index) rows[i].insert(rows[i].begin(), i == 0 ? "" : std::to_string(i - 1));
      if (i == 0 && dialect.header == Header::commented) text += "# ";
      // Above all other rows, a mark and a blank do start a comment.
      if (i > 0 && is_at_top && rows[i][0].substr(1).starts_with(' ')) {
        text += line_of(
            rows[i],
            {.separator = dialect.separator, .line_end = dialect.line_end, .quotes_all = true});
        continue;
      }
      text += line_of(rows[i], dialect);
    }
    return text;
  }

 private:
  std::mt19937 random_{static_cast<unsigned>(world().size())};
};

TEST_F(Dialects, GiveTheSameGraphOrARefusal) {
  const int trials = world().size() == 1 ? 1500 : 60;
  int refused = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const Dialect dialect = any_dialect();
    const Lines vertices = any_vertices();
    Lines edges;
    Lines texts(sometimes() ? 2 : 1);
    for (std::size_t part = 0; part < texts.size(); ++part) {
      if (sometimes()) texts[part] = "\xEF\xBB\xBF";
      texts[part] += any_table(dialect, vertices, edges);
      save(fmt::format("{}/{}", trial, part),
           sometimes() ? detail::gzip(texts[part]) : texts[part]);
    }
    try {
      EXPECT_EQ(listed(read_edges(context, path(std::to_string(trial)))), edges)
          << fmt::format("{}", fmt::join(texts, "\n--\n"));
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), testing::HasSubstr(", line ")) << texts[0];
      ++refused;
    }
  }
  EXPECT_LT(refused, trials / 5);
  EXPECT_EQ(warnings(), Lines{});
}

}  // namespace
}  // namespace skerry::test
