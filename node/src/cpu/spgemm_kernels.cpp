// A product of two matrices on the CPU, row by row, with the rows shared out by their terms.
// `two-pass` counts all rows and then fills arrays of the right size. In `progressive` a thread
// makes each row once, at the end of arrays that grow when a row overflows them.

#include "skerry/detail/spgemm_kernels.hpp"

#include <numeric>

#include "cpu/cpu_device.hpp"
#include "cpu/pass_progress.hpp"
#include "cpu/row_adder.hpp"
#include "cpu/row_finder.hpp"
#include "cpu/simd.hpp"
#include "skerry/detail/parallel.hpp"

namespace skerry::detail::cpu {
namespace {

// The terms of some rows, by which they are shared out.
class Workload {
 public:
  Workload(const Rows& a, const Rows& b, Extent rows, int threads)
      : rows_(rows), before_(rows.count + 1) {
    const auto count = [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) {
        std::size_t weight = row_weight;
        for (const LocalIndex inner : a.row(rows.offset + i)) weight += b.length(inner);
        before_[i + 1] = weight;
      }
    };
    parallel_chunks(threads_for(a.part(rows).entries(), threads), rows.count, 1024, count);
    std::partial_sum(before_.begin(), before_.end(), before_.begin());
  }

  std::size_t terms() const { return before_[rows_.count] - row_weight * rows_.count; }
  std::size_t terms(std::size_t row) const {
    return before_[row - rows_.offset + 1] - before_[row - rows_.offset] - row_weight;
  }

  Extent share(std::size_t part, std::size_t parts) const {
    const auto start = [&](std::size_t number) {
      const std::size_t weight =
          share_start(before_[rows_.count], static_cast<int>(number), static_cast<int>(parts));
      return to_size(std::ranges::lower_bound(before_, weight) - before_.begin());
    };
    return {rows_.offset + start(part), start(part + 1) - start(part)};
  }

 private:
  static constexpr std::size_t row_weight = 8;

  Extent rows_;
  Buffer<std::size_t> before_;
};

// Panels that get one row after another.
class GrowingPanels {
 public:
  GrowingPanels(Extent rows, LocalIndex width, const SpgemmSetup& setup, std::size_t limit)
      : rows_(rows),
        width_(width),
        bytes_(bytes_of(setup.code.type)),
        growth_(setup.growth),
        limit_(limit) {
    start_panel(rows.offset);
  }

  // Returns where the row's values go.
  std::byte* append(std::span<const LocalIndex> columns) {
    if (used_ > 0 && used_ + columns.size() >= limit_) start_panel(finish_panel());
    Panel& panel = panels_.back();
    const std::size_t first = std::exchange(used_, used_ + columns.size());
    if (used_ > panel.own_columns.size()) {
      grow(panel.own_columns, first, 2 * used_);
      grow(panel.own_values, first * bytes_, 2 * used_ * bytes_);
    }
    std::ranges::copy(columns, panel.own_columns.data() + first);
    panel.offsets[++height_] = static_cast<LocalIndex>(used_);
    return panel.own_values.data() + first * bytes_;
  }

  std::vector<Panel> finish() && {
    finish_panel();
    return std::move(panels_);
  }

 private:
  template <class T>
  void grow(Buffer<T>& buffer, std::size_t used, std::size_t size) const {
    if (growth_ == Growth::in_place) return buffer.grow(size);
    Buffer<T> larger(size);
    std::copy_n(buffer.data(), used, larger.data());
    buffer = std::move(larger);
  }

  void start_panel(std::size_t row) {
    panels_.push_back(Panel::empty({row, rows_.end() - row}, width_));
    used_ = height_ = 0;
  }

  // Returns the row after it.
  std::size_t finish_panel() {
    Panel& panel = panels_.back();
    panel.offsets.truncate(height_ + 1);
    if (2 * height_ < rows_.count)
      panel.offsets = Buffer<LocalIndex>(std::span<const LocalIndex>(panel.offsets));
    panel.own_columns.truncate(used_);
    panel.own_values.truncate(used_ * bytes_);
    panel.columns = panel.own_columns.data();
    panel.values = panel.own_values.data();
    return panel.first_row + height_;
  }

  Extent rows_;
  LocalIndex width_;
  std::size_t bytes_;
  Growth growth_;
  std::size_t limit_;
  std::vector<Panel> panels_;
  std::size_t used_ = 0;
  std::size_t height_ = 0;
};

class CpuSpgemmKernels final : public SpgemmKernels {
 public:
  CpuSpgemmKernels(const SpgemmSetup& setup, Resources resources)
      : setup_(setup), resources_(resources) {}

  void load(const Panel& a, const Panel& b) override {
    a_ = &a;
    b_ = &b;
  }

  void unload() override { words_.reset(); }

  RowsMade multiply(const RowsWanted& wanted) override {
    result_.clear();
    const Workload load(a_->rows(), b_->rows(), wanted.rows, resources_.threads);
    if (load.terms() > 0) find_words();
    setup_.variant == SpgemmVariant::two_pass ? in_two_passes(wanted, load)
                                              : progressively(wanted, load);
    // The next product of all rows is to be as good as new.
    if (wanted.rows.count == a_->rows().height()) words_.reset();
    return {load.terms(), entries_in(result_)};
  }

  std::vector<Panel> take() override { return std::move(result_); }
  void drop() override { result_.clear(); }

  void add_to(const Panel& c, std::byte* values, bool has_all) override {
    const Workload load(a_->rows(), b_->rows(), c.row_range(), resources_.threads);
    for_each_row(load, [&](Worker& worker, std::size_t row) {
      const std::size_t i = row - c.first_row;
      worker.finder.look_ahead_at_values(row);
      if (load.terms(row) == 0) return;
      worker.adder.add(row, load.terms(row), c.rows().row(i), has_all,
                       values + c.offsets[i] * bytes_);
    });
  }

  std::size_t count_terms(const Panel& mask) override {
    const Workload load(a_->rows(), b_->rows(), mask.row_range(), resources_.threads);
    find_words();
    std::atomic<std::size_t> total = 0;
    in_parts(load, fine_parts(load), [&](Worker& worker, std::size_t, Extent rows) {
      std::size_t count = 0;
      for (std::size_t row = rows.offset; row < rows.end(); ++row) {
        worker.begin(row, load);
        count += worker.finder.count_terms(row, mask.rows().row(row - mask.first_row));
      }
      total += count;
    });
    return total;
  }

 private:
  struct Worker {
    RowFinder finder;
    RowAdder adder;
    PassProgress::Member progress;

    void begin(std::size_t row, const Workload& load) {
      finder.look_ahead(row);
      progress.add(load.terms(row));
    }
  };

  void find_words() {
    if (!words_) words_ = RowWords::of(a_->rows(), b_->rows(), resources_.threads);
  }

  int team_for(const Workload& load) const { return threads_for(load.terms(), resources_.threads); }
  std::size_t fine_parts(const Workload& load) const {
    return team_for(load) == 1 ? 1 : 32 * to_size(team_for(load));
  }

  // Calls `body(worker, part, rows)`.
  template <class Body>
  void in_parts(const Workload& load, std::size_t parts, Body&& body) const {
    const RowWords none;
    const std::size_t team = to_size(team_for(load));
    std::atomic<std::size_t> next = 0;
    PassProgress progress(load.terms(), setup_.on_progress);
    parallel_tasks(team_for(load), team, [&](std::size_t member) {
      Worker worker{
          {*a_, *b_, bytes_, words_ ? *words_ : none}, {*a_, *b_, setup_.code}, {progress, member}};
      with_isa(resources_.avx2, [&](auto /*isa*/) {
        for (std::size_t part = next++; part < parts; part = next++)
          body(worker, part, load.share(part, parts));
      });
    });
  }

  template <class Body>
  void for_each_row(const Workload& load, Body&& body) const {
    in_parts(load, fine_parts(load), [&](Worker& worker, std::size_t, Extent rows) {
      for (std::size_t row = rows.offset; row < rows.end(); ++row) {
        worker.begin(row, load);
        body(worker, row);
      }
    });
  }

  static std::span<const LocalIndex> find(RowFinder& finder, const RowsWanted& wanted,
                                          std::size_t row, std::size_t terms) {
    if (wanted.mask == nullptr) return finder.find(row, terms);
    const auto mask = wanted.mask->rows().row(row - wanted.rows.offset);
    return wanted.complement ? finder.find_outside(row, terms, mask)
                             : finder.find_within(row, terms, mask);
  }

  void in_two_passes(const RowsWanted& wanted, const Workload& load) {
    Buffer<LocalIndex> lengths(wanted.rows.count);
    for_each_row(load, [&](Worker& worker, std::size_t row) {
      lengths[row - wanted.rows.offset] = static_cast<LocalIndex>(
          wanted.mask == nullptr ? worker.finder.count(row, load.terms(row))
                                 : find(worker.finder, wanted, row, load.terms(row)).size());
    });
    require_room(std::accumulate(lengths.begin(), lengths.end(), std::size_t{0}), wanted.room);
    for (const Extent rows : ranges_within(lengths, wanted.panel_limit)) {
      result_.push_back(Panel::with_room(wanted.rows.offset + rows.offset, b_->width,
                                         {lengths.data() + rows.offset, rows.count}, bytes_));
    }
    for_each_row(load, [&](Worker& worker, std::size_t row) {
      Panel& panel = std::ranges::upper_bound(result_, row, {}, &Panel::first_row)[-1];
      const std::size_t first = panel.offsets[row - panel.first_row];
      const auto columns = find(worker.finder, wanted, row, load.terms(row));
      std::ranges::copy(columns, panel.own_columns.data() + first);
      worker.adder.sum(row, load.terms(row), columns, wanted.mask == nullptr,
                       panel.own_values.data() + first * bytes_);
    });
  }

  // Each part ends up as a shard, so there are just enough to keep the threads busy.
  void progressively(const RowsWanted& wanted, const Workload& load) {
    constexpr std::size_t worth_a_part = 1 << 21;
    constexpr std::size_t between_reports = 1 << 16;
    const std::size_t team = to_size(team_for(load));
    const std::size_t each = std::clamp<std::size_t>(wanted.expected / team / worth_a_part, 1, 4);
    std::vector<std::vector<Panel>> parts(team == 1 ? 1 : team * each);
    std::atomic<std::size_t> entries = 0;
    // Where B's columns fill their words, finding them by those costs next to nothing.
    const bool may_spread =
        wanted.mask == nullptr &&
        (!words_ || words_->empty() || 8 * words_->numbers.size() > b_->rows().entries());
    in_parts(load, parts.size(), [&](Worker& worker, std::size_t part, Extent rows) {
      if (rows.count == 0 && part > 0) return;
      GrowingPanels panels(rows, b_->width, setup_, wanted.panel_limit);
      std::size_t untold = 0;
      for (std::size_t row = rows.offset; row < rows.end(); ++row) {
        worker.begin(row, load);
        const bool spreads = may_spread && worker.adder.is_heavy(load.terms(row));
        const auto columns = spreads ? worker.finder.find_flagged(worker.adder.spread(row))
                                     : find(worker.finder, wanted, row, load.terms(row));
        untold += columns.size();
        if (untold >= between_reports || row + 1 == rows.end())
          require_room(entries += std::exchange(untold, 0), wanted.room);
        std::byte* values = panels.append(columns);
        spreads ? worker.adder.collect(columns, values)
                : worker.adder.sum(row, load.terms(row), columns, wanted.mask == nullptr, values);
      }
      parts[part] = std::move(panels).finish();
    });
    for (std::vector<Panel>& panels : parts) std::ranges::move(panels, std::back_inserter(result_));
  }

  SpgemmSetup setup_;
  Resources resources_;
  std::size_t bytes_ = bytes_of(setup_.code.type);
  const Panel* a_ = nullptr;
  const Panel* b_ = nullptr;
  std::optional<RowWords> words_;
  std::vector<Panel> result_;
};

}  // namespace

std::unique_ptr<SpgemmKernels> make_spgemm_kernels(const SpgemmSetup& setup, Resources resources) {
  return std::make_unique<CpuSpgemmKernels>(setup, resources);
}

}  // namespace skerry::detail::cpu
