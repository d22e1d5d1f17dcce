#include "skerry/subgraph.hpp"

#include "skerry/pagerank.hpp"
#include "support/analytics_test.hpp"
#include "support/files.hpp"

namespace skerry::test {
namespace {

class Subgraphs : public FileTest {
 protected:
  Entries named = read("g.tsv",
                       "al\tbo\t2\nbo\tDe la Cruz, J\t1\nbo\tal\t5\nal\tbo\t7\nyo\tzed\t1\n"
                       "De la Cruz, J\tal\t4\nal\tname\t3\n");
  Entries numbered = read("n.tsv", "10 20\n20 -3\n7 8\n");

  Lines members_in(const Entries& edges, const std::string& name, const std::string& text) {
    return vertices(subgraph(edges, read_vertices(Graph(edges, {}), save(name, text))));
  }
};

TEST_F(Subgraphs, KeepNamesWeightsAndRepeatsOnEveryGrid) {
  for (const GridShape grid : all_grids(world().size())) {
    const Graph graph(named, {.grid = grid});
    const VertexValues<Index> members = k_core(graph, 2);
    const Entries kept = subgraph(named, members);
    EXPECT_EQ(listed(kept),
              (Lines{"al>bo=2", "bo>De la Cruz, J=1", "bo>al=5", "al>bo=7", "De la Cruz, J>al=4"}));
    EXPECT_EQ(check_subgraph(named, members, kept), std::nullopt);
    EXPECT_NE(check_subgraph(named, largest_component(graph), kept), std::nullopt);

    const Graph largest = subgraph(graph, largest_component(graph));
    EXPECT_EQ(largest.vertices(), 4);
    EXPECT_EQ(tree_from(largest, largest.ids().find("al")).distances.at("De la Cruz, J"), 3);
    const Graph from_tuples(subgraph(named, largest_component(graph)), {});
    EXPECT_NEAR(pagerank(largest).at("bo"), pagerank(from_tuples).at("bo"), 1e-8);
  }
}

TEST_F(Subgraphs, KeepTheirIdsAndMayBeEmpty) {
  const Graph graph(numbered, {});
  EXPECT_EQ(listed(subgraph(numbered, largest_component(graph))), (Lines{"10>20", "20>-3"}));
  const Entries mesh = read_edges(context, "mesh:3x3");
  const std::vector<Index> some =
      world().rank() == 0 ? std::vector<Index>{8, 4} : std::vector<Index>{5};
  EXPECT_EQ(vertices(subgraph(mesh, listed_vertices(Graph(mesh, {}), some))).back(), "8");
  EXPECT_EQ(subgraph(graph, k_core(graph, 2)).vertices(), 0);
}

TEST_F(Subgraphs, AListMayBeSavedInManyWays) {
  for (const char* text :
       {"10\n-3\n", "\uFEFF10\r\n\r\n-3", "id\n10.0\n -3 \n10\n", "10, -3\n", "10 -3",
        "rank,vertex\n7,10\n8,-3\n", ",0\n7,10\n8,-3\n", "\"\",\"x\"\n\"7\",10\n\"8\",-3\n",
        "node id\n+10\n-3.0e+00\n", "vertex in\n10 7\n-3 8\n", "# kept\n\"10\",\n\"-3\",\n",
        "vertex\tcore\n10\t7\n-3\t8\n", "vertex;x\n10;1\n-3;2\n"})
    EXPECT_EQ(members_in(numbered, "v.txt", text), (Lines{"-3", "10"})) << text;
  for (const char* text : {"De la Cruz, J\nal\n", "Vertex\n\"De la Cruz, J\"\nal\n",
                           "vertex,rank\n\"De la Cruz, J\",1\nal,2\n"})
    EXPECT_EQ(members_in(named, "v.csv", text), (Lines{"De la Cruz, J", "al"})) << text;
  EXPECT_EQ(members_in(named, "v.txt", "name\nal\n"), (Lines{"al", "name"}));
}

TEST_F(Subgraphs, AListThatIsWrongOrUnclearIsRefused) {
  EXPECT_THAT([&] { members_in(numbered, "v.txt", "v1\n10\n"); },
              fails_with(Fault::bad_input, "no vertex 'v1'"));
  EXPECT_THAT([&] { members_in(numbered, "v.txt", "a,b\n10,20\n"); },
              fails_with(Fault::bad_input, "several columns"));
  EXPECT_THAT([&] { members_in(named, "v.txt", "al\n\nbob\n"); },
              fails_with(Fault::bad_input, "3: the graph has no vertex 'bob'"));
  EXPECT_THAT([&] { members_in(numbered, "v.txt", "10\t7\n20\t8\n"); },
              fails_with(Fault::bad_input, "several fields"));
  EXPECT_THAT([&] { members_in(numbered, "v.txt", "vertex\n"); },
              fails_with(Fault::bad_input, "lists no vertex"));
}

}  // namespace
}  // namespace skerry::test
