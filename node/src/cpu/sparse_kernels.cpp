// Products with a sparse vector. A small one adds its terms as they come. In a large one the
// threads first sort the terms into bins by row, and then each sums whole bins, within its cache
// and without atomics. Where all rows fit that cache, each thread sums into its own copy of them.

#include <numeric>

#include "cpu/cpu_device.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/detail/product_kernels.hpp"

namespace skerry::detail::cpu {
namespace {

class CpuSparseKernels final : public SparseKernels {
 public:
  CpuSparseKernels(const TwoWayPanels& matrix, const SemiringCode& code, std::size_t longest,
                   int threads)
      : matrix_(matrix),
        code_(code),
        loops_(*code.cpu),
        threads_(threads),
        bins_(std::bit_ceil(
            std::clamp<std::size_t>(longest * bytes_ / bin_bytes, 4 * to_size(threads),
                                    std::max<std::size_t>(64, 4 * to_size(threads))))),
        bin_rows_(round_up(divide_up(longest, bins_), TermBin::stretch)),
        sums_(longest * bytes_),
        seen_(words_for(longest)),
        x_(longest * bytes_),
        x_seen_(words_for(longest)),
        found_(bins_ * bin_rows_),
        ends_(bins_),
        kept_(bins_ + 1),
        terms_(to_size(threads) * bins_),
        copies_(to_size(threads)) {
    restart();
  }

  Direction multiply(const SparseArrays& x, bool transposed, SparseMask mask,
                     std::optional<Direction> direction) override {
    const SparseSpan entries{{x.places.data(), x.count}, x.values.data()};
    const std::vector<Panel>& panels = matrix_.pushed(transposed);
    const std::size_t work = matrix_.terms(entries.places, transposed, x.count / 512 | 1);
    if (direction.value_or(work * pull_advantage > matrix_.entries()
                               ? Direction::pull
                               : Direction::push) == Direction::pull) {
      pull(matrix_.pulled(transposed), entries, view_of(mask));
      return Direction::pull;
    }
    const int parts = threads_for(work, threads_);
    const std::size_t rows = height_of(matrix_.pulled(transposed));
    if (rows * bytes_ <= bin_bytes && work > 2 * rows * to_size(parts)) {
      push_through_copies(panels, entries, parts, rows);
    } else if (parts > 1) {
      push_through_bins(panels, entries, parts);
    } else {
      for (const Panel& panel : panels) ends_[0] = loops_.push(panel, entries, sums(), ends_[0]);
    }
    return Direction::push;
  }

  void add(const SparseArrays& terms) override {
    ends_[0] = loops_.add_entries({{terms.places.data(), terms.count}, terms.values.data()}, sums(),
                                  ends_[0]);
  }

  void collect(SparseMask mask, SparseArrays& y) override {
    const MaskView allowed = view_of(mask);
    const auto kept_in = [&](std::size_t bin) {
      if (mask.flags == nullptr) return ends_[bin];
      return std::partition(list_of(bin), ends_[bin],
                            [&](LocalIndex row) { return allowed.allows(row); });
    };
    parallel_tasks(mask.flags == nullptr ? 1 : team_, lists_,
                   [&](std::size_t bin) { kept_[bin + 1] = to_size(kept_in(bin) - list_of(bin)); });
    std::partial_sum(&kept_[0], &kept_[lists_] + 1, kept_.begin());
    parallel_tasks(team_, lists_, [&](std::size_t bin) {
      const std::span<const LocalIndex> kept(list_of(bin), kept_[bin + 1] - kept_[bin]);
      std::ranges::copy(kept, y.places.data() + kept_[bin]);
      loops_.drain(kept, sums(), y.values.data() + kept_[bin] * bytes_);
      loops_.drain({list_of(bin) + kept.size(), ends_[bin]}, sums(), nullptr);
    });
    y.count = kept_[lists_];
    restart();
  }

 private:
  static constexpr std::size_t bin_bytes = 256 << 10;
  // How much less an entry costs when it is pulled.
  static constexpr std::size_t pull_advantage = 3;

  struct Copy {
    Buffer<std::byte> sums;
    Buffer<bool> touched;

    DenseSums view() { return {sums.data(), touched.data()}; }
  };

  static std::size_t height_of(const std::vector<Panel>& panels) {
    std::size_t height = 0;
    for (const Panel& panel : panels)
      height = std::max<std::size_t>(height, panel.first_row + panel.rows().height());
    return height;
  }

  static MaskView view_of(SparseMask mask) {
    return {mask.flags != nullptr ? as<bool>(mask.flags->data()) : nullptr, mask.complement};
  }

  Accumulator sums() { return {sums_.data(), seen_.data()}; }
  LocalIndex* list_of(std::size_t bin) { return &found_[bin * bin_rows_]; }

  // A single list has the room of all.
  void restart() {
    lists_ = 1;
    team_ = 1;
    ends_[0] = list_of(0);
  }

  // Calls `fill(bin, end of its list)`, which returns the new end.
  template <class Fill>
  void fill_bins(int team, Fill&& fill) {
    lists_ = bins_;
    team_ = team;
    parallel_tasks(team, bins_, [&](std::size_t bin) { ends_[bin] = fill(bin, list_of(bin)); });
  }

  // Calls `visit(rows)` for the stretches that a bin has of the rows from `first` to `end`.
  template <class Visit>
  void for_each_stretch(std::size_t bin, std::size_t first, std::size_t end, Visit&& visit) const {
    for (std::size_t row = bin * TermBin::stretch; row < end; row += bins_ * TermBin::stretch) {
      const std::size_t from = std::max(row, first);
      const std::size_t to = std::min(row + TermBin::stretch, end);
      if (from < to) visit(Extent{from, to - from});
    }
  }

  // Stretches of x are dealt out in turn, since its hubs may all come first.
  template <class Target>
  void push_share(const std::vector<Panel>& panels, SparseSpan x, std::size_t part, int parts,
                  Target target) const {
    const std::size_t stretch = std::max<std::size_t>(x.places.size() / to_size(32 * parts), 1);
    for (std::size_t first = part * stretch; first < x.places.size();
         first += to_size(parts) * stretch) {
      const SparseSpan some{x.places.subspan(first, std::min(stretch, x.places.size() - first)),
                            as<std::byte>(x.values) + first * bytes_};
      for (const Panel& panel : panels) loops_.push(panel, some, target);
    }
  }

  void push_through_copies(const std::vector<Panel>& panels, SparseSpan x, int parts,
                           std::size_t rows) {
    parallel_tasks(parts, to_size(parts), [&](std::size_t part) {
      Copy& copy = copies_[part];
      if (copy.touched.size() < rows) copy = {Buffer<std::byte>(rows * bytes_), Buffer<bool>(rows)};
      loops_.clear(copy.sums.data(), {0, rows});
      std::fill_n(copy.touched.data(), rows, false);
      push_share(panels, x, part, parts, copy.view());
    });
    fill_bins(threads_for(rows * to_size(parts), parts), [&](std::size_t bin, LocalIndex* found) {
      for_each_stretch(bin, 0, rows, [&](Extent some) {
        for (std::size_t part = 0; part < to_size(parts); ++part)
          found = loops_.add_touched(copies_[part].view(), some, sums(), found);
      });
      return found;
    });
  }

  void push_through_bins(const std::vector<Panel>& panels, SparseSpan x, int parts) {
    for (TermBin& bin : terms_) bin.take();  // What a failed product may have left.
    parallel_tasks(parts, to_size(parts), [&](std::size_t part) {
      push_share(panels, x, part, parts, std::span(&terms_[part * bins_], bins_));
    });
    fill_bins(parts, [&](std::size_t bin, LocalIndex* found) {
      for (std::size_t part = 0; part < to_size(parts); ++part) {
        found = loops_.add_terms(terms_[part * bins_ + bin].take(), sums(), found);
      }
      return found;
    });
  }

  void pull(const std::vector<Panel>& panels, SparseSpan x, MaskView mask) {
    with_type(code_.type, [&]<class T>(T) {
      for (std::size_t i = 0; i < x.places.size(); ++i) {
        as<T>(x_.data())[x.places[i]] = as<T>(x.values)[i];
        set_bit(x_seen_.data(), x.places[i]);
      }
    });
    fill_bins(threads_for(matrix_.entries(), threads_), [&](std::size_t bin, LocalIndex* found) {
      for (const Panel& panel : panels) {
        const std::size_t end = panel.first_row + panel.rows().height();
        for_each_stretch(bin, panel.first_row, end, [&](Extent rows) {
          found = loops_.pull(panel, {rows.offset - panel.first_row, rows.count},
                              {x_.data(), x_seen_.data()}, mask, sums(), found);
        });
      }
      return found;
    });
    std::ranges::fill(x_seen_, 0);
  }

  const TwoWayPanels& matrix_;
  const SemiringCode& code_;
  const CpuSemiring& loops_;
  std::size_t bytes_ = bytes_of(code_.type);
  int threads_;
  std::size_t bins_;
  std::size_t bin_rows_;
  Buffer<std::byte> sums_;
  Buffer<Word> seen_;
  Buffer<std::byte> x_;
  Buffer<Word> x_seen_;
  Buffer<LocalIndex> found_;
  std::vector<LocalIndex*> ends_;
  std::vector<std::size_t> kept_;
  std::vector<TermBin> terms_;  // By thread, then by bin.
  std::vector<Copy> copies_;    // By thread.
  std::size_t lists_ = 1;
  int team_ = 1;
};

}  // namespace

std::unique_ptr<SparseKernels> make_sparse_kernels(const TwoWayPanels& matrix,
                                                   const SemiringCode& code, std::size_t longest,
                                                   Resources resources) {
  return std::make_unique<CpuSparseKernels>(matrix, code, longest, resources.threads);
}

}  // namespace skerry::detail::cpu
