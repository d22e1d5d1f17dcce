// The head of a Matrix Market file: a banner, comments, and a line of sizes.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "io/formats.hpp"
#include "io/numbers.hpp"

namespace skerry::detail {
namespace {

// The banner's words after the first, if the line is one.
std::optional<std::string> banner_words(std::string_view line) {
  std::string words = lower_case(line.substr(0, 200));
  std::replace_if(
      words.begin(), words.end(), [](char c) { return c == ',' || c == ';' || c == '"'; }, ' ');
  words = trim(words);
  constexpr std::string_view name = "matrixmarket";
  const std::size_t start = words.find_first_not_of("% ");
  if (start == 0 || start == words.npos || words.compare(start, name.size(), name) != 0) {
    return std::nullopt;
  }
  return words.substr(start + name.size());
}

// Which of the choices a word of the banner is.
std::size_t choose(std::string_view word, std::initializer_list<std::string_view> choices) {
  const auto* found = std::find(choices.begin(), choices.end(), word);
  if (found != choices.end()) return static_cast<std::size_t>(found - choices.begin());
  throw BadLine(fmt::format("found {} in the banner, expected one of {}", shown(word),
                            fmt::join(choices.begin(), choices.end(), ", ")));
}

void read_banner(const std::string& banner, Layout& layout) {
  Fields words(' ');
  words.split(banner);
  layout.is_vector = choose(words[0], {"matrix", "vector"}) == 1;
  if (choose(words[1], {"coordinate", "array"}) == 1) layout.format = Format::array;
  if (words[2] == "unsigned-integer") {
    layout.value_kind = ValueKind::integer;
  } else if (words[2] != "double") {
    layout.value_kind =
        static_cast<ValueKind>(choose(words[2], {"pattern", "real", "integer", "complex"}));
  }
  if (!layout.is_vector || words.size() > 3) {
    layout.symmetry = static_cast<Symmetry>(
        choose(words[3], {"general", "symmetric", "skew-symmetric", "hermitian"}));
  }
  if (layout.symmetry == Symmetry::hermitian && layout.value_kind != ValueKind::complex) {
    layout.symmetry = Symmetry::symmetric;
  }
  // The banner has the last word: some published patterns still have their values.
  layout.refuses_values = false;
  if (layout.value_kind == ValueKind::none &&
      (layout.format == Format::array || layout.symmetry == Symmetry::skew)) {
    throw BadLine("found 'pattern', but an array or a skew-symmetric matrix needs values");
  }
}

// The values in the columns before `column` of an array, which leaves out what symmetry implies.
Index values_before(const Layout& layout, Index column) {
  if (layout.symmetry == Symmetry::general) return column * layout.rows;
  const Index height = layout.symmetry == Symmetry::skew ? layout.rows - 1 : layout.rows;
  return column * height - column * (column - 1) / 2;
}

std::uint64_t read_sizes(const Fields& sizes, Layout& layout) {
  std::size_t next = 0;
  layout.rows = read_integer(sizes[next++], "the number of rows", 0, max_dimension);
  layout.columns =
      layout.is_vector ? 1 : read_integer(sizes[next++], "the number of columns", 0, max_dimension);
  if (layout.symmetry != Symmetry::general && layout.rows != layout.columns) {
    throw BadLine(fmt::format("found {} x {}, but the banner's symmetry needs a square matrix",
                              layout.rows, layout.columns));
  }
  Index count = 0;
  if (layout.format == Format::coordinate) {
    count =
        read_integer(sizes[next++], "the number of entries", 0, std::numeric_limits<Index>::max());
  } else if (layout.rows > 0 && layout.columns > max_dimension / layout.rows) {
    throw BadLine(fmt::format("found {} x {}, but an array can have at most 2^48 values",
                              layout.rows, layout.columns));
  } else {
    count = values_before(layout, layout.columns);
  }
  if (sizes.size() > next) {
    throw BadLine(fmt::format("found {} sizes, expected {}", sizes.size(), next));
  }
  return static_cast<std::uint64_t>(count);
}

// Without a banner, the first entry shows whether there are values.
void guess_banner(const TextHead& head, std::size_t size_line, Layout& layout) {
  Fields entry(layout.separator);
  entry.try_split(head[head.skip_remarks(size_line + 1)]).drop_comment();
  layout.value_kind = entry.size() == 2   ? ValueKind::none
                      : entry.size() == 4 ? ValueKind::complex
                                          : ValueKind::real;
  layout.advice = "; there is no banner, so if this is a list of edges, give --format edges";
}

}  // namespace

std::optional<std::size_t> find_banner(const TextHead& head) {
  for (std::size_t i = 0, title = 0; i < head.size() && title <= longest_title; ++i) {
    if (banner_words(head[i])) return i;
    if (!is_remark(head[i])) ++title;
  }
  return std::nullopt;
}

void describe_matrix_market(const TextHead& head, Layout& layout) {
  const auto banner = find_banner(head);
  if (banner) {
    head.blame(*banner, [&] { read_banner(banner_words(head[*banner]).value_or(""), layout); });
  }
  const std::size_t size_line = head.skip_remarks(banner ? *banner + 1 : 0);
  layout.separator = separator_in(head[size_line]);
  if (layout.separator == ';' && !layout.decimal.stated) layout.decimal.mark = ',';
  if (!banner) guess_banner(head, size_line, layout);
  try {
    Fields sizes(layout.separator);
    sizes.split(head[size_line]);
    sizes.drop_comment();
    layout.claim = {read_sizes(sizes, layout), size_line + 1};
  } catch (const BadLine& bad) {
    throw head.error(size_line, bad.what() + layout.advice);
  }
  head.start_body(size_line + 1, layout);
}

Tuple array_place(const Layout& layout, Index position) {
  if (layout.symmetry == Symmetry::general) return {position % layout.rows, position / layout.rows};
  // Solves values_before(column) = position, and then mends the rounding.
  const Index below_diagonal = layout.symmetry == Symmetry::skew ? 1 : 0;
  const double half = static_cast<double>(layout.rows - below_diagonal) + 0.5;
  auto column =
      static_cast<Index>(half - std::sqrt(half * half - 2 * static_cast<double>(position)));
  while (values_before(layout, column) > position) --column;
  while (values_before(layout, column + 1) <= position) ++column;
  return {column + below_diagonal + position - values_before(layout, column), column};
}

}  // namespace skerry::detail
