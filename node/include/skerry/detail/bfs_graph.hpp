#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "skerry/detail/pattern.hpp"

namespace skerry::detail {

/// Vertices' original indices, which is what a search records as parents. They take 4 bytes each
/// where the graph is small enough, and 8 otherwise.
using PackedLabels = Buffer<std::byte>;

PackedLabels make_labels(std::span<const Index> indices, std::size_t label_bytes);

/// The k-th entry of every stored row, side by side. Most rows find their parent among their first
/// few entries, and these arrays can be streamed through where the rows themselves cannot.
struct Head {
  Buffer<LocalIndex> columns;  ///< By slot.
  PackedLabels labels;         ///< By slot.
  /// For each word of rows, which of its stored rows go on past this entry. Bit b is the word's
  /// b-th stored row.
  Buffer<Word> continues;
};

/// The edges of a graph in which each one moves the index by one of a few fixed steps, as in a
/// mesh. One step takes different vertices to different neighbours, so it needs no atomics.
struct Stencil {
  static constexpr std::size_t most_steps = 32;

  std::vector<std::int32_t> steps;
  Buffer<std::uint32_t> masks;  ///< The steps that each vertex has.

  /// Nothing unless the steps are few and most vertices have most of them.
  static std::optional<Stencil> of(const Pattern& outgoing, int threads);
};

/// One rank's block of a graph, as a search reads it. Rows are the targets of edges, and columns
/// their sources. The rank's own piece is one of the pieces on either axis.
struct BfsGraph {
  static constexpr std::size_t head_count = 2;

  const Pattern* incoming = nullptr;  ///< Each row's sources.
  const Pattern* outgoing = nullptr;  ///< Each column's targets: the transpose.
  int own_row_piece = 0;
  int own_column_piece = 0;
  std::size_t label_bytes = 0;
  PackedLabels labels;       ///< Of the columns, by their slots in `outgoing`.
  bool is_in_order = false;  ///< Whether rows, columns and labels are all the same.

  /// The own piece. Idle vertices all have the place `places()`, which no search reaches.
  Buffer<LocalIndex> place_by_position;
  Buffer<LocalIndex> degrees;       ///< Outgoing edges over all ranks, by place.
  Buffer<LocalIndex> word_degrees;  ///< Their mean over each word of places.

  std::vector<Head> heads;         ///< Only for searches that pull.
  std::optional<Stencil> stencil;  ///< Only if it `is_in_order`.

  LocalIndex places() const { return incoming->rows.places; }
  LocalIndex first_own_row() const { return incoming->rows.start(own_row_piece); }
  LocalIndex first_own_column() const { return incoming->columns.start(own_column_piece); }
  /// A piece's part of the outbox, which has room for each of its stored rows.
  Extent outbox_of(int piece) const {
    return incoming->stored.slots_in(incoming->rows.words_of(piece));
  }

  void make_heads(int threads);
};

}  // namespace skerry::detail
