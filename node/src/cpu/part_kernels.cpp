// A chunk is what one band of rows has in one part. Its thread keeps the band's y in its own cache,
// while all threads share the part's x in the last one. A band has one thread at a time, so nothing
// is atomic, and a row's terms are added in the same order under every schedule.

#include "cpu/part_kernels.hpp"

#include <thread>

#include "skerry/detail/parallel.hpp"
#include "skerry/detail/prefetch.hpp"
#include "skerry/detail/schedule/bands.hpp"

namespace skerry::detail::cpu {
namespace {

std::size_t knob(const char* name, std::size_t otherwise) {
  return getenv(name) ? to_size(atol(getenv(name))) : otherwise;
}

constexpr std::size_t none = std::numeric_limits<std::size_t>::max();

// Its blocks are those of the transpose, since the loop for that adds to y.
struct Band {
  Laid laid;
  std::vector<LocalIndex> first_columns;  // By block.
  std::vector<LocalIndex> parts;
};

struct Chunk {
  LocalIndex part;
  std::size_t band;
  Extent blocks;
  std::size_t earlier = none;  // The band's chunks before and after it.
  std::size_t later = none;
};

Band lay_out(const Portion& portion, Extent rows, std::span<const BandEntry> entries, Type type) {
  const auto first_row = static_cast<LocalIndex>(portion.first_row + rows.offset);
  Band band;
  std::vector<Csb::Block> blocks;
  Buffer<Csb::Cell> cells(entries.size());
  EntryOrder order(entries.size());
  for (LocalIndex at = 0; at < entries.size(); ++at) {
    const auto [part, row, entry] = entries[at];
    const LocalIndex column = portion.columns[entry];
    const LocalIndex first_column = column - column % Csb::longest_side;
    if (at == 0 || part != band.parts.back() || first_column != band.first_columns.back()) {
      blocks.push_back({first_row, at});
      band.first_columns.push_back(first_column);
      band.parts.push_back(part);
    }
    cells[at] = {static_cast<std::uint16_t>(column), static_cast<std::uint16_t>(row)};
    order[at] = entry;
  }
  blocks.push_back({first_row, static_cast<LocalIndex>(entries.size())});
  band.laid = {Csb{Csb::longest_side, Buffer<Csb::Block>(blocks), std::move(cells)},
               LaidValues(type, portion, portion.rows().part(rows), std::move(order), 1)};
  return band;
}

template <int Mode>
void add_real(const Band& band, Extent blocks, const double* x, double* y, std::size_t ahead) {
  const Csb& csb = std::get<Csb>(band.laid.layout);
  const double* values = as<double>(band.laid.values.bytes().data());
  const Csb::Cell* cells = csb.cells.data();
  y += csb.blocks[0].first_column;
  for (std::size_t b = blocks.offset; b < blocks.end(); ++b) {
    const double* own = x + band.first_columns[b];
    const std::size_t end = csb.blocks[b + 1].first_cell;
    std::size_t at = csb.blocks[b].first_cell;
    for (; at + ahead + 4 <= end; at += 4) {
      prefetch(values + at + 256);
      prefetch(cells + at + 512);
      for (std::size_t k = at; k < at + 4; ++k) {
        if (Mode >= 2) __builtin_prefetch(own + cells[k + ahead].row, 0, Mode == 3 ? 2 : 3);
        if (Mode == 4) __builtin_prefetch(y + cells[k + ahead].column, 1, 3);
        y[cells[k].column] += values[k] * own[cells[k].row];
      }
    }
    const double* next = b + 1 < blocks.end() ? x + band.first_columns[b + 1] : own;
    for (; at < end; ++at) {
      if (Mode >= 2 && at + ahead < csb.cells.size())
        __builtin_prefetch((at + ahead < end ? own : next) + cells[at + ahead].row, 0,
                           Mode == 3 ? 2 : 3);
      y[cells[at].column] += values[at] * own[cells[at].row];
    }
  }
}

class CpuPartKernels final : public PartKernels {
 public:
  CpuPartKernels(const Portion& portion, const EdgePartition& partition, const ProductSetup& setup,
                 int threads)
      : loops_(*setup.code.cpu),
        bytes_(bytes_of(setup.code.type)),
        threads_(threads_for(portion.rows().entries(), threads)),
        rows_{portion.first_row, portion.rows().height()} {
    const std::size_t height =
        knob("K_HEIGHT", std::bit_floor(std::clamp<std::size_t>(
                             part_capacity(setup) / 4 / to_size(threads_), 64, tallest_band)));
    const std::vector<Extent> bands = cut_into_bands(portion.rows(), height, threads_);
    bands_.resize(bands.size());
    for_each_band(portion.rows(), bands, partition, knob("K_STRIP", 65536), threads_, [&](std::size_t i, auto entries) {
      bands_[i] = lay_out(portion, bands[i], entries, setup.code.type);
    });
    list_chunks();
  }

  void load(BlockValues values) override {
    parallel_tasks(threads_, bands_.size(),
                   [&](std::size_t i) { bands_[i].laid.values.load(values, 1); });
  }

  void clear(Bytes& y) override {
    mode_ = knob("K_MODE", 0);
    ahead_ = knob("K_AHEAD", 32);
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
      const std::vector<LocalIndex> parts = std::move(bands_[band].parts);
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
    const Band& band = bands_[chunk.band];
    if (mode_ > 0) {
      const std::array f{add_real<1>, add_real<2>, add_real<3>, add_real<4>};
      return f[mode_ - 1](band, chunk.blocks, as<double>(x.data()), as<double>(y.data()), ahead_);
    }
    for (std::size_t block = chunk.blocks.offset; block < chunk.blocks.end(); ++block) {
      loops_.add_transposed_block(band.laid, block, x.data() + band.first_columns[block] * bytes_,
                                  y.data());
    }
  }

  const CpuSemiring& loops_;
  std::size_t bytes_;
  int threads_;
  Extent rows_;
  std::vector<Band> bands_;
  std::vector<Chunk> chunks_;                      // By part.
  std::vector<std::atomic<std::size_t>> done_in_;  // By chunk: the last launch that has done it.
  std::size_t launch_ = 0;
  std::size_t mode_ = 0, ahead_ = 0;
};

}  // namespace

std::unique_ptr<PartKernels> make_part_kernels(const Portion& portion,
                                               const EdgePartition& partition,
                                               const ProductSetup& setup, Resources resources) {
  return std::make_unique<CpuPartKernels>(portion, partition, setup, resources.threads);
}

}  // namespace skerry::detail::cpu
