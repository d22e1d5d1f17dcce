#pragma once

#include <functional>
#include <optional>

#include "algebra/blocks.hpp"
#include "communication/transfers.hpp"

namespace skerry::detail {

/// A panel of a product has fewer entries.
std::size_t panel_limit_for(const MatrixData& a, const MatrixData& b);

std::span<const LocalIndex> row_or_none(const Pattern& pattern, LocalIndex row);

/// Where a block has entries in some ascending rows, which the panel numbers from `first_row`. It
/// may refer to the block's arrays.
Panel structure_in(const Pattern& pattern, std::span<const LocalIndex> rows, std::size_t first_row,
                   int threads);

/// The operands of sparse SUMMA, one stage after another. Rank (i, j) needs, for the inner piece of
/// each rank (a, b), A's columns from rank (i, b) and B's rows from rank (a, j). It starts with its
/// own grid column and row, fetches only the rows of B that A names, and takes small pieces
/// together.
class Stages {
 public:
  /// A has a row for each of `rows()`, and B's columns are the cyclic indices of its axis. They are
  /// valid during the call, which may throw but must not communicate.
  using Use = std::function<void(const Panel& a, const Panel& b)>;

  /// A layer has only the inner pieces of its own grid column, and those rows of B whole.
  enum class Scope { grid, layer };

  /// Collective. A's columns must lie as B's rows, and both must stay. A stage brings about as many
  /// entries as a rank has of the two, or `allowance` if that is more and memory allows.
  Stages(const MatrixData& a, const MatrixData& b, bool with_values, double allowance,
         Scope scope = Scope::grid);

  /// The rows of the block of A·B that may have entries.
  const IndexSet& rows() const { return united_rows_ ? *united_rows_ : a_.block().pattern.stored; }
  std::size_t limit() const { return limit_; }

  /// If the operands are a single stage as they lie, that.
  const std::optional<std::pair<Panel, Panel>>& whole() const { return whole_; }

  /// Collective. The next stage travels while one is used.
  void for_each(const Use& use);
  /// Worth calling now and then during a use.
  void nudge();

  /// Of another block of the product's shape, in some of `rows()`.
  Panel structure_of(const Pattern& pattern, Extent range) const {
    return structure_in(pattern, {row_list_.data() + range.offset, range.count}, range.offset,
                        grid_.threads());
  }
  /// Ranges of `rows()` in which that has fewer entries than the limit.
  std::vector<Extent> ranges_for(const Pattern& pattern) const;

 private:
  struct RowLength {
    LocalIndex row;
    LocalIndex length;
  };

  struct Items {
    Buffer<LocalIndex> columns{};
    Buffer<std::byte> values{};
  };

  // A block's entries in some inner pieces. Their columns count through the `inner` indices.
  struct Packet {
    std::vector<RowLength> rows{};
    std::vector<LocalIndex> inner{};
    Items items{};
  };

  struct Stage {
    Packet a{};
    std::vector<LocalIndex> b_lengths{};
    Items b{};
    Items outgoing{};
  };

  Items room_for(std::size_t entries) const;
  void unite_rows();
  std::vector<int> group_pieces(const Numbering& used, double allowance) const;
  void pack(const Numbering& used, const std::vector<int>& group_of);
  void fetch_a(const Packet& packet, int shift, Stage& stage);
  void fetch_b(int grid_column, Stage& stage);
  void use_in_parts(Stage& stage, const Use& use) const;

  const MatrixData& a_;
  const MatrixData& b_;
  const Grid& grid_ = a_.grid();
  std::size_t bytes_;
  std::size_t limit_;
  int grid_columns_;  // Whose blocks of A come by.
  std::optional<std::pair<Panel, Panel>> whole_;
  std::optional<IndexSet> united_rows_;
  Buffer<LocalIndex> row_list_;
  std::vector<Packet> packets_;
  Transfers along_row_{grid_.along_row()};
  Transfers along_column_{grid_.along_column()};
};

/// For `SpgemmSetup`. It is empty unless a single rank's CPU does all of the `task`.
std::function<void(double)> progress_on(const Grid& grid, const char* task);

}  // namespace skerry::detail
