#include "skerry/detail/router.hpp"

#include "skerry/detail/relay.hpp"

namespace skerry::detail {
namespace {

void make_room(Buffer<std::byte>& buffer, std::size_t bytes) {
  if (buffer.size() < bytes) buffer = Buffer<std::byte>(bytes / 8 * 9 + 8);
}

}  // namespace

void in_batches(const Communicator& ranks, int threads, std::size_t total,
                FunctionRef<void(std::size_t, std::size_t)> body) {
  const std::size_t batch = std::clamp<std::size_t>(
      std::max(to_size(threads) << 16, to_size(ranks.size()) << 10), 1 << 17, 1 << 21);
  const std::size_t rounds = ranks.max(divide_up(total, batch));
  for (std::size_t round = 0; round < rounds; ++round) {
    const std::size_t begin = std::min(total, round * batch);
    body(begin, std::min(batch, total - begin));
  }
}

Buffer<std::byte>& Router::deliver(std::size_t count, std::size_t item_bytes,
                                   CountingLoop count_stretch, CountingLoop place_stretch) {
  ranks_.together([&] {
    make_room(slots_, count * sizeof(LocalIndex));
    make_room(outgoing_, count * item_bytes);
    group_by_rank(count, count_stretch, place_stretch);
  });
  received_ = ranks_.announce(sent_);
  if (ranks_.size() == 1) return outgoing_;
  ranks_.together([&] { make_room(incoming_, arrived() * item_bytes); });
  exchange_parts(ranks_, outgoing_.data(), sent_, incoming_.data(), received_, item_bytes);
  return incoming_;
}

// A stable counting sort by destination, which leaves each item's new place in `slots_`.
void Router::group_by_rank(std::size_t count, CountingLoop count_stretch,
                           CountingLoop place_stretch) {
  const int parts = threads_for(count, threads_);
  if (ranks_.size() == 1) {
    parallel_shares(parts, count, [&](std::size_t, std::size_t begin, std::size_t end) {
      place_stretch(begin, end, nullptr);
    });
    sent_ = {{0, count}};
    return;
  }
  const std::size_t ranks = to_size(ranks_.size());
  const std::size_t stride = ranks + 32;  // Keeps the threads' counters on separate cache lines.
  std::vector<LocalIndex> cursors(to_size(parts) * stride);
  const auto run = [&](CountingLoop loop) {
    parallel_shares(parts, count, [&](std::size_t part, std::size_t begin, std::size_t end) {
      loop(begin, end, &cursors[part * stride]);
    });
  };
  run(count_stretch);
  sent_.resize(ranks);
  LocalIndex next = 0;
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    const LocalIndex first = next;
    for (std::size_t at = rank; at < cursors.size(); at += stride)
      next += std::exchange(cursors[at], next);
    sent_[rank] = {first, next - first};
  }
  run(place_stretch);
}

void Router::bring_back(std::size_t item_bytes, Loop answer, Loop take) {
  const auto run = [&](std::size_t count, Loop loop) {
    parallel_shares(threads_for(count, threads_), count,
                    [&](std::size_t, std::size_t begin, std::size_t end) { loop(begin, end); });
  };
  const std::size_t asked = sent_.back().end();
  ranks_.together([&] {
    make_room(returned_, asked * item_bytes);
    make_room(answers_, arrived() * item_bytes);
    run(arrived(), answer);
  });
  exchange_parts(ranks_, answers_.data(), received_, returned_.data(), sent_, item_bytes);
  run(asked, take);
}

}  // namespace skerry::detail
