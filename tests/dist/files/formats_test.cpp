// Each format's clean form, and its faults.

#include "support/files.hpp"

namespace skerry::test {
namespace {

using testing::HasSubstr;
using Formats = FileTest;

std::string banner(const std::string& words) {
  return "%%MatrixMarket " + words + "\n";
}

const std::string real_general = banner("matrix coordinate real general");

TEST_F(Formats, MatrixMarketCoordinates) {
  const Entries real = read("a.mtx", real_general + "% note\n2 3 3\n1 3 0.5\n2 1 0\n1 3 -inf\n");
  EXPECT_EQ(std::pair(real.rows, real.columns), std::pair(Index{2}, Index{3}));
  EXPECT_EQ(listed(real), (Lines{"1>3=0.5", "2>1=0", "1>3=-inf"}));

  const Entries skew = read(
      "a", banner("matrix coordinate integer skew-symmetric") + "2 2 1\n2 1 -9007199254740993\n");
  EXPECT_EQ(skew.symmetry, Symmetry::skew);
  EXPECT_EQ(listed(skew), Lines{"2>1=-9007199254740993"});

  const Entries hermitian =
      read("a", banner("matrix coordinate complex hermitian") + "2 2 1\n2 1 1.5 -2\n");
  EXPECT_EQ(hermitian.symmetry, Symmetry::hermitian);
  EXPECT_EQ(listed(hermitian), Lines{"2>1=1.5-2i"});

  EXPECT_EQ(listed(read("a", banner("matrix coordinate pattern symmetric") + "2 2 1\n2 1\n")),
            Lines{"2>1"});
  EXPECT_EQ(listed(read("a", banner("vector coordinate real general") + "5 1\n4 2.5\n")),
            Lines{"4>1=2.5"});
  EXPECT_EQ(listed(read("a", real_general + "0 0 0\n")), Lines{});
  EXPECT_EQ(warnings(), Lines{});
}

TEST_F(Formats, IndicesPast32Bits) {
  const std::string text =
      real_general + "281474976710656 5000000000 1\n281474976710656 4294967297 1\n";
  EXPECT_EQ(listed(read("a.mtx", text)), Lines{"281474976710656>4294967297=1"});
}

TEST_F(Formats, MatrixMarketArraysDropZeros) {
  const auto array = [&](const std::string& words, const std::string& body) {
    return listed(read("a.mtx", banner(words) + body));
  };
  EXPECT_EQ(array("matrix array real general", "3 2\n1\n0\n3\n4\n5\n0\n"),
            (Lines{"1>1=1", "3>1=3", "1>2=4", "2>2=5"}));
  EXPECT_EQ(array("matrix array integer symmetric", "3 3\n1\n2\n3\n4\n0\n6\n"),
            (Lines{"1>1=1", "2>1=2", "3>1=3", "2>2=4", "3>3=6"}));
  EXPECT_EQ(array("matrix array real skew-symmetric", "3 3\n1\n2\n3\n"),
            (Lines{"2>1=1", "3>1=2", "3>2=3"}));
  EXPECT_EQ(array("vector array complex general", "2\n0 0\n0 1\n"), Lines{"2>1=0+1i"});
}

TEST_F(Formats, MatrixMarketWithAnOddBannerOrNone) {
  EXPECT_EQ(listed(read("a.mtx", "2 2 1\n1 2 .032\n")), Lines{"1>2=0.032"});
  for (const char* edges : {"1 2\n2 3\n", "1 2 5\n2 3 5\n", "9 8 7\n2 3 5\n"}) {
    expect_refused("a.mtx", edges, "--format edges");
  }
  EXPECT_EQ(
      listed(read("a", banner("matrix coordinate unsigned-integer general") + "2 2 1\n1 2 7\n")),
      Lines{"1>2=7"});
  const std::string pattern = banner("matrix coordinate pattern general") + "2 2 2\n1 2 7\n2 1 8\n";
  expect_refused("a.mtx", "2 2 2\n1 2\n2 1 8\n", "line 3: found the value '8'");
  EXPECT_EQ(listed(read("a", pattern)), (Lines{"1>2", "2>1"}));
}

TEST_F(Formats, MatrixMarketFaults) {
  const std::string head = real_general + "3 3 3\n1 1 1\n";
  for (const auto& [body, words] : std::vector<std::pair<std::string, std::string>>{
           {"2 2 2\n", "a.mtx, line 2: expected 3 entries as stated here, but found 2"},
           {"2 2 2\n3 3 3\n3 1 3\n", "line 2: expected 3 entries as stated here, but found 4"},
           {"\n2 2 2\n4 1 1\n", "line 6: found '4', expected the row: a whole number from 1 to 3"},
           {"2 0 2\n9 1 1\n", "line 4: found '0', expected the column"},
           {"2 2 2\n0 1 1\n", "counts from 1"},
           {"2 2 two\n3 3 3\n", "line 4: found 'two', expected the value"},
           {"2 2 2\n3 3 1e999\n", "line 5: found '1e999'"},
           {"2 2 2\n3 3", "line 5: found nothing, expected the value"},
           {"2 2 2 2\n3 3 3\n", "line 4: found 4 fields, expected 3"},
           {"2 2.5 2\n3 3 3\n", "line 4: found '2.5'"}}) {
    expect_refused("a.mtx", head + body, words);
  }
  expect_refused("a", banner("matrix coordinate real odd") + "1 1 0\n", "line 1: found 'odd'");
  expect_refused("a", banner("matrix coordinate real symmetric") + "1 2 0\n", "square");
  expect_refused("a", real_general, "line 2: found nothing, expected the number of rows");
  expect_refused("a", real_general + "19223372036854775808 1 0\n", "number of rows");
  expect_refused("a", real_general + "9 9 1000000000000000\n", "cannot hold");
  expect_refused("a",
                 banner("matrix coordinate integer general") + "1 1 1\n1 1 9223372036854775808\n",
                 "line 3: found '9223372036854775808'");
  expect_refused("a", banner("matrix array real general") + "2 2\n1\n2\n3\n", "but found 3");
}

TEST_F(Formats, GraphsMustBeSquare) {
  const std::string file = save("a.mtx", real_general + "2 3 0\n");
  EXPECT_THAT([&] { read_edges(context, file); }, fails_with(Fault::bad_input, "is 2 x 3"));
  EXPECT_THAT([&] { read_entries(context, file, {.undirected = true}); },
              fails_with(Fault::bad_input, "--undirected"));
}

TEST_F(Formats, Dimacs) {
  const std::string head = "c roads\np sp 4 2\nc more\n";
  const Entries roads = read("unnamed", head + "a 1 2 7\nc between\na 4 1 0\n");
  EXPECT_EQ(roads.rows, 4);
  EXPECT_EQ(listed(roads), (Lines{"1>2=7", "4>1=0"}));
  EXPECT_EQ(read("a.col", "p edge 3 1\ne 1 3\n").symmetry, Symmetry::symmetric);
  EXPECT_EQ(listed(read("a.col", "p edge 3 1\nn 1 7\nn 3 9\ne 1 3 2.5\n")), Lines{"1>3=2.5"});
  EXPECT_EQ(listed(read("a.max", "p max 3 1\nn 1 s\nn 3 t\na 1 3 4\n")), Lines{"1>3=4"});
  expect_refused("a.gr", head + "a 1 2 7\n", "line 2: expected 2 entries");
  expect_refused("a.gr", head + "a 1 2 7\na 1 5 1\n", "line 5: found '5'");
  expect_refused("a.gr", head + "a 1 2 7\nv 1 2 1\n", "line 5: found 'v 1 2 1'");
  expect_refused("a.gr", "a 1 2 7\n", "line 1: found 'a 1 2 7', expected 'p sp");
}

TEST_F(Formats, MetisWithEveryCode) {
  const Entries plain = read("a.graph", "% note\n5 2\n3\n\n% between\n1 4\n3\n\n\n");
  EXPECT_EQ(plain.rows, 5);
  EXPECT_EQ(plain.symmetry, Symmetry::symmetric);
  EXPECT_EQ(listed(plain), (Lines{"3>1", "4>3"}));
  EXPECT_EQ(read("a.graph", "3 1\n2\n1\n").rows, 3);
  for (const char* text : {"2 1 0\n2\n1", "2 1 10\n9 2\n9 1\n", "2 1 100\n9 2\n9 1\n",
                           "2 1 110 2\n9 8 7 2\n9 8 7 1\n"}) {
    EXPECT_EQ(listed(read("a.graph", text)), Lines{"2>1"}) << text;
  }
  for (const char* text : {"2 1 1\n2 5\n1 5\n", "2 1 011\n9 2 5\n9 1 5\n",
                           "2 1 101\n9 2 5\n9 1 5\n", "2 1 111\n9 8 2 5\n9 8 1 5\n"}) {
    EXPECT_EQ(listed(read("a", text, {.format = "metis"})), Lines{"2>1=5"}) << text;
  }
}

TEST_F(Formats, MetisFaults) {
  expect_refused("a.graph", "4 1\n2\n1\n", "line 1: expected a line for each of 4 vertices");
  expect_refused("a.graph", "2 1\n2\n1\n1\n", "but found 3");
  expect_refused("a.graph", "2 2\n2\n1\n", "expected 2 edges");
  expect_refused("a.graph", "4 2\n2\n1\n4\n\n", "vertex 3 at only one of its ends");
  expect_refused("a.graph", "2 1 1\n2 5\n1 6\n", "vertex 1 at only one");
  expect_refused("a.graph", "2 1 1\n2 5\n1\n", "line 3: found nothing, expected its weight");
  expect_refused("a.graph", "2 1\n1\n0\n", "line 3: found '0'");
  expect_refused("a.graph", "2 1 2\n", "format code");
}

TEST_F(Formats, EdgeListsKeepTheirIds) {
  const Entries wide = read("a.txt", "# ids\n5000000000 7 2\n-3 7 1\n7 9223372036854775807 0\n");
  EXPECT_EQ(vertices(wide), (Lines{"-3", "7", "5000000000", "9223372036854775807"}));
  EXPECT_EQ(listed(wide), (Lines{"5000000000>7=2", "-3>7=1", "7>9223372036854775807=0"}));
  EXPECT_EQ(wide.ids.find("5000000000"), 2);
  EXPECT_EQ(wide.ids.ids_of(std::vector<Index>{1, unreached}), (std::vector<VertexId>{7, -1}));
  EXPECT_THAT([&] { wide.ids.find(8); }, fails_with(Fault::bad_input, "no vertex 8"));

  const Entries hashes = read("a.txt", "18446744073709551615 2\n9223372036854775808 2\n");
  EXPECT_EQ(vertices(hashes), (Lines{"2", "9223372036854775808", "18446744073709551615"}));
  EXPECT_EQ(hashes.ids.find("18446744073709551615"), 2);
  expect_refused("a.txt", "18446744073709551615 -2\n", "--ids names");

  EXPECT_EQ(vertices(read("a.txt", "4 3\n3 5\n")), (Lines{"3", "4", "5"}));
  EXPECT_EQ(listed(read("a.txt", "1 2 5\n", {.values = false})), Lines{"1>2"});
  EXPECT_EQ(read("a.txt", "# nothing\n").rows, 0);
  EXPECT_EQ(warnings(), Lines{});
}

TEST_F(Formats, EdgeListsKeepTheirNames) {
  const Entries ferries = read("a.csv", "Source,Target\nØy,\"Ness, \"\"N\"\"\"\n#tag,灯\n12,Øy\n");
  EXPECT_EQ(vertices(ferries), (Lines{"#tag", "12", "Ness, \"N\"", "Øy", "灯"}));
  EXPECT_EQ(listed(ferries), (Lines{"Øy>Ness, \"N\"", "#tag>灯", "12>Øy"}));
  EXPECT_EQ(ferries.ids.find("Øy"), 3);
  EXPECT_THAT([&] { ferries.ids.find("Oy"); }, fails_with(Fault::bad_input, "no vertex 'Oy'"));
  EXPECT_EQ(vertices(read("a.txt", "007 7\n", {.ids = "names"})), (Lines{"007", "7"}));
}

TEST_F(Formats, KonectAndSnap) {
  const Entries timed =
      read("out.a", "% sym positive\n% 2 3 3\n1 2 5 1300000000\n2 3 1 1300000001\n");
  EXPECT_EQ(timed.symmetry, Symmetry::symmetric);
  EXPECT_EQ(listed(timed), (Lines{"1>2=5", "2>3=1"}));
  EXPECT_EQ(warnings(), Lines{});
  expect_refused("out.a", "% asym unweighted\n% 2 3 3\n1 2\n", "line 2: expected 2 entries");

  const Entries sides = read("out.a", "% bip unweighted\n1 1\n2 5\n");
  EXPECT_EQ(std::pair(sides.rows, sides.columns), std::pair(Index{2}, Index{5}));
  EXPECT_THAT([&] { read_edges(context, path("out.a")); },
              fails_with(Fault::bad_input, "bipartite"));

  expect_refused("a.txt", "# Nodes: 3 Edges: 2\n1\t2\n", "expected 2 entries");
  EXPECT_EQ(listed(read("a.txt", "# Nodes: 2 Edges: 1\n1\t2\n2\t1\n")), (Lines{"1>2", "2>1"}));
  EXPECT_THAT(warnings(), testing::ElementsAre(HasSubstr("expected 1 entries")));

  EXPECT_EQ(read("out.b", "My network\n% sym unweighted\n1 2\n").symmetry, Symmetry::symmetric);
  expect_refused("out.b", "My network\n% sym unweighted\n% 5 3 3\n1 2\n", "expected 5 entries");
}

TEST_F(Formats, LdbcTakesItsVerticesFromTheList) {
  save("g.v", "1\n5\n9\n12\n");
  EXPECT_EQ(vertices(read("g.e", "9 1 0.5\n")), (Lines{"1", "5", "9", "12"}));
  EXPECT_EQ(vertices(read("g.e", "")), (Lines{"1", "5", "9", "12"}));
  write_text(context, "", path("g.e.gz"));
  EXPECT_EQ(vertices(read_entries(context, path("g.e.gz"))), (Lines{"1", "5", "9", "12"}));
  expect_refused("g.e", "9 2\n", "g.v: found 4 vertices");
  save("g.v", "1\n5\n5\n9\n");
  EXPECT_EQ(vertices(read("g.e", "9 1\n")), (Lines{"1", "5", "9"}));
  expect_refused("g.e", "9 2\n", "g.v: found 3 vertices");
  save("g.v", "a\nb\nb\n");
  expect_refused("g.e", "a c\n", "g.v: found 2 vertices");
}

TEST_F(Formats, SnapAndLdbcSayWhatIsUndirected) {
  EXPECT_EQ(read("a.txt", "# Undirected graph: a.txt\n1\t2\n").symmetry, Symmetry::symmetric);
  EXPECT_EQ(read("a.txt", "# Directed graph: a.txt\n1\t2\n").symmetry, Symmetry::general);
  save("g/g.properties", "# graph.g.directed = false\ngraph.g.directed = true\n");
  EXPECT_EQ(read("g/g.e", "1 2\n").symmetry, Symmetry::general);
  save("g/g.properties", "graph.g.directed = false\r\n");
  save("g/g-BFS", "1 0\n2 1\n");
  const Entries folder = read_edges(context, path("g"));
  EXPECT_EQ(folder.symmetry, Symmetry::symmetric);
  EXPECT_EQ(listed(folder), Lines{"1>2"});
}

TEST_F(Formats, ThoseOfOtherProgramsAreRefusedByName) {
  for (const auto& [text, name] : std::vector<std::pair<std::string, std::string>>{
           {"<?xml version='1.0'?>\n<graphml xmlns='a b'>\n", "GraphML"},
           {"<?xml version='1.0'?><gexf>\n", "GEXF"},
           {"graph\n[\n  node [\n", "GML"},
           {"Creator \"igraph\"\nVersion 1\ngraph\n", "GML"},
           {"% note\n*vertices 3\n1 a\n", "Pajek"},
           {"strict digraph G {\n  a -> b\n", "DOT"},
           {std::string("PAR1\x15\4\0", 7), "Parquet"},
           {"\xD0\xCF\x11\xE0", "Excel"}}) {
    expect_refused("a", text, name);
  }
  EXPECT_EQ(listed(read("a", "PAR1 graph\ngraph PAR2\n")), (Lines{"PAR1>graph", "graph>PAR2"}));
}

TEST_F(Formats, AdjacencyLists) {
  const Entries numbers = read("a.adj", "# note\n1 2 30\n4\n30: 1\n");
  EXPECT_EQ(vertices(numbers), (Lines{"1", "2", "4", "30"}));
  EXPECT_EQ(listed(numbers), (Lines{"1>2", "1>30", "30>1"}));
  const Entries names = read("a", "Far Stack,Holm,Ness\nRock\n", {.format = "adjacency"});
  EXPECT_EQ(vertices(names), (Lines{"Far Stack", "Holm", "Ness", "Rock"}));
  expect_refused("a.txt", "1 2 3 4 5\n2 3\n", "--format adjacency", {.values = false});
  EXPECT_EQ(listed(read("a.adj", "#save.py\n# GMT\na b\n")), Lines{"a>b"});
  EXPECT_EQ(listed(read("a.adj", "#cats b\nb a\n")), (Lines{"#cats>b", "b>a"}));
  EXPECT_EQ(listed(read("a.adj", "1 007 7\n")), (Lines{"1>007", "1>7"}));
}

TEST_F(Formats, GeneratorsStandInForFiles) {
  const Entries mesh = read_edges(context, "mesh:2x1", {.values = false});
  EXPECT_EQ(mesh.symmetry, Symmetry::symmetric);
  EXPECT_EQ(listed(mesh), (Lines{"0>0", "1>0", "1>1"}));
  EXPECT_THAT([&] { read_edges(context, "mesh:2x1", {.ids = "names"}); },
              fails_with(Fault::bad_input, "do not apply"));
}

TEST_F(Formats, WhatIsNoInputIsRefused) {
  EXPECT_THAT([&] { read_edges(context, path("absent")); },
              fails_with(Fault::bad_input, "absent: No such file"));
  expect_refused("a.txt", "", "a.txt: is empty");
  expect_refused("a.txt", std::string("1 2\n3\0 4\n", 9), "line 2: found a NUL byte");
  expect_refused("a.txt", "1 2\n" + std::string(3 << 20, '7'), "line 2: found no line end");
  expect_refused("a.txt", "1 2\n", "--format must be one of", {.format = "xml"});
}

}  // namespace
}  // namespace skerry::test
