#include "algebra/solve/rounds.hpp"

#include <numeric>

#include "layout/holders.hpp"
#include "skerry/detail/triangular.hpp"

namespace skerry::detail {
namespace {

// One who needs an unknown: a rank, and its number for the ghost.
struct Reader {
  LocalIndex place;
  int rank;
  LocalIndex ghost;
};

struct Solved {
  Index level;
  LocalIndex ghost;
};

class Rehearsal {
 public:
  Rehearsal(const OwnRows& own, const Distribution& distribution, Triangle triangle)
      : own_(own), distribution_(distribution), triangle_(triangle) {}

  SolveRounds play() && {
    world_.together([&] {
      levels_.resize(rows_.width);
      places_.reserve(piece_);
      result_.arrival_of.resize(own_.ghosts.size());
    });
    meet_readers();
    world_.together([&] { count_needs(); });
    while (world_.any(places_.size() < piece_)) play_round();
    result_.places = world_.together([&] { return Buffer<LocalIndex>(places_); });
    result_.levels = world_.max(levels_.empty() ? 0 : std::ranges::max(levels_));
    return std::move(result_);
  }

 private:
  void meet_readers() {
    const auto arrived = send_to_holders(
        router_, distribution_, own_.ghosts.size(), [&](std::size_t i) { return own_.ghosts[i]; },
        [&](std::size_t i, LocalIndex position) {
          return Reader{position, world_.rank(), static_cast<LocalIndex>(i)};
        });
    world_.together([&] { readers_.assign(arrived.begin(), arrived.end()); });
    for (Reader& reader : readers_) reader.place = distribution_.place_of(reader.place);
    std::ranges::sort(readers_, {}, &Reader::place);
  }

  void count_needs() {
    TaskLists needs{{own_.offsets.begin(), own_.offsets.end()},
                    {own_.columns.begin(), own_.columns.end()}};
    needs.offsets.resize(rows_.width + std::size_t{1}, rows_.entries());
    dependents_ = needs.inverted();
    ready_.reserve(piece_);
    for (LocalIndex place = 0; place < piece_; ++place) {
      unmet_.push_back(rows_.length(place));
      if (unmet_.back() == 0) ready_.push_back(place);
    }
  }

  void release(std::size_t unknown) {
    for (const LocalIndex place : dependents_.of(unknown)) {
      if (--unmet_[place] == 0) ready_.push_back(place);
    }
  }

  void solve_from(std::size_t first) {
    const std::span batch = std::span(places_).subspan(first);
    const auto position = [&](LocalIndex place) { return distribution_.position_at(place); };
    if (!std::ranges::is_sorted(batch, {}, position)) std::ranges::sort(batch, {}, position);
    if (triangle_ == Triangle::upper) std::ranges::reverse(batch);
    for (const LocalIndex place : batch) {
      Index below = 0;
      for (const LocalIndex column : rows_.row(place)) below = std::max(below, levels_[column]);
      levels_[place] = below + 1;
    }
  }

  // A rank passes on what it has after part of its rows, so that the next can start meanwhile.
  void play_round() {
    constexpr std::size_t least_batch = 1 << 12;
    const std::size_t first = places_.size();
    const std::size_t end = first + std::max(piece_ / 16, least_batch);
    for (std::size_t next = first; next < std::min(end, ready_.size()); ++next) {
      places_.push_back(ready_[next]);
      release(ready_[next]);
    }
    solve_from(first);

    std::vector<Reader> told;
    world_.together([&] {
      for (const LocalIndex place : std::span(places_).subspan(first)) {
        told.insert(told.end(), std::ranges::lower_bound(readers_, place, {}, &Reader::place),
                    std::ranges::upper_bound(readers_, place, {}, &Reader::place));
      }
      std::ranges::stable_sort(told, {}, &Reader::rank);
    });
    const auto arrived = router_.send(
        told.size(), [&](std::size_t i) { return told[i].rank; },
        [&](std::size_t i, int) {
          return Solved{levels_[told[i].place], told[i].ghost};
        });
    if (places_.size() == first && arrived.empty()) return;
    record(told, arrived);
  }

  void record(const std::vector<Reader>& told, std::span<const Solved> arrived) {
    const SolveRounds::Round before = result_.rounds.back();
    for (const Reader& reader : told) {
      if (result_.sends.size() == before.sends || result_.sends.back().rank != reader.rank)
        result_.sends.push_back({reader.rank, {result_.exports.size(), 0}});
      ++result_.sends.back().items.count;
      result_.exports.push_back(reader.place);
    }
    for (int rank = 0; rank < world_.size(); ++rank) {
      const Extent part = router_.received()[to_size(rank)];
      if (part.count > 0)
        result_.receives.push_back({rank, {before.ghosts + part.offset, part.count}});
    }
    std::size_t ghosts = before.ghosts;
    for (const Solved& solved : arrived) {
      result_.arrival_of[solved.ghost] = static_cast<LocalIndex>(ghosts++);
      levels_[piece_ + solved.ghost] = solved.level;
      release(piece_ + solved.ghost);
    }
    result_.rounds.push_back({places_.size(), result_.exports.size(), ghosts, result_.sends.size(),
                              result_.receives.size()});
  }

  const OwnRows& own_;
  const Distribution& distribution_;
  Triangle triangle_;
  const Communicator& world_ = distribution_.grid().world();
  Rows rows_ = own_.rows();
  std::size_t piece_ = rows_.height();
  Router router_{world_, 1};
  std::vector<Reader> readers_;
  TaskLists dependents_;
  std::vector<LocalIndex> unmet_;
  std::vector<LocalIndex> ready_;
  std::vector<LocalIndex> places_;
  std::vector<Index> levels_;
  SolveRounds result_;
};

}  // namespace

SolveRounds SolveRounds::of(const OwnRows& own, const Distribution& distribution,
                            Triangle triangle) {
  const Grid& grid = distribution.grid();
  if (!own.is_alone) return Rehearsal(own, distribution, triangle).play();
  const std::size_t size = distribution.piece_size();
  SolveRounds alone{{Round(), {size}},
                    grid.world().together([&] { return Buffer<LocalIndex>(size); })};
  parallel_for(grid.threads(), size, [&](std::size_t k) {
    alone.places[k] = distribution.place_of(
        static_cast<LocalIndex>(triangle == Triangle::lower ? k : size - 1 - k));
  });
  return alone;
}

}  // namespace skerry::detail
