#include "skerry/generator.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "generators/random_stream.hpp"
#include "support/errors.hpp"

namespace skerry::test {
namespace {

struct Output {
  Generator::Shape shape;
  std::vector<Tuple> tuples;
  std::vector<double> values;
};

Output run(const std::string& spec) {
  const auto generator = Generator::from_spec(spec);
  const std::size_t count = generator->count(0, generator->shape().units);
  Output output{generator->shape(), std::vector<Tuple>(count), std::vector<double>(count)};
  generator->fill(0, output.shape.units, output.tuples.data(), output.values.data());
  return output;
}

TEST(Kronecker, EveryLevelHasTheInitiatorOfGraph500) {
  constexpr int scale = 7;
  const Output output = run("kronecker:scale=7,edgefactor=2000,seed=9");
  ASSERT_EQ(output.tuples.size(), 2000 << scale);
  std::map<Index, Index> unscrambled;
  for (Index v = 0; v < 1 << scale; ++v) unscrambled[detail::Scramble(scale, 9)(v)] = v;
  ASSERT_EQ(unscrambled.size(), 1 << scale);
  EXPECT_NE(unscrambled[0], 0);
  for (int bit = 0; bit < scale; ++bit) {
    std::map<Index, double> share;
    for (const Tuple tuple : output.tuples) {
      share[(unscrambled[tuple.row()] >> bit & 1) * 2 + (unscrambled[tuple.column()] >> bit & 1)] +=
          1.0 / (2000 << scale);
    }
    EXPECT_NEAR(share[0], 0.57, 0.004);
    EXPECT_NEAR(share[1], 0.19, 0.004);
    EXPECT_NEAR(share[2], 0.19, 0.004);
  }
}

TEST(Kronecker, IdsReach48Bits) {
  std::vector<Tuple> tuples(100);
  Generator::from_spec("kronecker:scale=48")
      ->fill(Index{1} << 50, (Index{1} << 50) + 100, tuples.data(), nullptr);
  EXPECT_GT(std::ranges::max(tuples, {}, &Tuple::row).row(), max_dimension / 2);
  EXPECT_GT(std::ranges::max(tuples, {}, &Tuple::column).column(), max_dimension / 2);
}

TEST(Generators, ATailIsAMeshThatOneEdgeJoinsToTheGraph) {
  const Output head = run("uniform:scale=4,degree=2");
  const Output tail = run("mesh:3x5");
  std::vector<Tuple> tuples = head.tuples;
  tuples.emplace_back(head.tuples.front().column(), 16);
  for (const Tuple tuple : tail.tuples) tuples.emplace_back(tuple.row() + 16, tuple.column() + 16);
  const Output whole = run("uniform:scale=4,degree=2,tail=3x5");
  EXPECT_EQ(whole.shape.rows, 31);
  EXPECT_EQ(whole.tuples, tuples);

  const auto generator = Generator::from_spec("uniform:scale=4,degree=2,tail=3x5");
  std::vector<double> values(whole.values.size());
  for (Index unit = 0; unit < whole.shape.units; ++unit) {
    const std::size_t at = generator->count(0, unit);
    generator->fill(unit, unit + 1, &tuples[at], &values[at]);
  }
  EXPECT_EQ(tuples, whole.tuples);
  EXPECT_EQ(values, whole.values);
  EXPECT_THAT([] { run("random:rows=2,columns=3,density=1,tail=4"); },
              fails_with(Fault::bad_input, "only a graph can have a tail"));
}

TEST(Generators, TheSeedDecidesAndWeightsAreUniform) {
  for (const std::string spec : {"kronecker:scale=9", "uniform:scale=9", "ssca2:scale=11",
                                 "random:rows=100,columns=900,density=0.09"}) {
    const Output output = run(spec);
    EXPECT_EQ(output.tuples, run(spec + ",seed=1").tuples);
    EXPECT_NE(output.tuples, run(spec + ",seed=2").tuples);
    const auto count = static_cast<double>(output.tuples.size());
    EXPECT_NEAR(count / output.shape.tuples, 1, 0.3) << spec;
    const auto low = std::ranges::count_if(output.values, [](double v) { return v < 0.25; });
    EXPECT_NEAR(static_cast<double>(low) / count, 0.25, 0.02) << spec;
    EXPECT_GE(std::ranges::min(output.values), 0);
    EXPECT_LT(std::ranges::max(output.values), 1);
  }
}

TEST(Ssca2, MostEdgesLieInTriangles) {
  const Output output = run("ssca2:scale=9");
  std::map<Index, std::set<Index>> neighbors;
  for (const Tuple edge : output.tuples) {
    neighbors[edge.row()].insert(edge.column());
    neighbors[edge.column()].insert(edge.row());
  }
  const auto in_triangles = std::ranges::count_if(output.tuples, [&](Tuple edge) {
    return std::ranges::any_of(neighbors[edge.row()],
                               [&](Index v) { return neighbors[edge.column()].contains(v); });
  });
  EXPECT_GT(in_triangles, output.tuples.size() * 2 / 3);
  EXPECT_LT(in_triangles, output.tuples.size());
}

TEST(Mesh, HasItsStencilAndADominantDiagonal) {
  EXPECT_EQ(run("mesh:2x2").tuples,
            (std::vector<Tuple>{{0, 0}, {1, 0}, {1, 1}, {2, 0}, {2, 2}, {3, 1}, {3, 2}, {3, 3}}));
  EXPECT_EQ(run("mesh:5x4x3,directed=1").tuples.size(), 60 + 2 * (48 + 45 + 40));

  const Output box = run("mesh:4x4x4,points=27,dof=3,directed=1");
  EXPECT_EQ(box.tuples.size(), 10 * 10 * 10 * 9);
  EXPECT_FALSE(box.shape.undirected);
  std::map<Index, double> margin;
  for (std::size_t i = 0; i < box.tuples.size(); ++i) {
    margin[box.tuples[i].row()] += box.tuples[i].is_loop() ? box.values[i] : -box.values[i];
  }
  EXPECT_THAT(margin, testing::Each(testing::Pair(testing::_, testing::Gt(0))));
}

TEST(Mesh, AScatteredOneIsTheSameInAnotherNumbering) {
  const Output plain = run("mesh:9x7,directed=1");
  const Output scattered = run("mesh:9x7,directed=1,scatter=1");
  ASSERT_EQ(scattered.values, plain.values);
  std::map<Index, Index> rows;
  for (std::size_t i = 0; i < plain.tuples.size(); ++i) {
    if (plain.tuples[i].is_loop()) rows[scattered.tuples[i].row()] = plain.tuples[i].row();
  }
  ASSERT_EQ(rows.size(), 63);
  EXPECT_EQ(rows.rbegin()->first, 62);
  std::size_t near = 0;
  for (std::size_t i = 0; i < plain.tuples.size(); ++i) {
    const Tuple tuple = scattered.tuples[i];
    EXPECT_EQ(Tuple(rows[tuple.row()], rows[tuple.column()]), plain.tuples[i]);
    near += std::abs(tuple.row() - tuple.column()) == 1;
  }
  EXPECT_LT(near, 30);
}

TEST(RandomMatrix, MeetsBothEndsOfDensity) {
  EXPECT_EQ(run("random:rows=7,columns=5,density=1").tuples.size(), 35);
  EXPECT_EQ(run("random:rows=7,columns=5,density=0").tuples.size(), 0);
}

TEST(Generators, NameWhatIsWrongWithASpec) {
  const std::map<std::string, std::string> faults{
      {"kronecker:", "scale= is missing"},
      {"kronecker:scale=49", "from 0 to 48"},
      {"kronecker:scale=4,degree=2", "no setting 'degree'"},
      {"uniform:scale=4,scale=5", "repeats"},
      {"mesh:3x", "each side"},
      {"mesh:3x3,points=27", "5 or 9 points"},
      {"mesh:99999999x99999999", "2^48"},
      {"random:rows=3,density=2", "from 0 to 1"},
      {"torus:3", "no generator"},
  };
  for (const auto& fault : faults) {
    EXPECT_THAT([&] { Generator::from_spec(fault.first); },
                fails_with(Fault::bad_input, fault.second));
  }
}

}  // namespace
}  // namespace skerry::test
