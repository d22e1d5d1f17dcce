#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>

#include "support/files.hpp"

namespace skerry::test {
namespace {

using Writers = FileTest;

TEST_F(Writers, TextsFollowEachOtherByRank) {
  std::string expected;
  for (int rank = 0; rank < world().size(); rank += 2) expected += fmt::format("<{}>", rank);
  write_text(context, world().rank() % 2 == 0 ? fmt::format("<{}>", world().rank()) : "",
             path("t"));
  EXPECT_EQ(contents("t"), expected);
  EXPECT_EQ(files(), Lines{"t"});
}

TEST_F(Writers, EachFormatHasItsOwnSpelling) {
  const Entries entries = read("in.txt", "% sym\n10 30 0.1\n30 20 1e+300\n");
  const auto written = [&](const std::string& name) {
    write_entries(entries, path(name));
    return contents(name);
  };
  EXPECT_EQ(written("a.tsv"), "% sym\n10\t30\t0.1\n30\t20\t1e+300\n");
  EXPECT_EQ(written("a.csv"),
            "source,target,weight,type\n10,30,0.1,Undirected\n30,20,1e+300,Undirected\n");
  EXPECT_EQ(written("a.mtx"),
            "%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n3 1 0.1\n3 2 1e+300\n");
  EXPECT_THAT([&] { written("a.out"); }, fails_with(Fault::bad_input, "says no format"));
}

TEST_F(Writers, AnEdgeIsNeverSpeltLikeTheHeader) {
  write_entries(read("a.csv", "from,to\nsource,target\n"), path("b.csv"));
  EXPECT_EQ(listed(read_edges(context, path("b.csv"))), Lines{"source>target"});
}

TEST_F(Writers, MirrorImagesGetTheirOwnValues) {
  const std::string banner = "%%MatrixMarket matrix coordinate ";
  const Entries skew = read("a.mtx", banner + "integer skew-symmetric\n2 2 1\n1 2 5\n");
  write_entries(skew, path("b.mtx"));
  write_entries(skew, path("b.tsv"));
  EXPECT_EQ(contents("b.mtx"), banner + "integer skew-symmetric\n2 2 1\n2 1 -5\n");
  EXPECT_EQ(contents("b.tsv"), "1\t2\t5\n2\t1\t-5\n");

  const Entries hermitian = read("a.mtx", banner + "complex hermitian\n2 2 1\n1 2 3 4\n");
  write_entries(hermitian, path("b.mtx"));
  EXPECT_EQ(contents("b.mtx"), banner + "complex hermitian\n2 2 1\n2 1 3 -4\n");
  EXPECT_THAT([&] { write_entries(hermitian, path("b.tsv")); },
              fails_with(Fault::bad_input, "complex"));
}

// Each vertex's column holds its index times ten, and the vertex before it.
void write_table(const IdTable& ids, const Partition& partition, const std::string& path) {
  const int rank = ids.context().world().rank();
  std::vector<Index> tens;
  std::vector<Index> before;
  for (std::size_t position = 0; position < partition.piece_size(rank); ++position) {
    tens.push_back(10 * partition.index(rank, position));
    before.push_back(partition.index(rank, position) - 1);
  }
  write_vertex_table(
      ids, partition,
      {{"tens", VertexColumn::Numbers{tens}}, {"before", VertexColumn::Vertices{before}}}, path);
}

TEST_F(Writers, VertexTablesSpeakInTheInputsIds) {
  const std::string header = "vertex\ttens\tbefore\n";
  for (const Partition& partition :
       {Partition::dealt(3, world().size()), Partition::even(3, world().size())}) {
    write_table(read("a.txt", "900 5\n5 70\n").ids, partition, path("t"));
    EXPECT_EQ(contents("t"), header + "5\t0\t-1\n70\t10\t5\n900\t20\t70\n");
    write_table(read("a.csv", "from,to\nb c,é\nB,é\n").ids, partition, path("t"));
    EXPECT_EQ(contents("t"), header + "B\t0\t-1\nb c\t10\tB\né\t20\tb c\n");
  }
  write_table(IdTable::numbered(context, 0, 1), Partition::even(0, world().size()), path("t"));
  EXPECT_EQ(contents("t"), header);
}

TEST_F(Writers, ACsvTableQuotesNamesAndMarksFormulas) {
  const IdTable ids = read("a.tsv", "from\tto\n-1\t=A1\nx, y\tsay \"hi\"\n", {.ids = "names"}).ids;
  write_table(ids, Partition::dealt(4, world().size()), path("t.CSV"));
  EXPECT_EQ(contents("t.CSV"),
            "vertex,tens,before\n'-1,0,-1\n'=A1,10,'-1\n\"say \"\"hi\"\"\",20,'=A1\n"
            "\"x, y\",30,\"say \"\"hi\"\"\"\n");
  write_table(read("a.txt", "-7 5\n").ids, Partition::even(2, world().size()), path("t.csv"));
  EXPECT_EQ(contents("t.csv"), "vertex,tens,before\n-7,0,-1\n5,10,-7\n");
}

TEST_F(Writers, AMatrixMarketTableIsAnArrayOfItsColumns) {
  write_table(IdTable::numbered(context, 3, 1), Partition::dealt(3, world().size()), path("t.mtx"));
  EXPECT_EQ(
      contents("t.mtx"),
      "%%MatrixMarket matrix array integer general\n% tens before\n3 2\n0\n10\n20\n-1\n1\n2\n");
}

TEST_F(Writers, ACsvOfEdgesStartsWithItsHeaderAndQuotesEachName) {
  write_entries(read("a.tsv", "from\tto\n7\t@b\n", {.ids = "names"}), path("b.csv"));
  EXPECT_EQ(contents("b.csv"), "source,target\n\"7\",\"'@b\"\n");
}

TEST_F(Writers, WholeWeightsKeepEveryDigit) {
  const std::string head = "%%MatrixMarket matrix coordinate integer general\n2 2 1\n";
  write_entries(read("a.mtx", head + "1 2 -9007199254740993\n"), path("b.csv"));
  EXPECT_EQ(contents("b.csv"), "source,target,weight\n1,2,-9007199254740993\n");
}

TEST_F(Writers, NamesOfOtherFormatsAreRefused) {
  const IdTable ids = IdTable::numbered(context, 2, 1);
  for (const char* name : {"t.XLSX", "t.json.gz", "t.npy", "t.tsv.xz", "t.tar.gz", "t.gz.gz"}) {
    EXPECT_THAT([&] { write_table(ids, Partition::even(2, world().size()), path(name)); },
                fails_with(Fault::bad_input, ".csv"));
  }
  EXPECT_THAT([&] { write_text(context, "", path("t.zst")); }, fails_with(Fault::bad_input, ".gz"));
  EXPECT_EQ(files(), Lines{});
}

TEST_F(Writers, APipeGetsWhatAFileDoesAndStaysAPipe) {
  // Each rank's share takes several batches.
  const Entries entries = read_edges(context, "uniform:scale=16,degree=6");
  for (const std::string name : {"a.tsv", "a.skb"}) {
    write_entries(entries, path(name));
    const std::string pipe = path("pipe-" + name);
    std::ostringstream piped;
    std::thread reader;
    if (world().rank() == 0) {
      mkfifo(pipe.c_str(), S_IRWXU);
      reader = std::thread([&] { piped << std::ifstream(pipe).rdbuf(); });
    }
    write_entries(entries, pipe);
    const std::string saved = contents(name);
    if (world().rank() != 0) continue;
    reader.join();
    EXPECT_TRUE(piped.str() == saved) << name;
    EXPECT_TRUE(std::filesystem::is_fifo(pipe));
  }
}

TEST_F(Writers, AFullDeviceFailsOnEveryRank) {
  EXPECT_THAT([&] { write_text(context, "text", "/dev/full"); },
              fails_with(Fault::resources, "No space left"));
}

TEST_F(Writers, LongVertexTablesStayInOrder) {
  constexpr Index size = 140'000;
  write_table(IdTable::numbered(context, size, 1), Partition::dealt(size, world().size()),
              path("t"));
  const std::string found = contents("t");
  if (world().rank() != 0) return;
  std::string expected = "vertex\ttens\tbefore\n1\t0\t-1\n";
  for (Index i = 1; i < size; ++i) expected += fmt::format("{}\t{}\t{}\n", i + 1, 10 * i, i);
  EXPECT_TRUE(found == expected);
}

TEST_F(Writers, UnwritablePathsAreRefused) {
  require_writable(context, path("fine"));
  EXPECT_EQ(files(), Lines{});
  EXPECT_THAT([&] { require_writable(context, path("absent/a")); },
              fails_with(Fault::bad_input, "absent/a: No such file"));
  EXPECT_THAT([&] { require_writable(context, path("")); },
              fails_with(Fault::bad_input, "Is a directory"));
  if (world().rank() == 0) mkfifo(path("pipe").c_str(), S_IRWXU);
  require_writable(context, path("pipe"));
}

TEST_F(Writers, ReplacingKeepsLinksAndPermissions) {
  namespace fs = std::filesystem;
  const fs::perms own = fs::perms::owner_read | fs::perms::owner_write;
  save("real", "old");
  if (world().rank() == 0) {
    fs::permissions(path("real"), own);
    fs::create_symlink("real", path("link"));
  }
  write_text(context, world().rank() == 0 ? "new" : "", path("link"));
  EXPECT_EQ(contents("real"), "new");
  EXPECT_EQ(fs::status(path("real")).permissions(), own);
}

TEST_F(Writers, AFullDiskOnOneRankLeavesTheEarlierOutput) {
  const Entries entries = read_edges(context, "mesh:30x30");
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{1000, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  for (const char* name : {"a.mtx", "a.skb"}) {
    save(name, "earlier");
    if (world().rank() == world().size() - 1) setrlimit(RLIMIT_FSIZE, &tight);
    EXPECT_THAT([&] { write_entries(entries, path(name)); }, fails_with(Fault::resources, name));
    setrlimit(RLIMIT_FSIZE, &usual);
    EXPECT_EQ(contents(name), "earlier");
  }
  std::signal(SIGXFSZ, handler);
  EXPECT_EQ(files(), (Lines{"a.mtx", "a.skb"}));
}

}  // namespace
}  // namespace skerry::test
