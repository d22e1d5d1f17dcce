// Formats that are not read. Each is named, so that it is never taken for an edge list.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "io/formats.hpp"
#include "skerry/file_names.hpp"

namespace skerry::detail {
namespace {

using namespace std::string_view_literals;

struct Foreign {
  std::string_view sign;
  std::string_view name;
  std::string_view reader;  // Python's.
};

// At the very start of the file.
constexpr std::array<Foreign, 5> foreign_binaries{{
    {"PAR1\x15", "Parquet", "pandas.read_parquet(IN).to_csv(OUT, index=False)"},
    {"ARROW1\0"sv, "Feather", "pandas.read_feather(IN).to_csv(OUT, index=False)"},
    {"\xD0\xCF\x11\xE0", "Excel", "pandas.read_excel(IN).to_csv(OUT, index=False)"},
    {"\x93NUMPY", "NumPy", "scipy.io.mmwrite(OUT, numpy.load(IN))"},
    {"MATLAB 5.0 MAT", "MATLAB", "scipy.io.mmwrite(OUT, scipy.io.loadmat(IN)[NAME])"},
}};

// At the start of one of the first lines, without letter case and blanks.
constexpr std::array<Foreign, 10> foreign_texts{{
    {"<graphml", "GraphML", "read_graphml"},
    {"<gexf", "GEXF", "read_gexf"},
    {"graph[", "GML", "read_gml"},
    {"creator\"", "GML", "read_gml"},
    {"*vertices", "Pajek", "read_pajek"},
    {"*network", "Pajek", "read_pajek"},
    {"digraph{", "DOT", "nx_pydot.read_dot"},
    {"graph{", "DOT", "nx_pydot.read_dot"},
    {"{\"", "JSON", "node_link_graph"},
    {"<?xml", "XML", "read_graphml"},
}};

// Two lines, since a bracket may stand on the next, and without the name of a graph in DOT.
std::string squeezed(std::string_view line, std::string_view next) {
  constexpr std::size_t enough = 400;
  std::string text = lower_case(trim(line).substr(0, enough));
  if (text.starts_with("strict ")) text.erase(0, text.find(' ') + 1);
  if (text.ends_with('{') && text.find(' ') != text.npos) text.erase(text.find(' ')) += '{';
  text += lower_case(trim(next).substr(0, enough));
  std::erase_if(text, is_blank);
  return text;
}

}  // namespace

void refuse_foreign_bytes(std::string_view start, const std::string& name) {
  if (start.starts_with("\x89SKB")) {
    throw content_error(name, "is a binary file, which is read alone and unpacked");
  }
  for (const Foreign& format : foreign_binaries) {
    if (!start.starts_with(format.sign)) continue;
    throw content_error(name, fmt::format("is a file of {}, which is not read; convert it with {}",
                                          format.name, format.reader));
  }
}

void refuse_foreign_text(const TextHead& head) {
  const std::size_t first = head.skip_remarks(0);
  const std::string top = squeezed(head[first], head[first + 1]);
  const auto opens_with = [&](std::string_view sign) {
    if (!top.starts_with('<') || !sign.starts_with('<')) return top.starts_with(sign);
    // In XML, a declaration and comments may come first.
    for (std::size_t i = first; i < first + longest_title; ++i) {
      if (squeezed(head[i], "").find(sign) != std::string::npos) return true;
    }
    return false;
  };
  // These would pass for edge lists.
  for (const std::string_view ending : {".sif", ".lgl", ".tgf"}) {
    if (!plain_name(head.name()).ends_with(ending)) continue;
    throw content_error(head.name(),
                        fmt::format("is named {}, a format that is not read; export a table of its "
                                    "edges, or give --format edges if it is one",
                                    ending));
  }
  for (const Foreign& format : foreign_texts) {
    if (!opens_with(format.sign)) continue;
    throw head.error(first,
                     fmt::format("found {}, which is not read; convert it with networkx."
                                 "to_pandas_edgelist(networkx.{}(IN)).to_csv(OUT, index=False)",
                                 format.name, format.reader));
  }
}

}  // namespace skerry::detail
