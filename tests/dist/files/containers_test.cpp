// Inputs that are packed, in many parts, or binary.

#include <fmt/format.h>

#include <numeric>

#include "skerry/detail/io/binary_header.hpp"
#include "skerry/detail/io/checksum.hpp"
#include "skerry/detail/io/stream.hpp"
#include "support/files.hpp"

namespace skerry::test {
namespace {

using detail::gzip;
using Containers = FileTest;

const std::string matrix = "%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 5\n3 1 6\n";
const Lines matrix_entries{"1>2=5", "3>1=6"};

std::string tar_member(const std::string& name, const std::string& data, char type = '0') {
  std::string header(512, '\0');
  const auto put = [&](std::size_t at, const std::string& text) { text.copy(&header[at], 100); };
  put(0, name);
  put(124, fmt::format("{:011o}", data.size()));
  put(148, std::string(8, ' ') + type);
  put(257, "ustar");
  put(148, fmt::format("{:06o}", std::accumulate(header.begin(), header.end(), 0)));
  return header + data + std::string(-data.size() % 512, '\0');
}

const std::string tar_end(1024, '\0');

std::string flipped(std::string bytes, std::size_t at) {
  bytes[at] = static_cast<char>(bytes[at] ^ 0x10);
  return bytes;
}

// Long enough for several blocks on each of a few ranks.
std::string long_edge_list(std::size_t edges) {
  std::string text;
  for (std::size_t i = 0; i < edges; ++i)
    text += fmt::format("{} {} 0.{}\n", i, i * 7919 % edges, i * i);
  return text;
}

TEST_F(Containers, GzipInOneMemberOrMany) {
  EXPECT_EQ(listed(read("a.bin", gzip(matrix))), matrix_entries);
  EXPECT_EQ(listed(read("a.gz", gzip(matrix.substr(0, 57)) + gzip(matrix.substr(57)))),
            matrix_entries);
  EXPECT_EQ(listed(read("A.GRAPH.GZ", gzip("2 1\n2\n1\n"))), Lines{"2>1"});
}

TEST_F(Containers, APackedFileIsSharedOutAndItsLinesAreCounted) {
  const std::string text = long_edge_list(60'000);
  const Entries packed = read("a.gz", gzip(text));
  EXPECT_LE(packed.tuples.size(), 60'000 / world().size() + 15'000);
  write_entries(packed, path("packed.skb"));
  write_entries(read("a.txt", text), path("plain.skb"));
  EXPECT_TRUE(contents("packed.skb") == contents("plain.skb"));
  expect_refused("a.txt", text + "1 2 x\n" + text + "y\n", "a.txt, line 60001: found 'x'");
  expect_refused("a.gz", gzip(text + "1 2 x\n"), "a.gz, line 60001: found 'x'");
}

TEST_F(Containers, DamagedGzipIsRefused) {
  for (const std::string& packed : {gzip(matrix), gzip(long_edge_list(20'000))}) {
    expect_refused("a.gz", packed.substr(0, packed.size() - 1), "a.gz: is cut off");
    expect_refused("a.gz", packed.substr(0, packed.size() / 2), "a.gz: is cut off");
    expect_refused("a.gz", flipped(packed, packed.size() - 6), "gzip data is damaged");
    expect_refused("a.gz", packed + "1 2\n", "damaged");
  }
}

TEST_F(Containers, ArchivesYieldTheirMatrix) {
  const std::string others = tar_member("m/", "", '5') + tar_member("m/m_b.mtx", "1 1 0\n");
  const std::string archive = others + tar_member("m/m.mtx", matrix) + tar_end;
  EXPECT_EQ(listed(read("m.tar.gz", gzip(archive))), matrix_entries);
  EXPECT_EQ(
      listed(read("a.tar", tar_member("README", "words") +
                               tar_member("././@LongLink", std::string(150, 'n') + ".graph", 'L') +
                               tar_member("nnn", "2 1\n2\n1\n") + tar_end)),
      Lines{"2>1"});

  expect_refused("a.tar", others + tar_member("m/x", "") + tar_end, "holds 2 files");
  expect_refused("a.tar", archive.substr(0, others.size() + 540), "cut off");
  expect_refused("a.tar", flipped(archive, 513), "cannot be unpacked");
  const std::string packed = gzip(archive + std::string(1 << 20, '\0'));
  expect_refused("m.tar.gz", flipped(packed, packed.size() - 6), "gzip data is damaged");
}

TEST_F(Containers, PartsMakeOneInput) {
  save("crawl/part-0.gz", gzip(""));
  save("crawl/part-1.gz", gzip("from,to\n1,2\n"));
  save("crawl/part-2", "to,from\n3,2");
  save("crawl/part-3", "");
  save("crawl/part-10.gz", gzip("3,4\n"));
  save("crawl/_SUCCESS", "done");
  EXPECT_EQ(listed(read_edges(context, path("crawl"))), (Lines{"1>2", "2>3", "3>4"}));
  EXPECT_EQ(listed(read_edges(context, path("crawl/part-*.gz"))), (Lines{"1>2", "3>4"}));
  EXPECT_THAT([&] { read_edges(context, path("crawl/*.csv")); },
              fails_with(Fault::bad_input, "no file matches"));
  save("crawl/part-4", "4,5\n5,\n");
  EXPECT_THAT([&] { read_edges(context, path("crawl")); },
              fails_with(Fault::bad_input, "part-4, line 2"));
}

TEST_F(Containers, NoPartIsReadInPart) {
  save("joined/0", "source,target\n1,2\n");
  save("joined/1", "2,3\nsource,target\n3,4\n");
  EXPECT_EQ(listed(read_edges(context, path("joined"))), (Lines{"1>2", "2>3", "3>4"}));
  save("joined/2", "4,5,0.5\n");
  EXPECT_THAT([&] { read_edges(context, path("joined")); },
              fails_with(Fault::bad_input, "joined/2"));
  save("joined/2.gz", "");
  EXPECT_THAT([&] { read_edges(context, path("joined")); }, fails_with(Fault::bad_input, "2.gz"));

  save("gephi/0", "Source,Target,Type\n");
  save("gephi/1", "Source,Target,Type\na,b,Undirected\n");
  EXPECT_EQ(read_edges(context, path("gephi")).symmetry, Symmetry::symmetric);
  save("gephi/nodes", "Id,Label\na,Anna\n");
  EXPECT_THAT([&] { read_edges(context, path("gephi")); }, fails_with(Fault::bad_input, "nodes"));
}

TEST_F(Containers, MatrixPartsCarryOnOrRepeatTheHeader) {
  save("m/a", matrix.substr(0, matrix.size() - 6));
  save("m/b", "3 1 6\n");
  EXPECT_EQ(listed(read_edges(context, path("m"))), matrix_entries);
  save("m/c", matrix);
  EXPECT_EQ(listed(read_edges(context, path("m"))).size(), 4);
  save("m/d", "%%MatrixMarket matrix coordinate real general\n4 4 0\n");
  EXPECT_THAT([&] { read_edges(context, path("m")); },
              fails_with(Fault::bad_input, "m/d: its header"));
}

TEST_F(Containers, ReadingStaysWithinTheMemoryBudget) {
  const Context tight(MPI_COMM_WORLD, {.threads = 1, .memory = 10'000});
  write_entries(read("a.txt", long_edge_list(20'000)), path("a.skb"));
  for (const char* name : {"a.txt", "a.skb"}) {
    EXPECT_THAT([&] { read_edges(tight, path(name)); },
                fails_with(Fault::resources, "not enough memory: reading"));
  }
}

// The fixture must stay readable for good, so it is never made again.
TEST_F(Containers, BinaryVersion1StaysReadable) {
  const Entries entries =
      read_entries(context, std::filesystem::path(__FILE__).replace_filename("version1.skb"));
  EXPECT_EQ(entries.symmetry, Symmetry::symmetric);
  EXPECT_EQ(vertices(entries), (Lines{"Far Stack", "Holm", "Øy"}));
  EXPECT_EQ(listed(entries), (Lines{"Øy>Holm=2.5", "Holm>Far Stack=-0.1", "Øy>Øy=1e+300"}));
}

TEST_F(Containers, AnyDamageToABinaryFileIsNoticed) {
  write_entries(read("a.csv", "from,to,weight\nb,a,1\nb,cd,2\n"), path("good.skb"));
  const std::string good = contents("good.skb");
  for (std::size_t at = 0; at < good.size(); at += 3) {
    expect_refused("a.skb", flipped(good, at), "a.skb: ");
  }
  expect_refused("a.skb", flipped(good, 8), "found version 17");
  expect_refused("a.skb", flipped(good, 110), "checksum");
  expect_refused("a.skb", good.substr(0, 40), "cut off");
  expect_refused("a.skb", good.substr(0, good.size() - 1), "cut off");
  expect_refused("a.skb", good + "x", "expected 127");
}

TEST_F(Containers, ABinaryFileIsCheckedBeyondItsChecksums) {
  const auto forged = [&](Index rows, const std::string& tuples, const std::string& names) {
    detail::BinaryHeader header{.id_kind = 3};
    header.rows = header.columns = static_cast<std::uint64_t>(rows);
    std::array<detail::Checksum, 2> sums;
    sums[0].add(tuples);
    sums[1].add(names);
    header.bytes = {tuples.size(), 0, names.size()};
    header.checksums = {sums[0].crc, 0, sums[1].crc};
    header.seal();
    return std::string(reinterpret_cast<const char*>(&header), sizeof header) + tuples + names;
  };
  EXPECT_EQ(vertices(read("a.skb", forged(2, "", "a long name\nb\n"))),
            (Lines{"a long name", "b"}));
  expect_refused("a.skb", forged(2, std::string(12, '\1'), "a\nb\n"), "outside");
  expect_refused("a.skb", forged(2, "", "b\na\n"), "do not ascend");
  expect_refused("a.skb", forged(3, "", "a\nb\n"), "names than rows");
  expect_refused("a.skb", forged(1, "", "a\nb"), "without an end");
  expect_refused("a.skb", forged(1, "short", "a\n"), "contradicts");
}

}  // namespace
}  // namespace skerry::test
