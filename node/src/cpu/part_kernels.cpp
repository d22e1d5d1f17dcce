// A chunk is what one band of rows has in one part. Its thread keeps the band's y in its own cache,
// while all threads share the part's x in the last one. A band has one thread at a time, so nothing
// is atomic, and a row's terms are added in the same order under every schedule.

#include "cpu/part_kernels.hpp"

#include <thread>

#include "cpu/part_band.hpp"
#include "skerry/detail/parallel.hpp"

namespace skerry::detail::cpu {
namespace {

constexpr std::size_t none = std::numeric_limits<std::size_t>::max();

struct Chunk {
  LocalIndex part;
  std::size_t band;
  Extent blocks;
  std::size_t earlier = none;  // The band's chunks before and after it.
  std::size_t later = none;
};

class CpuPartKernels final : public PartKernels {
 public:
  CpuPartKernels(const Portion& portion, const EdgePartition& partition, const ProductSetup& setup,
                 int threads)
      : loops_(*setup.code.cpu),
        threads_(threads_for(portion.rows().entries(), threads)),
        rows_{portion.first_row, portion.rows().height()} {
    // A square part then has two bands for each thread.
    const std::size_t height = std::bit_floor(std::clamp<std::size_t>(
        part_capacity(setup) / 4 / to_size(threads_), 64, PartBand::tallest));
    const std::vector<Extent> bands = cut_into_bands(portion.rows(), height, threads_);
    bands_.resize(bands.size());
    for_each_band(portion.rows(), bands, partition, PartBand::strip, threads_,
                  [&](std::size_t i, auto entries) {
                    bands_[i] = PartBand(portion, bands[i], entries, setup.code);
                  });
    list_chunks();
  }

  void load(BlockValues values) override {
    parallel_tasks(threads_, bands_.size(), [&](std::size_t i) { bands_[i].load(values); });
  }

  void clear(Bytes& y) override {
    parallel_shares(threads_, rows_.count, [&](std::size_t, std::size_t begin, std::size_t end) {
      loops_.clear(y.data(), {rows_.offset + begin, end - begin});
    });
  }

  void add(Extent parts, bool queued, const Bytes& x, Bytes& y) override {
    const std::size_t first = first_chunk_of(parts.offset);
    const std::size_t end = first_chunk_of(parts.end());
    ++launch_;
    parallel_tasks(threads_, end - first, [&](std::size_t ticket) {
      const std::size_t own = first + ticket;
      const std::size_t earlier = chunks_[own].earlier;
      const bool follows = earlier != none && earlier >= first;
      if (queued) {
        while (follows && done_in_[earlier].load(std::memory_order_acquire) != launch_)
          std::this_thread::yield();
        add(chunks_[own], x, y);
        done_in_[own].store(launch_, std::memory_order_release);
      } else if (!follows) {
        // The parts are as one: a thread takes a band through all of them.
        for (std::size_t i = own; i < end; i = chunks_[i].later) add(chunks_[i], x, y);
      }
    });
  }

 private:
  void list_chunks() {
    for (std::size_t band = 0; band < bands_.size(); ++band) {
      const std::vector<LocalIndex>& parts = bands_[band].parts();
      for (std::size_t block = 0; block < parts.size(); ++block) {
        if (block == 0 || parts[block] != parts[block - 1])
          chunks_.push_back({parts[block], band, {block, 0}});
        ++chunks_.back().blocks.count;
      }
    }
    std::ranges::stable_sort(chunks_, {}, &Chunk::part);
    std::vector<std::size_t> latest(bands_.size(), none);
    for (std::size_t i = 0; i < chunks_.size(); ++i) {
      chunks_[i].earlier = std::exchange(latest[chunks_[i].band], i);
      if (chunks_[i].earlier != none) chunks_[chunks_[i].earlier].later = i;
    }
    done_in_ = std::vector<std::atomic<std::size_t>>(chunks_.size());
  }

  std::size_t first_chunk_of(std::size_t part) const {
    return to_size(std::ranges::lower_bound(chunks_, part, {}, &Chunk::part) - chunks_.begin());
  }

  void add(const Chunk& chunk, const Bytes& x, Bytes& y) const {
    bands_[chunk.band].add(chunk.blocks, x.data(), y.data());
  }

  const CpuSemiring& loops_;
  int threads_;
  Extent rows_;
  std::vector<PartBand> bands_;
  std::vector<Chunk> chunks_;                      // By part.
  std::vector<std::atomic<std::size_t>> done_in_;  // By chunk: the last launch that has done it.
  std::size_t launch_ = 0;
};

}  // namespace

std::unique_ptr<PartKernels> make_part_kernels(const Portion& portion,
                                               const EdgePartition& partition,
                                               const ProductSetup& setup, Resources resources) {
  return std::make_unique<CpuPartKernels>(portion, partition, setup, resources.threads);
}

}  // namespace skerry::detail::cpu
