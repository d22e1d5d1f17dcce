#include "skerry/detail/io/layout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <initializer_list>

#include "io/formats.hpp"
#include "skerry/detail/io/file.hpp"
#include "skerry/file_names.hpp"

namespace skerry::detail {
namespace {

using Words = std::initializer_list<std::string_view>;

void check_choice(std::string_view option, std::string_view value, Words choices) {
  if (value.empty() || std::find(choices.begin(), choices.end(), value) != choices.end()) return;
  throw Error(Fault::bad_input,
              fmt::format("--{} must be one of {}, not '{}'", option,
                          fmt::join(choices.begin(), choices.end(), ", "), value));
}

// The format that the option names, or else the one that the file's name suggests.
Format named_format(const Source& source, const std::string& option) {
  const std::string& file = source.member.empty() ? source.name : source.member;
  const std::string name = option.empty() ? plain_name(file) : "." + option;
  const auto ends_with = [&](Words endings) {
    return std::any_of(endings.begin(), endings.end(),
                       [&](std::string_view ending) { return name.ends_with(ending); });
  };
  if (ends_with({".mtx", ".mm"})) return Format::coordinate;
  if (ends_with({".gr", ".dimacs"})) return Format::dimacs;
  if (ends_with({".graph", ".mgraph", ".metis"})) return Format::metis;
  if (ends_with({".adj", ".adjlist", ".adjacency"})) return Format::adjacency;
  return Format::edges;
}

Layout blank_layout(Format format, const ReadOptions& options) {
  return {.format = format,
          .keep_values = options.values,
          .refuses_values = options.values && options.insists_on_values,
          .decimal = {options.decimal == "comma" ? ',' : '.', !options.decimal.empty()},
          .ids_are_stated = !options.ids.empty()};
}

}  // namespace

void check(const ReadOptions& options) {
  check_choice("format", options.format,
               {"mtx", "edges", "adjacency", "dimacs", "metis", "binary"});
  check_choice("ids", options.ids, {"numbers", "names"});
  check_choice("decimal", options.decimal, {"point", "comma"});
}

std::size_t longest_line(Format format) {
  // These two have all of a hub's neighbours on one line.
  return format == Format::metis || format == Format::adjacency ? 128 << 20 : 1 << 20;
}

Layout read_layout(const Source& source, const ReadOptions& options) {
  Layout layout = blank_layout(named_format(source, options.format), options);
  TextHead head(source, longest_line(layout.format));
  if (head.size() == 0) throw content_error(source.name, "is empty");
  if (options.format.empty()) {
    refuse_foreign_text(head);
    if (find_problem_line(head)) layout.format = Format::dimacs;
    if (find_banner(head)) layout.format = Format::coordinate;
  }

  if (layout.format == Format::coordinate) describe_matrix_market(head, layout);
  if (layout.format == Format::dimacs) describe_dimacs(head, layout);
  if (layout.format == Format::metis) describe_metis(head, layout);
  if (layout.format == Format::edges) describe_table(head, options, nullptr, layout);
  if (layout.format == Format::adjacency) describe_adjacency(head, options, layout);

  if (!options.columns.empty() && layout.format != Format::edges) {
    throw content_error(source.name, "--columns is for edge lists, and this is none");
  }
  if (options.ids == "names" && !layout.named) {
    throw content_error(source.name,
                        "--ids names does not apply: this format numbers its vertices");
  }
  return layout;
}

Layout read_later_layout(const Source& source, const Layout& first, const ReadOptions& options) {
  TextHead head(source, longest_line(first.format));
  Layout layout = first;
  layout.claim.reset();
  head.start_body(0, layout);
  if (find_banner(head) || find_problem_line(head)) {
    layout = read_layout(source, options);
    const auto kind = [](const Layout& part) {
      return std::tie(part.format, part.rows, part.columns, part.symmetry, part.value_kind);
    };
    if (kind(layout) != kind(first) || layout.is_positional()) {
      throw content_error(source.name, "its header does not continue the matrix of the first part");
    }
  } else if (first.format == Format::edges) {
    if (options.format.empty()) refuse_foreign_text(head);
    layout = blank_layout(Format::edges, options);
    describe_table(head, options, &first, layout);
  }
  return layout;
}

Layout read_vertices_layout(const Source& source, const Layout& edges) {
  const TextHead head(source, longest_line(Format::vertices));
  Layout layout{.format = Format::vertices,
                .separator = edges.separator,
                .named = edges.named,
                .ids_are_stated = edges.ids_are_stated};
  std::size_t first = 0;
  while (first < head.size() && (trim(head[first]).empty() || is_plain_comment(head[first])))
    ++first;
  head.start_body(first, layout);
  return layout;
}

}  // namespace skerry::detail
