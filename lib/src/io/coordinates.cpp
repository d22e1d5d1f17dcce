// The bodies of Matrix Market and DIMACS files, which have one entry on each line.

#include <fmt/format.h>

#include <limits>
#include <type_traits>
#include <variant>

#include "io/numbers.hpp"
#include "io/scanner.hpp"

namespace skerry::detail {
namespace {

using Complex = std::complex<double>;

template <class Value>
constexpr bool is_pattern = std::is_same_v<Value, std::monostate>;

template <class Parse>
void with_value_type(ValueKind kind, Parse&& parse) {
  if (kind == ValueKind::none) parse(std::monostate{});
  if (kind == ValueKind::real) parse(double{});
  if (kind == ValueKind::integer) parse(std::int64_t{});
  if (kind == ValueKind::complex) parse(Complex{});
}

// The value that takes up the fields from `first` to the last.
template <class Value>
Value read_value(const Fields& fields, std::size_t first, const Layout& layout) {
  const std::size_t expected = first + (std::is_same_v<Value, Complex> ? 2 : 1);
  if (fields.size() > expected) {
    throw BadLine(fmt::format("found {} fields, expected {}", fields.size(),
                              is_pattern<Value> ? first : expected));
  }
  if constexpr (is_pattern<Value>) {
    if (fields.size() > first) {
      read_real(fields[first], "nothing, or the value", layout.decimal);
      if (layout.refuses_values) {
        throw BadLine(fmt::format(
            "found the value {}, but the head of the file says that there are none; mend that, or "
            "give --unweighted",
            shown(fields[first])));
      }
    }
    return {};
  } else if constexpr (std::is_same_v<Value, Complex>) {
    return {read_real(fields[first], "the real part", layout.decimal),
            read_real(fields[first + 1], "the imaginary part", layout.decimal)};
  } else if constexpr (std::is_same_v<Value, double>) {
    return read_real(fields[first], "the value", layout.decimal);
  } else {
    // A skew-symmetric matrix also holds the negative of each value.
    const Value most = std::numeric_limits<Value>::max();
    return read_integer(fields[first], "the value",
                        layout.symmetry == Symmetry::skew ? -most : -most - 1, most);
  }
}

template <class Value>
void add(Tuple place, Value value, const Layout& layout, Chunk& chunk) {
  chunk.tuples.push_back(place);
  if (!layout.keep_values) return;
  if constexpr (std::is_same_v<Value, double>) chunk.reals.push_back(value);
  if constexpr (std::is_same_v<Value, std::int64_t>) chunk.integers.push_back(value);
  if constexpr (std::is_same_v<Value, Complex>) chunk.complexes.push_back(value);
}

// False if the line holds no entry.
bool split_entry(std::string_view line, const Layout& layout, Fields& fields) {
  if (is_remark(line)) return false;
  // DIMACS has comments, and the weights or roles of vertices.
  if (layout.line_tag != '\0' && (is_tagged(line, 'c') || is_tagged(line, 'n'))) return false;
  fields.split(line);
  fields.drop_comment();
  if (fields.empty()) return false;
  if (layout.line_tag != '\0' && lower_case(fields[0]) != std::string(1, layout.line_tag)) {
    throw BadLine(fmt::format("found {}, expected a line that starts with '{}' or 'c'", shown(line),
                              layout.line_tag));
  }
  return true;
}

template <class Value>
void parse_coordinates_of(std::string_view block, const Layout& layout, Chunk& chunk) {
  const bool tagged = layout.line_tag != '\0';
  const auto scan = [&](Scanner& line) {
    Index row = 0;
    Index column = 0;
    Value value{};
    if (tagged && !(line.letter(layout.line_tag) && line.separator())) return false;
    if (!line.index(layout.rows, row)) return false;
    if (!layout.is_vector && !(line.separator() && line.index(layout.columns, column)))
      return false;
    if constexpr (!is_pattern<Value>) {
      if (!line.separator() || !line.number(value)) return false;
    }
    if (!line.line_end()) return false;
    add({row, column}, value, layout, chunk);
    return true;
  };
  Fields fields(layout.separator);
  const auto parse = [&](std::string_view line) {
    if (!split_entry(line, layout, fields)) return;
    std::size_t next = tagged ? 1 : 0;
    const Index row = read_index(fields[next++], tagged ? "the tail" : "the row", layout.rows);
    const Index column =
        layout.is_vector
            ? 0
            : read_index(fields[next++], tagged ? "the head" : "the column", layout.columns);
    add({row, column}, read_value<Value>(fields, next, layout), layout, chunk);
  };
  for_each_line(block, layout, chunk, scan, parse);
  chunk.tally.records = chunk.tuples.size();
}

template <class Value>
void parse_array_of(std::string_view block, const Layout& layout, Chunk& chunk) {
  const auto add_unless_zero = [&](Value value) {
    const auto position = static_cast<Index>(chunk.tally.records++);
    if (value != Value{}) add({position, 0}, value, layout, chunk);
  };
  const auto scan = [&](Scanner& line) {
    Value value{};
    if (!line.number(value) || !line.line_end()) return false;
    add_unless_zero(value);
    return true;
  };
  Fields fields(layout.separator);
  const auto parse = [&](std::string_view line) {
    if (!split_entry(line, layout, fields)) return;
    add_unless_zero(read_value<Value>(fields, 0, layout));
  };
  for_each_line(block, layout, chunk, scan, parse);
}

}  // namespace

void parse_coordinates(std::string_view block, const Layout& layout, Chunk& chunk) {
  with_value_type(layout.value_kind,
                  [&]<class Value>(Value) { parse_coordinates_of<Value>(block, layout, chunk); });
}

void parse_array(std::string_view block, const Layout& layout, Chunk& chunk) {
  with_value_type(layout.value_kind, [&]<class Value>(Value) {
    if constexpr (!is_pattern<Value>) parse_array_of<Value>(block, layout, chunk);
  });
}

}  // namespace skerry::detail
