// A seeded property: whatever a writer writes reads back exactly.

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <numeric>
#include <random>
#include <set>

#include "support/files.hpp"

namespace skerry::test {
namespace {

// All ranks draw the same numbers.
class RoundTrip : public FileTest, public testing::WithParamInterface<unsigned> {
 protected:
  std::uint64_t below(std::uint64_t limit) { return random() % limit; }

  double any_double() {
    const auto value = std::bit_cast<double>(random());
    return below(4) == 0 || std::isnan(value) ? static_cast<double>(below(9)) - 4 : value;
  }

  std::string any_id(unsigned kind) {
    if (kind == 0) return std::to_string(below(60));
    if (kind == 1) return std::to_string(static_cast<std::int64_t>(random()) >> below(64));
    if (kind == 2) return std::to_string(random());
    const Lines pieces{"a", "7", "0", "a b", ",", ";", "\"\"", "#", "%", "é", "灯", ".", "-", "to"};
    std::string name;
    for (std::uint64_t left = 1 + below(3); left > 0; --left) name += pieces[below(pieces.size())];
    return '"' + name + '"';
  }

  void expect_same_from(const Entries& entries, const std::string& name) {
    write_entries(entries, path(name));
    const Entries back = read_entries(context, path(name));
    EXPECT_EQ(std::tie(back.rows, back.columns, back.symmetry),
              std::tie(entries.rows, entries.columns, entries.symmetry))
        << name;
    EXPECT_EQ(listed(back), listed(entries)) << name;
    EXPECT_EQ(warnings(), Lines{}) << name;
  }

  std::mt19937_64 random{GetParam()};
};

TEST_P(RoundTrip, Matrices) {
  const std::size_t kind = GetParam() % 4;
  const auto symmetry = static_cast<Symmetry>(below(kind == 0 ? 2 : kind == 3 ? 4 : 3));
  const std::uint64_t rows = 1 + below(std::uint64_t{1} << below(49));
  const std::uint64_t columns = symmetry == Symmetry::general ? 1 + below(rows) : rows;
  Entries entries{context, static_cast<Index>(rows), static_cast<Index>(columns), symmetry};
  entries.ids = IdTable::numbered(context, entries.rows, 1);

  random.seed(random() + static_cast<unsigned>(world().rank()));
  const std::size_t count = below(3) == 0 ? 0 : below(40);
  entries.tuples = Buffer<Tuple>(count);
  for (Tuple& tuple : entries.tuples) {
    const std::uint64_t row = below(rows);
    tuple = {static_cast<Index>(row), static_cast<Index>(below(std::min(row + 1, columns)))};
  }
  const auto fill = [&](auto draw) {
    for (auto& value : entries.values.emplace<Buffer<decltype(draw())>>(count)) value = draw();
  };
  if (kind == 1) fill([&] { return any_double(); });
  if (kind == 2) fill([&] { return static_cast<std::int64_t>(random()); });
  if (kind == 3) fill([&] { return std::complex{any_double(), any_double()}; });
  for (const char* name : {"a.mtx", "a.mtx.gz", "a.skb"}) expect_same_from(entries, name);
}

TEST_P(RoundTrip, Graphs) {
  const unsigned kind = GetParam() % 4;
  const bool weighted = below(2) == 0;
  std::string text = below(2) == 0 ? "% sym\nfrom,to,weight\n" : "from,to,weight\n";
  std::set<std::string> distinct;
  for (std::uint64_t left = 1 + below(60); left > 0; --left) {
    for (int end = 0; end < 2; ++end) text += *distinct.insert(any_id(kind)).first + ',';
    text += weighted ? fmt::format("{}\n", any_double()) : "\n";
  }
  const Entries entries = read("in.csv", text, {.ids = kind == 3 ? "names" : "numbers"});
  EXPECT_EQ(entries.rows, distinct.size());
  for (const char* name : {"a.tsv", "a.csv", "a.el", "a.tsv.gz", "a.skb"}) {
    expect_same_from(entries, name);
  }
}

TEST_P(RoundTrip, VerticesWithoutEdges) {
  const unsigned kind = GetParam() % 4;
  std::string text = below(2) == 0 ? "# Undirected graph\n" : "";
  const std::uint64_t edges = below(3);
  for (std::uint64_t line = 0; line < 6; ++line) {
    text += any_id(kind);
    text += line < edges ? '\t' + any_id(kind) + '\n' : "\t\n";
  }
  const Entries entries =
      read("in.adj", text, {.ids = kind == 3 || below(3) == 0 ? "names" : "numbers"});
  std::vector<Index> all(static_cast<std::size_t>(entries.rows));
  std::iota(all.begin(), all.end(), 0);
  for (const char* name : {"a.tsv", "a.csv", "a.el"}) {
    expect_same_from(entries, name);
    EXPECT_EQ(read_entries(context, path(name)).ids.labels_of(all), entries.ids.labels_of(all))
        << contents(name);
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RoundTrip, testing::Range(0U, 12U));

using ManyIds = FileTest;

// Enough for several batches, and for the hash tables to grow.
TEST_F(ManyIds, KeepTheirOrderWhetherCloseScatteredOrNamed) {
  constexpr std::uint64_t vertices = 50'021;
  constexpr std::uint64_t edges = 150'000;
  for (const char* spelling :
       {"1{}7 1{}7\n", "1{}000000007 1{}000000007\n", "v{:05} v{:05}\n", "vert{:05} vert{:05}\n",
        "ünïcode/and/long/{:05} ünïcode/and/long/{:05}\n"}) {
    std::string text = "from to\n";
    for (std::uint64_t e = 0; e < edges && world().rank() == 0; ++e) {
      text += fmt::format(fmt::runtime(spelling), e * 7919 % vertices, e % vertices);
    }
    const Entries entries = read("a.txt", text);
    EXPECT_EQ(entries.rows, vertices);
    std::uint64_t e = world().sum_before(entries.tuples.size());
    std::size_t right = 0;
    for (const Tuple tuple : entries.tuples) {
      right +=
          tuple == Tuple(static_cast<Index>(e * 7919 % vertices), static_cast<Index>(e % vertices));
      ++e;
    }
    EXPECT_EQ(world().sum(right), edges) << spelling;
  }
}

TEST_F(ManyIds, NamesThatBeginOthersComeFirst) {
  constexpr Index longest = 40;
  std::string text = "from to\n";
  for (std::size_t length = longest; length > 1; --length)
    text += std::string(length, 'a') + ' ' + std::string(length - 1, 'a') + '\n';
  const Entries entries = read("a.txt", text);
  EXPECT_EQ(entries.rows, longest);
  Index source = longest - static_cast<Index>(world().sum_before(entries.tuples.size()));
  for (const Tuple tuple : entries.tuples) {
    --source;
    EXPECT_EQ(tuple, Tuple(source, source - 1));
  }
}

}  // namespace
}  // namespace skerry::test
