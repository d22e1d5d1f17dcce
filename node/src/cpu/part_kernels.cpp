// A chunk is what one stretch of y has in one part: a band of rows, or for Aᵀ·x a column of blocks.
// Its thread keeps that stretch in its own cache, while all threads share the part's x in the last
// one. A stretch has one thread at a time, so nothing is atomic, and terms are added in the same
// order under every schedule.

#include "cpu/part_kernels.hpp"

#include <thread>

#include "cpu/part_band.hpp"
#include "skerry/detail/parallel.hpp"

namespace skerry::detail::cpu {
namespace {

constexpr std::size_t none = std::numeric_limits<std::size_t>::max();

// Consecutive blocks of one band.
struct Piece {
  LocalIndex part;
  std::size_t stretch;
  std::size_t band;
  Extent blocks;
};

class Chunks {
 public:
  Chunks(const std::vector<PartBand>& bands, bool transposed) {
    for (std::size_t band = 0; band < bands.size(); ++band) {
      const std::vector<LocalIndex>& parts = bands[band].parts();
      for (std::size_t block = 0; block < parts.size(); ++block) {
        const std::size_t stretch =
            transposed ? bands[band].first_columns()[block] / Csb::longest_side : band;
        if (block == 0 || key_of(pieces_.back()) != std::pair(parts[block], stretch))
          pieces_.push_back({parts[block], stretch, band, {block, 0}});
        ++pieces_.back().blocks.count;
      }
    }
    std::ranges::stable_sort(pieces_, {}, key_of);
    for (std::size_t i = 0; i < pieces_.size(); ++i) {
      if (i == 0 || key_of(pieces_[i]) != key_of(pieces_[i - 1]))
        chunks_.push_back({pieces_[i].part, {i, 0}});
      ++chunks_.back().pieces.count;
    }
    link_by_stretch();
    done_in_ = std::vector<std::atomic<std::size_t>>(chunks_.size());
  }

  template <class AddPiece>
  void launch(Extent parts, bool queued, int threads, AddPiece add_piece) {
    const auto add = [&](const Chunk& chunk) {
      for (std::size_t i = chunk.pieces.offset; i < chunk.pieces.end(); ++i) add_piece(pieces_[i]);
    };
    const std::size_t first = first_of(parts.offset);
    const std::size_t end = first_of(parts.end());
    ++launch_;
    parallel_tasks(threads, end - first, [&](std::size_t ticket) {
      const std::size_t own = first + ticket;
      const std::size_t earlier = chunks_[own].earlier;
      const bool follows = earlier != none && earlier >= first;
      if (queued) {
        while (follows && done_in_[earlier].load(std::memory_order_acquire) != launch_)
          std::this_thread::yield();
        add(chunks_[own]);
        done_in_[own].store(launch_, std::memory_order_release);
      } else if (!follows) {
        // The parts are as one: a thread takes a stretch through all of them.
        for (std::size_t i = own; i < end; i = chunks_[i].later) add(chunks_[i]);
      }
    });
  }

 private:
  struct Chunk {
    LocalIndex part;
    Extent pieces;
    std::size_t earlier = none;  // The chunks of its stretch before and after it.
    std::size_t later = none;
  };

  static std::pair<LocalIndex, std::size_t> key_of(const Piece& piece) {
    return {piece.part, piece.stretch};
  }

  void link_by_stretch() {
    std::vector<std::size_t> latest;
    for (std::size_t i = 0; i < chunks_.size(); ++i) {
      const std::size_t stretch = pieces_[chunks_[i].pieces.offset].stretch;
      if (stretch >= latest.size()) latest.resize(stretch + 1, none);
      chunks_[i].earlier = std::exchange(latest[stretch], i);
      if (chunks_[i].earlier != none) chunks_[chunks_[i].earlier].later = i;
    }
  }

  std::size_t first_of(std::size_t part) const {
    return to_size(std::ranges::lower_bound(chunks_, part, {}, &Chunk::part) - chunks_.begin());
  }

  std::vector<Piece> pieces_;
  std::vector<Chunk> chunks_;                      // By part.
  std::vector<std::atomic<std::size_t>> done_in_;  // By chunk: the last launch that has done it.
  std::size_t launch_ = 0;
};

class CpuPartKernels final : public PartKernels {
 public:
  CpuPartKernels(const Portion& portion, const EdgePartition& partition, const ProductSetup& setup,
                 int threads)
      : loops_(*setup.code.cpu), threads_(threads_for(portion.rows().entries(), threads)) {
    // A square part then has two bands for each thread.
    const std::size_t height = std::bit_floor(std::clamp<std::size_t>(
        part_capacity(setup) / 4 / to_size(threads_), 64, PartBand::tallest));
    const std::vector<Extent> bands = cut_into_bands(portion.rows(), height, threads_);
    bands_.resize(bands.size());
    for_each_band(portion.rows(), bands, partition, PartBand::strip, threads_,
                  [&](std::size_t i, auto entries) {
                    bands_[i] = PartBand(portion, bands[i], entries, setup.code);
                  });
    forward_.emplace(bands_, false);
  }

  void load(BlockValues values) override {
    parallel_tasks(threads_, bands_.size(), [&](std::size_t i) { bands_[i].load(values); });
  }

  void prepare_transposed() override {
    parallel_tasks(threads_, bands_.size(), [&](std::size_t i) { bands_[i].prepare_transposed(); });
    transposed_.emplace(bands_, true);
  }

  void clear(Bytes& y, std::size_t length) override {
    parallel_shares(threads_, length, [&](std::size_t, std::size_t begin, std::size_t end) {
      loops_.clear(y.data(), {begin, end - begin});
    });
  }

  void add(Extent parts, bool queued, const ProductOperands& operands) override {
    if (std::exchange(faces_transposed_, operands.transposed) != operands.transposed) {
      for (PartBand& band : bands_) band.face(operands.transposed);
    }
    Chunks& chunks = (operands.transposed ? transposed_ : forward_).value();
    chunks.launch(parts, queued, threads_, [&](const Piece& piece) {
      bands_[piece.band].add(piece.blocks, operands.x.data(), operands.y.data());
    });
  }

 private:
  const CpuSemiring& loops_;
  int threads_;
  std::vector<PartBand> bands_;
  std::optional<Chunks> forward_;
  std::optional<Chunks> transposed_;
  bool faces_transposed_ = false;
};

}  // namespace

std::unique_ptr<PartKernels> make_part_kernels(const Portion& portion,
                                               const EdgePartition& partition,
                                               const ProductSetup& setup, Resources resources) {
  return std::make_unique<CpuPartKernels>(portion, partition, setup, resources.threads);
}

}  // namespace skerry::detail::cpu
