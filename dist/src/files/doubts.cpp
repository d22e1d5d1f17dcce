#include "files/doubts.hpp"

#include <algorithm>
#include <bitset>
#include <map>
#include <vector>

#include "skerry/detail/arithmetic.hpp"

namespace skerry::detail {
namespace {

// For each pair of vertices, the edges between one of them and a third.
std::vector<Index> edges_leaving(const Entries& entries, const std::vector<Tuple>& pairs) {
  constexpr std::size_t sieve_size = 1 << 16;
  std::bitset<sieve_size> sieve;
  std::multimap<Index, std::size_t> pairs_of;
  for (std::size_t p = 0; p < pairs.size(); ++p) {
    for (const Index vertex : {pairs[p].row(), pairs[p].column()}) {
      sieve[to_size(vertex) % sieve_size] = true;
      pairs_of.emplace(vertex, p);
    }
  }
  std::vector<Index> counts(pairs.size());
  const auto count = [&](Index end, Index other) {
    if (!sieve[to_size(end) % sieve_size]) return;
    for (auto [at, stop] = pairs_of.equal_range(end); at != stop; ++at) {
      const Tuple pair = pairs[at->second];
      if (other != pair.row() && other != pair.column()) ++counts[at->second];
    }
  };
  for (const Tuple tuple : entries.tuples) {
    count(tuple.row(), tuple.column());
    count(tuple.column(), tuple.row());
  }
  entries.context.world().sum_each<Index>(counts);
  return counts;
}

}  // namespace

void settle_doubts(std::span<const Doubt> doubts, const Entries& entries, std::uint64_t records) {
  std::uint64_t counted = 0;
  for (const Doubt& doubt : doubts) counted += doubt.records;
  if (counted > 0 && counted == records) {
    throw Error(Fault::bad_input, std::ranges::max(doubts, {}, &Doubt::records).refusal);
  }

  // A header needs other vertices below it.
  std::vector<const Doubt*> headers;
  std::vector<Tuple> pairs;
  for (const Doubt& doubt : doubts) {
    if (doubt.source.empty() || entries.rows <= 2 || !entries.ids.has_names()) continue;
    headers.push_back(&doubt);
    const Index source = entries.ids.find(doubt.source);
    pairs.emplace_back(source, entries.ids.find(doubt.target));
  }
  if (pairs.empty()) return;
  const std::vector<Index> links = edges_leaving(entries, pairs);
  const auto apart = std::ranges::find(links, 0);
  if (apart != links.end()) {
    throw Error(Fault::bad_input, headers[to_size(apart - links.begin())]->refusal);
  }
}

}  // namespace skerry::detail
