#pragma once

#include "algebra/solve/own_rows.hpp"

namespace skerry::detail {

/// When a rank solves each of its rows, and passes it on. In a round it solves a batch of rows, and
/// then exchanges unknowns with some ranks. Rounds in which it does neither are left out.
struct SolveRounds {
  struct Message {
    int rank;
    Extent items;  ///< Of `exports`, or of the ghosts in the order in which they arrive.
  };

  /// Each has the end of its part of a list.
  struct Round {
    std::size_t rows = 0;
    std::size_t exports = 0;
    std::size_t ghosts = 0;
    std::size_t sends = 0;
    std::size_t receives = 0;
  };

  /// Collective. It plays a solve through.
  static SolveRounds of(const OwnRows& own, const Distribution& distribution, Triangle triangle);

  std::vector<Round> rounds{Round()};  ///< After one that is empty.
  Buffer<LocalIndex> places{};         ///< In the user's order within each round.
  std::vector<LocalIndex> exports{};
  std::vector<Message> sends{};
  std::vector<Message> receives{};
  std::vector<LocalIndex> arrival_of{};  ///< By ghost.
  std::optional<Index> levels{};         ///< Over all ranks, if they are several.
};

}  // namespace skerry::detail
