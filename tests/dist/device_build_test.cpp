// A single rank's device generates and builds what the host would have.

#include <random>

#include "skerry/detail/device.hpp"
#include "skerry/detail/kronecker_rule.hpp"
#include "skerry/graph500.hpp"
#include "support/algebra_test.hpp"

namespace skerry::test {
namespace {

class DeviceBuild : public AlgebraTest {
 protected:
  void SetUp() override {
    if (!built_with_opencl() || size > 1) GTEST_SKIP();
  }

  // Where memory is not unified, a block shows that the device has kept a copy.
  static Plan on_device(Order order, std::optional<std::size_t> memory = {}) {
    return {.device = {DeviceKind::opencl},
            .order = order,
            .limits = {.memory = memory, .unified_memory = false, .always_builds = true}};
  }

  // With hubs, repeats, loops and empty rows.
  Entries scattered(Index rows, Index columns, Symmetry symmetry, std::size_t count = 3000) const {
    std::mt19937 random(7);
    const auto draw = [&](Index end) { return static_cast<Index>(random()) % end >> random() % 9; };
    Entries entries{context, rows, columns, symmetry, Buffer<Tuple>(count)};
    auto& values = entries.values.emplace<Buffer<double>>(count);
    for (std::size_t i = 0; i < count; ++i) {
      entries.tuples[i] = Tuple(draw(rows), draw(columns));
      values[i] = static_cast<double>(random() % 9);
    }
    return entries;
  }

  static auto listed(const auto& matrix) {
    const auto& block = matrix.block();
    std::vector<std::pair<LocalIndex, LocalIndex>> cells;
    block.pattern.stored.for_each([&](LocalIndex row, LocalIndex slot) {
      for (const LocalIndex column : block.pattern.row_at(slot)) cells.emplace_back(row, column);
    });
    std::string values;
    for (const auto& part : block.values)
      values.append(reinterpret_cast<const char*>(part.data()), std::span(part).size_bytes());
    return std::pair(cells, values);
  }

  static bool is_from_device(const auto& matrix) {
    return matrix.block().pattern.shards.front().on_device.use_count() > 0;
  }

  template <class T>
  void expect_same(const Entries& entries, Order order, MatrixOptions options = {}) const {
    const Matrix<T> built(entries, on_device(order), options);
    EXPECT_TRUE(is_from_device(built));
    EXPECT_TRUE(listed(built) == listed(Matrix<T>(entries, {.order = order}, options)));
  }
};

TEST_F(DeviceBuild, EverySymmetryAndOrderGivesTheHostsBlock) {
  for (const Order order : {Order::natural, Order::degree}) {
    for (const Symmetry symmetry : {Symmetry::general, Symmetry::symmetric, Symmetry::skew})
      expect_same<double>(scattered(700, 700, symmetry), order);
    expect_same<double>(scattered(90, 70'000, Symmetry::general), order, {.transposed = true});
  }
}

TEST_F(DeviceBuild, SoDoesEverySizeOfValueAndRuleForRepeats) {
  const Entries entries = scattered(300, 300, Symmetry::symmetric, 1500);
  expect_same<float>(entries, Order::degree);
  expect_same<bool>(entries, Order::degree);
  expect_same<Complex>(entries, Order::degree);
  expect_same<std::int64_t>(entries, Order::degree, {.repeats = Repeats::keep_lightest});
  expect_same<double>(entries, Order::degree, {.values = false});
}

TEST_F(DeviceBuild, ATupleOutsideTheMatrixIsNamed) {
  for (const Index outside : {Index{300}, Index{1} << 35}) {
    Entries entries = scattered(300, 300, Symmetry::general, 100);
    entries.tuples[60] = Tuple(5, outside);
    EXPECT_THAT([&] { Matrix<double>(entries, on_device(Order::degree)); },
                fails_with(Fault::bad_input, fmt::format("(5, {})", outside)));
  }
}

// The budgets run out at the tuples, at the degrees, before the sort and within it.
TEST_F(DeviceBuild, TheHostTakesOverFromADeviceThatFills) {
  const Entries entries = scattered(3000, 3000, Symmetry::symmetric);
  const auto right = listed(Matrix<double>(entries, {.order = Order::degree}));
  std::vector<bool> from_device;
  for (const std::size_t memory : {16'000U, 45'000U, 130'000U, 4'000'000U}) {
    const Matrix<double> built(entries, on_device(Order::degree, memory));
    EXPECT_TRUE(listed(built) == right) << memory;
    from_device.push_back(is_from_device(built));
  }
  EXPECT_THAT(from_device, testing::ElementsAre(false, false, false, true));
}

TEST_F(DeviceBuild, Graph500SearchesTheSameGraphFromTheSameRoots) {
  const graph500::Problem problem{.scale = 5, .edgefactor = 1, .seed = 3, .sssp = true};
  Plan plan = on_device(Order::degree);
  plan.limits.unified_memory = true;
  const graph500::Result built = graph500::run(context, problem, plan);
  const graph500::Result right = graph500::run(context, problem, {});
  const auto facts = [](const graph500::Search& s) {
    return std::tuple(s.root, s.edges, s.reached);
  };
  EXPECT_EQ(built.failure, "");
  EXPECT_EQ(built.vertices, right.vertices);
  EXPECT_TRUE(std::ranges::equal(built.bfs.searches, right.bfs.searches, {}, facts, facts));
  EXPECT_TRUE(std::ranges::equal(built.sssp.searches, right.sssp.searches, {}, facts, facts));
}

TEST_F(DeviceBuild, KroneckersTuplesAndWeightsAreTheHosts) {
  const Grid grid(context, on_device(Order::degree));
  for (const int scale : {1, 6, 7}) {
    const graph500::Problem problem{.scale = scale, .edgefactor = 3, .seed = 11};
    const Entries right = generate(context, *Generator::from_spec(problem.spec()));
    Buffer<Tuple> tuples(right.tuples.size());
    Buffer<double> weights(tuples.size());
    grid.device().generate(detail::KroneckerRule::of(scale, 11), tuples, &weights);
    EXPECT_TRUE(std::ranges::equal(tuples, right.tuples));
    EXPECT_TRUE(std::ranges::equal(weights, std::get<Buffer<double>>(right.values)));
  }
}

}  // namespace
}  // namespace skerry::test
