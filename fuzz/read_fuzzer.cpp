// Reads any bytes on one rank, in the format that ends the program's name. The reader must either
// throw an Error or return entries that fit together. `packed` stands for detection and decoders.

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <string>

#include "skerry/detail/io/binary_header.hpp"
#include "skerry/detail/io/checksum.hpp"
#include "skerry/detail/io/stream.hpp"
#include "skerry/io.hpp"
#include "skerry/runtime.hpp"

namespace {

using namespace skerry;
using detail::BinaryHeader;

std::string_view parser;

void require(bool holds) {
  if (!holds) std::abort();
}

// A mutation never gets past a checksum by luck, so most inputs have theirs mended.
void mend_binary(std::string& bytes) {
  BinaryHeader header;
  if (bytes.size() < sizeof header) return;
  std::memcpy(&header, bytes.data(), sizeof header);
  std::string_view rest = std::string_view(bytes).substr(sizeof header);
  for (std::size_t section = 0; section < header.bytes.size(); ++section) {
    detail::Checksum sum;
    sum.add(rest.substr(0, section == BinaryHeader::ids ? rest.size() : header.bytes[section]));
    rest.remove_prefix(header.bytes[section] = sum.bytes);
    header.checksums[section] = sum.crc;
  }
  header.seal();
  std::memcpy(bytes.data(), &header, sizeof header);
}

void mend_tar(std::string& bytes) {
  for (std::size_t at = 0; at + 512 <= bytes.size(); at += 512) {
    if (bytes.compare(at + 257, 5, "ustar") != 0) continue;
    bytes.replace(at + 148, 8, 8, ' ');
    const auto* header = reinterpret_cast<const unsigned char*>(&bytes[at]);
    bytes.replace(at + 148, 6, fmt::format("{:06o}", std::accumulate(header, header + 512, 0)));
  }
}

// The input's length picks the options, which leaves every seed a plain file.
ReadOptions options_for(std::size_t length) {
  const std::size_t choice = length % 16;
  return {.format = std::string(parser == "packed" ? "" : parser),
          .undirected = choice == 1,
          .values = choice != 2,
          .ids = choice == 3 ? "names" : "",
          .columns = choice == 4   ? "2,1,4"
                     : choice == 5 ? "a,b"
                                   : "",
          .decimal = choice == 6   ? "comma"
                     : choice == 7 ? "point"
                                   : ""};
}

void check(const Entries& entries) {
  for (const Tuple tuple : entries.tuples) {
    require(tuple.row() < entries.rows && tuple.column() < entries.columns);
  }
  const auto fits = [&]<class Kind>(const Kind& values) {
    if constexpr (!std::is_same_v<Kind, std::monostate>) {
      require(values.size() == entries.tuples.size());
    }
  };
  std::visit(fits, entries.values);
  require(entries.ids.size() == entries.rows);
  for (Index index = std::max<Index>(entries.rows - 3, 0); index < entries.rows; ++index) {
    require(entries.ids.find(entries.ids.labels_of({&index, 1}).front()) == index);
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer sets these names.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  parser = **argv;
  parser.remove_prefix(parser.rfind('_') + 1);
  static const Runtime runtime(*argc, *argv);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const Context context(MPI_COMM_WORLD, {.threads = 1});
  static const int file = memfd_create("input", 0);

  std::string bytes(data, data + size);
  if (parser == "binary" && size % 7 != 0) mend_binary(bytes);
  if (parser == "packed" && size % 7 != 0) mend_tar(bytes);
  if (parser == "packed" && size % 3 == 0) bytes = detail::gzip(bytes);
  require(ftruncate(file, 0) == 0 &&
          pwrite(file, bytes.data(), bytes.size(), 0) == static_cast<ssize_t>(bytes.size()));

  std::optional<Entries> entries;
  try {
    entries = read_entries(context, fmt::format("/proc/self/fd/{}", file), options_for(size));
  } catch (const Error& error) {
    require(error.fault() == Fault::bad_input);
    return 0;
  }
  check(*entries);
  return 0;
}
// NOLINTEND(readability-identifier-naming)
