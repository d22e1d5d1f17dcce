#include "skerry/bfs.hpp"
#include "skerry/components.hpp"
#include "support/analytics_test.hpp"
#include "support/errors.hpp"

namespace skerry::test {
namespace {

class CsrGraphs : public AnalyticsTest {
 protected:
  LocalCsr rows_of(const WeightedGraph& graph) const {
    return to_csr(deal(context, graph), Partition::even(graph.vertices, size));
  }

  Graph graph_of(const LocalCsr& csr, Plan plan, const char* variant) const {
    plan.order = Order::natural;
    plan.variant = variant;
    return {context, CsrView<Index>{csr.offsets, csr.columns, csr.values}, plan};
  }

  void expect_as_from_tuples(const LocalCsr& csr, const Plan& plan) const {
    const Index vertices = context.world().sum(std::ssize(csr.offsets) - 1);
    const Graph right(from_csr<Index>(context, vertices, {csr.offsets, csr.columns, csr.values}),
                      {});
    const Graph searched = graph_of(csr, plan, "lockstep");
    EXPECT_EQ(searched.edges(), right.edges());
    Bfs search(searched);
    search.run(1);
    Bfs reference(right);
    reference.run(1);
    EXPECT_EQ(whole_of(std::move(search).into_tree().levels), whole_of(reference.tree().levels));
    EXPECT_EQ(whole_of(tree_from(graph_of(csr, plan, "delta-stepping"), 1).distances),
              whole_of(tree_from(right, 1).distances));
    EXPECT_EQ(whole_of(components(graph_of(csr, plan, "union-find"))), whole_of(components(right)));
    EXPECT_EQ(listed_entries(searched), listed_entries(right));
  }

 private:
  std::vector<Index> listed_entries(const Graph& graph) const {
    return to_csr(graph.matrix().local_entries(), Partition::even(graph.vertices(), size)).columns;
  }
};

TEST_F(CsrGraphs, AreThoseOfTheirTuples) {
  for (const PlainGraph& plain : awkward_graphs()) {
    for (const Plan& plan : some_plans()) expect_as_from_tuples(rows_of(weighted(plain)), plan);
  }
  for (const Plan& plan : plans_with_small_shards())
    expect_as_from_tuples(rows_of(weighted(generated("kronecker:scale=9"))), plan);
}

TEST_F(CsrGraphs, ThreadsShareTheCopying) {
  for (const Plan& plan : racing_plans())
    expect_as_from_tuples(rows_of(weighted(generated("kronecker:scale=15,edgefactor=2"))), plan);
}

TEST_F(CsrGraphs, RowsMayBeUnsortedOrHaveRepeats) {
  LocalCsr csr = rows_of(weighted(generated("mesh:14x5")));
  std::swap(csr.columns.end()[-1], csr.columns.end()[-2]);
  expect_as_from_tuples(csr, {});
  csr.columns.end()[-1] = csr.columns.end()[-2];
  expect_as_from_tuples(csr, {});
}

TEST_F(CsrGraphs, UnsoundArraysAreRefused) {
  const LocalCsr sound = rows_of(weighted(generated("mesh:14x5")));
  const auto spoilt = [&](std::vector<Index> LocalCsr::*array, std::ptrdiff_t from_end, Index by) {
    return [&, array, from_end, by] {
      LocalCsr csr = sound;
      (csr.*array).end()[-from_end] += by;
      graph_of(csr, {}, "lockstep");
    };
  };
  for (const Index by : {Index{70}, Index{-500}, Index{1} << 32}) {
    EXPECT_THAT(spoilt(&LocalCsr::columns, 1, by), fails_with(Fault::bad_input, "outside"));
    EXPECT_THAT(spoilt(&LocalCsr::offsets, 1, by), fails_with(Fault::bad_input, "offsets"));
    EXPECT_THAT(spoilt(&LocalCsr::offsets, 3, by), fails_with(Fault::bad_input, "offsets"));
  }
}

}  // namespace
}  // namespace skerry::test
