#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <filesystem>
#include <map>

#include "skerry/detail/require.hpp"
#include "skerry/output.hpp"

namespace skerry {
namespace {

namespace fs = std::filesystem;

// An ending that is in neither list says nothing, as `.out`, `.txt` and `.dat` do not.
constexpr std::string_view format_endings =
    " .mtx .mm .skb .tsv .tab .csv .psv .edges .edgelist .e .el .npy .json"
    " .adj .adjlist .adjacency .gr .dimacs .graph .mgraph .metis .hb .rb"
    " .graphml .gml .gexf .net .paj .dot .gv .xlsx .xlsm .xlsb .xls .ods .numbers"
    " .parquet .pq .feather .arrow .orc .avro .h5 .hdf .hdf5 .nc .mat .npz .pkl .pickle"
    " .rds .rda .rdata .dta .sav .db .sqlite .sqlite3 .sql .jsonl .ndjson .geojson .xml .yaml .yml"
    " .toml .html .htm .md .tex .pdf .doc .docx .odt .rtf .png .jpg .jpeg .svg ";
constexpr std::string_view packing_endings =
    " .gz .gzip .xz .zst .zstd .bz2 .lz .lz4 .lzma .br .z .zip .7z .rar .tar .tgz .txz .tbz2 ";

bool is_listed(const std::string& ending, std::string_view endings) {
  return endings.find(' ' + ending + ' ') != endings.npos;
}

// How one kind can be written.
struct FormatOffer {
  std::map<std::string, OutputFormat> by_ending;
  OutputFormat otherwise;
  bool file_must_say;  // If so, only a stream can do without an ending.
  const char* advice;
};

FormatOffer offer_for(OutputKind kind) {
  using enum OutputFormat;
  switch (kind) {
    case OutputKind::vertex_table:
      return {{{".tsv", tabs},
               {".tab", tabs},
               {".csv", commas},
               {".mtx", matrix_market},
               {".mm", matrix_market}},
              tabs,
              false,
              "end it with .tsv, .csv or .mtx, each with or without .gz"};
    case OutputKind::table:
      return {{{".tsv", tabs}, {".tab", tabs}, {".csv", commas}},
              tabs,
              false,
              "end it with .tsv or .csv, each with or without .gz"};
    case OutputKind::entries:
    case OutputKind::matrix:
      return {{{".mtx", matrix_market},
               {".mm", matrix_market},
               {".skb", binary},
               {".csv", commas},
               {".tsv", tabs},
               {".tab", tabs},
               {".txt", tabs},
               {".edges", tabs},
               {".edgelist", tabs},
               {".el", spaces},
               {".e", spaces}},
              kind == OutputKind::matrix ? matrix_market : tabs,
              true,
              "end it with .mtx, .tsv or .csv, each with or without .gz, or with .skb"};
    case OutputKind::matrix_market:
      return {{{".mtx", matrix_market}, {".mm", matrix_market}},
              matrix_market,
              true,
              "it is Matrix Market, so end it with .mtx or .mtx.gz"};
    case OutputKind::distances:
      return {{{".npy", numpy}}, numpy, false, "it is a NumPy array, so end it with .npy"};
    case OutputKind::json:
      return {{{".json", as_given}}, as_given, false, "it is JSON, so end it with .json"};
    case OutputKind::report:
      return {{}, as_given, false, "it is plain text, so end it with .txt"};
    case OutputKind::any:
      break;
  }
  return {{}, as_given, false, "only .gz packs a text"};
}

// Takes the last ending off a file's name, and returns it in lower case.
std::string take_ending(std::string& name) {
  std::string ending = name.substr(std::min(name.rfind('.'), name.size()));
  name.resize(name.size() - ending.size());
  for (char& c : ending) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return ending;
}

std::optional<int> descriptor_at(const fs::path& place) {
  std::error_code absent;
  if (!fs::equivalent(place.parent_path(), "/proc/self/fd", absent)) return std::nullopt;
  const std::string digits = place.filename();
  int descriptor = -1;
  std::from_chars(digits.data(), digits.data() + digits.size(), descriptor);
  return descriptor;
}

// A link keeps pointing at its file, which need not exist yet. A descriptor is not looked behind,
// since the shell may have opened its file to append.
fs::path behind_links(fs::path path) {
  constexpr int most_links = 40;
  std::error_code failure;
  for (int link = 0; link < most_links; ++link) {
    if (descriptor_at(path) || !fs::is_symlink(path, failure)) break;
    path = path.parent_path() / fs::read_symlink(path, failure);
  }
  return path;
}

}  // namespace

Output output_at(const Context& context, const std::string& path) {
  detail::require(!path.empty(), "the output's name is empty");
  const Communicator& world = context.world();
  Output output;
  world.together([&] {
    if (world.rank() != 0) return;
    std::error_code absent;
    output.place = behind_links(path == "-" ? "/proc/self/fd/1" : path);
    output.descriptor = descriptor_at(output.place);
    output.is_stream =
        output.descriptor || fs::is_fifo(path, absent) || fs::is_character_file(path, absent);
  });
  output.name = path == "-" ? "standard output" : path;
  output.place = world.broadcast(output.place, 0);
  output.descriptor = world.broadcast(output.descriptor, 0);
  output.is_stream = world.broadcast(output.is_stream, 0);
  return output;
}

Output output_named(const Context& context, const std::string& path, OutputKind kind) {
  Output output = output_at(context, path);
  const FormatOffer offer = offer_for(kind);
  const auto refusal = [&](const std::string& reason) {
    return Error(Fault::bad_input,
                 fmt::format("cannot write {}: {}; {}", path, reason, offer.advice));
  };

  std::string name = fs::path(path).filename();
  std::string ending = take_ending(name);
  output.is_packed = ending == ".gz";
  if (output.is_packed) ending = take_ending(name);

  if (offer.by_ending.contains(ending)) {
    output.format = offer.by_ending.at(ending);
  } else if (is_listed(ending, packing_endings) ||
             (kind != OutputKind::any && is_listed(ending, format_endings))) {
    throw refusal("this output is not written as " + ending);
  } else if (offer.file_must_say && !output.is_stream) {
    throw refusal("its name says no format");
  } else {
    output.format = offer.otherwise;
  }
  const bool is_text =
      output.format != OutputFormat::binary && output.format != OutputFormat::numpy;
  if (output.is_packed && !is_text) throw refusal("only text is packed");
  return output;
}

}  // namespace skerry
