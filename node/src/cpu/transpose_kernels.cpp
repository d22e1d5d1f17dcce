// Both variants count each column's entries, scan the counts, and scatter the entries. In `scan`
// each thread has counters of its own for the columns that its rows reach, so the new rows come out
// sorted. In `atomic` the threads share one counter for each column, and sort afterwards.

#include <atomic>
#include <numeric>
#include <tuple>

#include "cpu/cpu_device.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/detail/prefetch.hpp"
#include "skerry/detail/product_kernels.hpp"

namespace skerry::detail::cpu {
namespace {

// Consecutive rows with about equal numbers of entries.
std::vector<Extent> share_rows(const Rows& rows, int parts) {
  std::vector<Extent> shares;
  for (int part = 1; part <= parts; ++part) {
    const std::size_t begin = shares.empty() ? 0 : shares.back().end();
    const auto end =
        std::ranges::lower_bound(rows.offsets, share_start(rows.entries(), part, parts));
    shares.push_back({begin, to_size(end - rows.offsets.begin()) - begin});
  }
  return shares;
}

template <class T>
class Transposition {
 public:
  Transposition(const Panel& from, int threads)
      : rows_(from.rows()),
        values_(as<T>(from.values)),
        to_(from.room_for_transpose(type_of<T>)),
        threads_(threads_for(rows_.entries(), threads)) {}

  Panel by_scan() && {
    std::vector<Share> shares = shares_within_memory();
    parallel_tasks(threads_, shares.size(), [&](std::size_t i) { count(shares[i]); });
    in_column_shares(shares, [&](LocalIndex column, LocalIndex& count) {
      count = std::exchange(to_.offsets[column + 1], to_.offsets[column + 1] + count);
    });
    std::partial_sum(to_.offsets.begin(), to_.offsets.end(), to_.offsets.begin());
    in_column_shares(shares,
                     [&](LocalIndex column, LocalIndex& before) { before += to_.offsets[column]; });
    const bool is_dense =
        rows_.entries() / least_run >= rows_.height() * divide_up<std::size_t>(rows_.width, stripe);
    parallel_tasks(threads_, shares.size(), [&](std::size_t i) {
      is_dense ? scatter_by_stripes(shares[i]) : scatter(shares[i]);
    });
    return std::move(to_);
  }

  Panel by_atomics() && {
    const auto next = [](LocalIndex& counter) {
      return std::atomic_ref(counter).fetch_add(1, std::memory_order_relaxed);
    };
    parallel_for(threads_, rows_.entries(),
                 [&](std::size_t at) { next(to_.offsets[rows_.columns[at] + 1]); });
    std::partial_sum(to_.offsets.begin(), to_.offsets.end(), to_.offsets.begin());
    Buffer<LocalIndex> cursors{std::span<const LocalIndex>(to_.offsets)};
    const std::vector<Extent> shares = share_rows(rows_, threads_);
    parallel_tasks(threads_, shares.size(), [&](std::size_t i) {
      for (std::size_t row = shares[i].offset; row < shares[i].end(); ++row) {
        for (LocalIndex at = rows_.offsets[row]; at < rows_.offsets[row + 1]; ++at) {
          put(next(cursors[rows_.columns[at]]), row, at);
        }
      }
    });
    parallel_chunks(threads_, rows_.width, 1024,
                    [&](std::size_t begin, std::size_t end) { sort_rows(begin, end); });
    return std::move(to_);
  }

 private:
  static constexpr std::size_t stripe = 256;
  static constexpr std::size_t least_run = 8;  // Of a row in a stripe, for stripes to pay.

  struct Share {
    Extent rows;
    Extent window{};
    Buffer<LocalIndex> counters{};
  };

  // Threads whose rows all reach far would have more counters than there are entries.
  std::vector<Share> shares_within_memory() const {
    for (int parts = threads_;; parts = (parts + 1) / 2) {
      std::vector<Share> shares;
      for (const Extent rows : share_rows(rows_, parts)) shares.push_back({rows});
      parallel_tasks(parts, shares.size(),
                     [&](std::size_t i) { shares[i].window = reach_of(shares[i].rows); });
      std::size_t counters = 0;
      for (const Share& share : shares) counters += share.window.count;
      if (parts <= 2 || counters <= 2 * std::size_t{rows_.entries()}) return shares;
    }
  }

  // Finding the window takes a pass, which the counters of two threads do not warrant.
  Extent reach_of(Extent rows) const {
    return threads_ <= 2 ? Extent{0, rows_.width} : rows_.part(rows).window();
  }

  void count(Share& share) const {
    share.counters = Buffer<LocalIndex>(share.window.count);
    LocalIndex* counters = share.counters.data();
    const Rows rows = rows_.part(share.rows);
    const std::size_t first = share.window.offset;
    for (const LocalIndex column : std::span(rows.columns + rows.first(), rows.entries()))
      ++counters[column - first];
  }

  // Calls `visit(column, counter)` for each share's counters, in the order of the shares.
  template <class Visit>
  void in_column_shares(std::vector<Share>& shares, Visit&& visit) {
    parallel_shares(threads_, rows_.width, [&](std::size_t, std::size_t begin, std::size_t end) {
      for (Share& share : shares) {
        const std::size_t last = std::min(end, share.window.end());
        for (std::size_t column = std::max(begin, share.window.offset); column < last; ++column) {
          visit(static_cast<LocalIndex>(column), share.counters[column - share.window.offset]);
        }
      }
    });
  }

  void scatter(Share& share) {
    constexpr std::size_t lookahead = 24;
    LocalIndex* cursors = share.counters.data();
    const LocalIndex* columns = rows_.columns;
    const std::size_t first = share.window.offset;
    const std::size_t end = rows_.offsets[share.rows.end()];
    LocalIndex* new_columns = to_.own_columns.data();
    T* new_values = as<T>(to_.own_values.data());
    const T* values = values_;
    for (std::size_t row = share.rows.offset; row < share.rows.end(); ++row) {
      for (std::size_t at = rows_.offsets[row], row_end = rows_.offsets[row + 1]; at < row_end;
           ++at) {
        if (at + 2 * lookahead < end) {
          prefetch(&cursors[columns[at + 2 * lookahead] - first]);
          const LocalIndex ahead = cursors[columns[at + lookahead] - first];
          prefetch(&new_columns[ahead]);
          prefetch(&new_values[ahead]);
        }
        const LocalIndex to = cursors[columns[at] - first]++;
        new_columns[to] = static_cast<LocalIndex>(row);
        new_values[to] = values[at];
      }
    }
  }

  // Where rows are long, a stripe of columns at a time keeps the ends of the new rows in the cache.
  void scatter_by_stripes(Share& share) {
    constexpr std::size_t lookahead = 4;
    const Rows rows = rows_.part(share.rows);
    std::vector<LocalIndex> next(rows.offsets.begin(), rows.offsets.end());
    next.resize(next.size() + lookahead);
    LocalIndex* cursors = share.counters.data();
    const std::size_t first = share.window.offset;
    LocalIndex* new_columns = to_.own_columns.data();
    T* new_values = as<T>(to_.own_values.data());
    const T* values = values_;
    for (std::size_t begin = first; begin < share.window.end(); begin += stripe) {
      for (std::size_t i = 0; i < rows.height(); ++i) {
        for (std::size_t ahead = 0; ahead < 4 * least_run; ahead += least_run) {
          prefetch(rows.columns + next[i + lookahead] + ahead);
          prefetch(values + next[i + lookahead] + ahead);
        }
        std::size_t at = next[i];
        for (const std::size_t end = rows.offsets[i + 1];
             at < end && rows.columns[at] < begin + stripe; ++at) {
          const std::size_t to = cursors[rows.columns[at] - first]++;
          new_columns[to] = static_cast<LocalIndex>(share.rows.offset + i);
          new_values[to] = values[at];
        }
        next[i] = static_cast<LocalIndex>(at);
      }
    }
  }

  void put(LocalIndex to, std::size_t row, LocalIndex at) {
    to_.own_columns[to] = static_cast<LocalIndex>(row);
    as<T>(to_.own_values.data())[to] = values_[at];
  }

  void sort_rows(std::size_t begin, std::size_t end) {
    std::vector<std::pair<LocalIndex, T>> entries;
    for (std::size_t row = begin; row < end; ++row) {
      const std::span<LocalIndex> columns(&to_.own_columns[to_.offsets[row]],
                                          to_.rows().length(row));
      if (std::ranges::is_sorted(columns)) continue;
      T* values = as<T>(to_.own_values.data()) + to_.offsets[row];
      entries.clear();
      for (std::size_t i = 0; i < columns.size(); ++i) entries.emplace_back(columns[i], values[i]);
      std::ranges::sort(entries, {}, &std::pair<LocalIndex, T>::first);
      for (std::size_t i = 0; i < columns.size(); ++i) std::tie(columns[i], values[i]) = entries[i];
    }
  }

  Rows rows_;
  const T* values_;
  Panel to_;
  int threads_;
};

class CpuTransposeKernels final : public TransposeKernels {
 public:
  CpuTransposeKernels(const Panel& panel, Type type, TransposeVariant variant, int threads)
      : panel_(panel), type_(type), variant_(variant), threads_(threads) {}

  void run() override {
    result_ = {};
    result_ = with_type(type_, [&]<class T>(T) {
      Transposition<T> work(panel_, threads_);
      return variant_ == TransposeVariant::scan ? std::move(work).by_scan()
                                                : std::move(work).by_atomics();
    });
  }

  Panel take() override { return std::move(result_); }

 private:
  const Panel& panel_;
  Type type_;
  TransposeVariant variant_;
  int threads_;
  Panel result_;
};

}  // namespace

std::unique_ptr<TransposeKernels> make_transpose_kernels(const Panel& panel, Type type,
                                                         TransposeVariant variant,
                                                         Resources resources) {
  return std::make_unique<CpuTransposeKernels>(panel, type, variant, resources.threads);
}

}  // namespace skerry::detail::cpu
