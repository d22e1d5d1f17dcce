#include "graph/bfs/expand.hpp"

#include <algorithm>
#include <cstring>

#include "skerry/detail/arithmetic.hpp"

namespace skerry::detail {
namespace {

// Fills a device's array with those rows of a pattern that it stores.
class StoredRowList {
 public:
  StoredRowList(const Pattern& pattern, Array<LocalIndex>& rows, std::size_t most)
      : pattern_(pattern), rows_(rows.write({0, std::min(most, rows.size())})) {}

  std::size_t size() const { return size_; }

  // A device that has failed repeats places, which must not overrun the list.
  void add(int piece, LocalIndex place) {
    const LocalIndex row = pattern_.rows.start(piece) + place;
    if (pattern_.stored.contains(row) && size_ < rows_.size()) rows_[size_++] = row;
  }
  void add(int piece, std::span<const LocalIndex> places) {
    for (const LocalIndex place : places) add(piece, place);
  }

 private:
  const Pattern& pattern_;
  HostView<LocalIndex> rows_;
  std::size_t size_ = 0;
};

std::vector<std::size_t> count_members(const std::vector<Buffer<Word>>& bitmaps) {
  std::vector<std::size_t> counts(bitmaps.size());
  for (std::size_t i = 0; i < bitmaps.size(); ++i) {
    for (const Word word : bitmaps[i]) counts[i] += count_bits(word);
  }
  return counts;
}

}  // namespace

FrontierGather::FrontierGather(const Communicator& owners, const Pattern& pattern)
    : owners_(owners), pattern_(pattern), wire_(owners.size() > 1 ? pattern.rows.words() : 0) {}

void FrontierGather::agree(std::size_t places, std::array<std::uint64_t, 2>& sums) {
  struct Share {
    std::size_t places;
    std::array<std::uint64_t, 2> figures;
  };
  counts_.clear();
  for (const Share& share : owners_.allgather(Share{places, std::exchange(sums, {})})) {
    counts_.push_back(share.places);
    sums = {sums[0] + share.figures[0], sums[1] + share.figures[1]};
  }
}

std::size_t FrontierGather::gather(std::span<const LocalIndex> places, Array<LocalIndex>& rows) {
  const Axis& axis = pattern_.rows;
  const std::size_t bitmap_bytes = axis.places / word_bits * sizeof(Word);
  const auto is_list = [&](std::size_t count) { return count * sizeof(LocalIndex) < bitmap_bytes; };
  const auto words_of = [&](int rank) { return &wire_[axis.words_of(rank).offset]; };

  std::vector<Extent> parts;
  std::size_t total = 0;
  for (int rank = 0; rank < owners_.size(); ++rank) {
    const std::size_t count = counts_[to_size(rank)];
    parts.push_back({axis.words_of(rank).offset * sizeof(Word),
                     is_list(count) ? count * sizeof(LocalIndex) : bitmap_bytes});
    total += count;
  }

  Word* mine = words_of(owners_.rank());
  if (is_list(places.size())) {
    std::ranges::copy(std::as_bytes(places), reinterpret_cast<std::byte*>(mine));
  } else {
    std::memset(mine, 0, bitmap_bytes);
    for (const LocalIndex place : places) set_bit(mine, place);
  }
  owners_.allgather(reinterpret_cast<std::byte*>(wire_.data()), parts);

  StoredRowList list(pattern_, rows, total);
  for (int rank = 0; rank < owners_.size(); ++rank) {
    const Word* words = words_of(rank);
    if (const std::size_t count = counts_[to_size(rank)]; is_list(count)) {
      list.add(rank, {reinterpret_cast<const LocalIndex*>(words), count});
      continue;
    }
    for (LocalIndex first = 0; first < axis.places; first += word_bits) {
      for_each_bit(words[first / word_bits], [&](LocalIndex bit) { list.add(rank, first + bit); });
    }
  }
  return list.size();
}

void gather_bitmap(const Communicator& owners, const Axis& axis, Array<Word>& bitmap) {
  std::vector<Extent> parts(to_size(owners.size()));
  for (int rank = 0; rank < owners.size(); ++rank) parts[to_size(rank)] = axis.words_of(rank);
  owners.allgather(bitmap.update({0, bitmap.size()}).data(), parts);
}

NeighborExpand::NeighborExpand(const Grid& grid, const PreparedBfs& prepared)
    : prepared_(prepared), neighbors_(grid.world().together([&] {
        return NeighborExchange(grid.along_column(), count_members(prepared.wanted_by),
                                sizeof(LocalIndex));
      })) {
  const std::vector<std::size_t> counts = count_members(prepared.wanted_by);
  grid.world().together([&] {
    for (const int rank : neighbors_.targets()) lists_.emplace_back(counts[to_size(rank)]);
  });
}

std::size_t NeighborExpand::exchange(std::span<const LocalIndex> places,
                                     Array<LocalIndex>& sources) {
  std::vector<std::span<const std::byte>> outgoing;
  for (std::size_t i = 0; i < lists_.size(); ++i) {
    const Word* wanted = prepared_.wanted_by[to_size(neighbors_.targets()[i])].data();
    LocalIndex* end = lists_[i].begin();
    for (const LocalIndex place : places) {
      if (test_bit(wanted, place) && end != lists_[i].end()) *end++ = place;
    }
    outgoing.push_back(std::as_bytes(std::span(lists_[i].begin(), end)));
  }
  neighbors_.start(outgoing);
  const auto arrivals = neighbors_.finish();

  const BfsGraph& graph = prepared_.graph;
  std::size_t total = places.size();
  for (const auto& arrival : arrivals) total += arrival.as<LocalIndex>().size();
  StoredRowList list(*graph.outgoing, sources, total);
  list.add(graph.own_column_piece, places);
  for (const auto& arrival : arrivals) list.add(arrival.from, arrival.as<LocalIndex>());
  return list.size();
}

}  // namespace skerry::detail
