#include "study/referee.hpp"

#include "skerry/io.hpp"
#include "support/algebra_test.hpp"

namespace skerry::test {
namespace {

using app::study::Verdict;

class Referees : public AlgebraTest {
 protected:
  template <class Answer>
  bool passes_unverified(const Answer& answer) {
    return !referee.judge(answer, [] { return Verdict("verified, and wrong"); });
  }

  app::study::Referee referee{context.world()};
};

TEST_F(Referees, OnlyAMatrixLikeAVerifiedOnePassesWithoutTheVerifier) {
  Entries entries = read_entries(context, "mesh:9x7,directed=1");
  const Matrix<double> right(entries, {.order = Order::natural});
  EXPECT_FALSE(passes_unverified(right));
  EXPECT_FALSE(passes_unverified(right));
  EXPECT_FALSE(referee.judge(right, [] { return Verdict(); }));
  EXPECT_TRUE(passes_unverified(Matrix<double>(entries, {.order = Order::natural})));
  EXPECT_FALSE(passes_unverified(Matrix<double>(entries, {.order = Order::degree})));
  EXPECT_FALSE(
      passes_unverified(Matrix<double>(entries, {.order = Order::natural}, {.transposed = true})));

  if (context.world().rank() == 0) std::get<Buffer<double>>(entries.values)[0] *= 1.00001;
  EXPECT_FALSE(passes_unverified(Matrix<double>(entries, {.order = Order::natural})));
}

TEST_F(Referees, AVectorMayDifferByRoundingAlone) {
  const Matrix<double> a(read_entries(context, "mesh:9x7"), {});
  const auto ones_but = [&](Index index, double value) {
    Vector<double> x(a.row_distribution(), 1);
    x.set(index, value);
    return x;
  };
  referee.judge(ones_but(5, 2), [] { return Verdict(); });
  EXPECT_TRUE(passes_unverified(ones_but(5, 2 - 1e-13)));
  EXPECT_FALSE(passes_unverified(ones_but(5, 2.0001)));
  EXPECT_FALSE(passes_unverified(ones_but(6, 2)));
}

}  // namespace
}  // namespace skerry::test
