#include "files/ids/labels.hpp"

#include <numeric>

namespace skerry::detail {

Labels::Labels(IdTable ids)
    : ids_(std::move(ids)),
      kind_(ids_.piece() == nullptr ? IdKind::signed_numbers : ids_.piece()->kind),
      router_(ids_.context().world(), ids_.context().threads()) {}

void Labels::fetch(std::span<const Index> indices) {
  indices_ = indices;
  const IdPiece* piece = ids_.piece();
  if (piece == nullptr) return;
  if (kind_ == IdKind::names) return fetch_names(*piece);
  ids_.context().world().together([&] { numbers_.resize(indices.size()); });
  router_.fetch(
      piece->partition, piece->numbers.data(), [&](std::size_t i) { return reached_or_first(i); },
      std::span(numbers_));
}

void Labels::fetch_names(const IdPiece& piece) {
  const Communicator& world = ids_.context().world();
  const auto asked = router_.send_positions(piece.partition, indices_.size(),
                                            [&](std::size_t i) { return reached_or_first(i); });
  std::vector<std::string> answers(to_size(world.size()));
  world.together([&] {
    for (std::size_t rank = 0; rank < answers.size(); ++rank) {
      const Extent from = router_.received()[rank];
      for (const LocalIndex position : asked.subspan(from.offset, from.count)) {
        answers[rank].append(piece.names[position]).push_back('\n');
      }
    }
    name_places_.resize(indices_.size());
  });
  names_ = exchange_names(world, answers);

  // Each owner answers in the order in which it was asked.
  const auto owner = [&](std::size_t i) {
    return to_size(piece.partition.owner(reached_or_first(i)));
  };
  std::vector<std::size_t> next(answers.size() + 1);
  for (std::size_t i = 0; i < indices_.size(); ++i) ++next[owner(i) + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  for (std::size_t i = 0; i < indices_.size(); ++i) name_places_[i] = next[owner(i)]++;
}

}  // namespace skerry::detail
