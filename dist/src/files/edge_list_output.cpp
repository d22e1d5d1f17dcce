#include "files/edge_list_output.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "files/ids/labels.hpp"
#include "files/matrix_market_output.hpp"
#include "skerry/csv.hpp"
#include "skerry/detail/degrees.hpp"
#include "skerry/detail/io/layout.hpp"
#include "skerry/semiring.hpp"

namespace skerry::detail {
namespace {

template <class Test>
bool any_name(const IdTable& ids, Test test) {
  if (!ids.has_names()) return false;
  const NameList& names = ids.piece()->names;
  bool found = false;
  for (std::size_t i = 0; i < names.size() && !found; ++i) found = test(names[i]);
  return ids.context().world().any(found);
}

bool may_be_number(std::string_view name) {
  return name.find_first_not_of("+-.:0123456789eEdD") == name.npos;
}

bool is_plain_number(std::string_view name) {
  return name.find_first_not_of("0123456789") == name.npos && (name[0] != '0' || name == "0");
}

class EdgeListWriter {
 public:
  EdgeListWriter(const Entries& entries, const Output& output, bool is_plain)
      : entries_(entries),
        is_plain_(is_plain),
        separator_(output.format == OutputFormat::commas   ? ','
                   : output.format == OutputFormat::spaces ? ' '
                                                           : '\t'),
        marks_all_(is_table() && entries.ids.has_names() &&
                   !any_name(entries.ids, std::not_fn(is_plain_number))),
        text_(entries.context, output) {}

  // All that a reader needs to get the same graph back.
  void append_head() {
    const IdTable& ids = entries_.ids;
    const bool empty = !world().any(!entries_.tuples.empty());
    std::string head = is_table() ? "" : is_undirected() ? "% sym\n" : empty ? "% asym\n" : "";
    if (!is_table() && ids.has_names() && (empty || any_name(ids, may_be_number)))
      head += "% names\n";
    if (is_plain_) head.clear();
    if (is_plain_ || is_table() || ids.has_names()) {
      head += fmt::format("source{}target", separator_);
      if (has_weights()) head += fmt::format("{}weight", separator_);
      head += is_table() && is_undirected() ? ",type\n" : "\n";
    }
    text_.append_once(head);
  }

  void append_edges() {
    std::size_t first = 0;
    const auto prepare = [&](std::size_t begin, std::size_t count) {
      first = begin;
      world().together([&] { vertices_.resize(2 * count); });
      parallel_for(entries_.context.threads(), count, [&](std::size_t i) {
        vertices_[2 * i] = entries_.tuples[begin + i].row();
        vertices_[2 * i + 1] = entries_.tuples[begin + i].column();
      });
      labels_.fetch(vertices_);
    };
    const auto append_edge = [&](std::size_t i, bool mirrored, std::string& text) {
      append_vertex(2 * i + (mirrored ? 1 : 0), text);
      text += separator_;
      append_vertex(2 * i + (mirrored ? 0 : 1), text);
      append_value(entries_, first + i, mirrored, separator_, text);
      end_row(text);
    };
    text_.stream_lines(entries_.tuples.size(), prepare, [&](std::size_t i, std::string& text) {
      append_edge(i, false, text);
      // An edge list has no word for skew symmetry.
      if (entries_.symmetry == Symmetry::skew && !entries_.tuples[first + i].is_loop())
        append_edge(i, true, text);
    });
  }

  // A CSV file has no comments, so there each gets a row with an empty target.
  void append_isolated() {
    const Partition pieces = Partition::even(entries_.rows, world().size());
    const Buffer<LocalIndex> degrees =
        count_degrees(entries_, pieces, Ends::both, entries_.context.threads());
    std::vector<Index> isolated;
    world().together([&] {
      for (std::size_t i = 0; i < degrees.size(); ++i) {
        if (degrees[i] == 0) isolated.push_back(pieces.index(world().rank(), i));
      }
    });
    const auto prepare = [&](std::size_t begin, std::size_t count) {
      labels_.fetch(std::span(isolated).subspan(begin, count));
    };
    text_.stream_lines(isolated.size(), prepare, [&](std::size_t i, std::string& text) {
      if (!is_table()) text += isolated_mark;
      append_vertex(i, text);
      if (is_table()) text += has_weights() ? ",\"\"," : ",\"\"";
      end_row(text);
    });
  }

  void commit() { text_.commit(); }

 private:
  const Communicator& world() const { return entries_.context.world(); }
  bool is_table() const { return separator_ == ','; }
  bool is_undirected() const { return !is_plain_ && entries_.symmetry == Symmetry::symmetric; }
  bool has_weights() const { return entries_.values.index() != 0; }

  // Only in a `.csv` do quotes tell a name from a number, and is a mark of text undone.
  void append_vertex(std::size_t i, std::string& text) const {
    if (!entries_.ids.has_names()) return labels_.append(i, text);
    const std::string_view name = labels_.name(i);
    if (is_plain_ && separator_ == '\t') return void(text += name);
    if (is_table())
      return append_quoted(marks_all_ ? fmt::format("'{}", name) : marked_as_text(name), text);
    // Bare, these might pass for several fields, a header, a rule or a missing vertex.
    const bool is_unsafe = name.find_first_of(" \",;|#%\\{") != name.npos || name == "source" ||
                           name == "target" || name == "NULL" || name == "NA" ||
                           name.find("---") != name.npos;
    if (is_unsafe) return append_quoted(name, text);
    text += name;
  }

  void end_row(std::string& text) const {
    if (is_table() && is_undirected()) text += ",Undirected";
    text += '\n';
  }

  const Entries& entries_;
  bool is_plain_;
  char separator_;
  bool marks_all_;  // Names that are all numbers would be read back as numbers.
  TextOutput text_;
  Labels labels_{entries_.ids};
  std::vector<Index> vertices_;
};

}  // namespace

bool can_list_isolated(const Entries& entries) {
  const std::size_t tuples = entries.context.world().sum(entries.tuples.size());
  return entries.rows == entries.columns && to_size(entries.rows) <= 16 * tuples + (1 << 24);
}

void write_edge_list(const Entries& entries, const Output& output, WriteOptions options) {
  if (std::holds_alternative<Buffer<Complex>>(entries.values)) {
    throw Error(Fault::bad_input,
                fmt::format("{} cannot hold complex values; write .mtx or .skb", output.name));
  }
  EdgeListWriter writer(entries, output, options.as_table);
  writer.append_head();
  writer.append_edges();
  if (options.isolated && !options.as_table && can_list_isolated(entries)) writer.append_isolated();
  writer.commit();
}

}  // namespace skerry::detail
