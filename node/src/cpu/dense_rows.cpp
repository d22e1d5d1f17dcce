// A row of the result stays in registers while the rows of x that it needs are added to it. Where
// those lie scattered they are fetched ahead, and a large result goes past the cache.

#include "cpu/dense_rows.hpp"

#include "cpu/temporaries.hpp"
#include "cpu/wide_vectors.hpp"
#include "skerry/detail/block_rows.hpp"
#include "skerry/detail/prefetch.hpp"

namespace skerry::detail::cpu {
namespace {

constexpr std::size_t cache_line = 64;

// The run's columns by their numbers, from its first entry on.
const LocalIndex* numbered_columns(const RowRun& run, const IndexSet* numbers,
                                   std::vector<LocalIndex>& room) {
  const std::span columns(run.columns + run.entries().offset, run.entries().count);
  if (numbers == nullptr) return columns.data();
  room.resize(columns.size());
  std::ranges::transform(columns, room.begin(), [&](LocalIndex at) { return numbers->slot(at); });
  return room.data();
}

// Whether rows seem to repeat the one before, a little further on, as those of a mesh do.
bool is_regular(const RowRun& run) {
  std::size_t votes = 0;
  const std::size_t step = run.rows.size() / 8 + 1;
  for (std::size_t i = 1; i < run.rows.size(); i += step) {
    votes += run.columns[run.offsets[i + 1] - 1] - run.columns[run.offsets[i] - 1] <= 8;
  }
  return 2 * votes * step > run.rows.size();
}

// Ordinary arithmetic on one run.
template <class T>
struct WideRun {
  const RowRun& run;
  const LocalIndex* columns;
  const T* x;
  std::size_t width;
  SideOutput y;
  bool streams;

  // Takes the columns of x from `first` on, in panels of so many vectors and then in smaller ones.
  template <std::size_t Bytes, std::size_t Vectors>
  void multiply(std::size_t first) const {
    constexpr std::size_t panel = Bytes * Vectors / sizeof(T);
    for (; first + panel <= width; first += panel) {
      is_regular(run) ? multiply_panel<Bytes, Vectors, false>(first)
                      : multiply_panel<Bytes, Vectors, true>(first);
    }
    if constexpr (Vectors > 1) {
      multiply<Bytes, Vectors / 2>(first);
    } else if constexpr (Bytes > sizeof(T)) {
      multiply<Bytes / 2, 1>(first);
    }
  }

  template <std::size_t Bytes, std::size_t Vectors, bool Fetches>
  void multiply_panel(std::size_t first_column) const {
    using W = Wide<T, Bytes>;
    using Vector = typename W::Vector;
    constexpr std::size_t lines = divide_up(Bytes * Vectors, cache_line);
    constexpr std::size_t ahead = std::max<std::size_t>(48 / lines, 4);
    constexpr std::size_t piece = 1024;  // One running sum of a hub's floats would lose digits.
    const T* values = as<T>(run.values) + run.offsets[0];
    const T* panel = x + first_column;
    const std::size_t last = run.entries().count - 1;
    for (std::size_t i = 0, at = 0; i < run.rows.size(); ++i) {
      Vector* out = W::at(as<T>(y.items->data()) + y.number_of(run.rows[i]) * width + first_column);
      const std::size_t begin = at;
      const std::size_t end = run.offsets[i + 1] - run.offsets[0];
      while (at < end) {
        const bool adds = at > begin;
        Vector sums[Vectors] = {};  // NOLINT(modernize-avoid-c-arrays): it keeps the attributes.
        for (const std::size_t stop = std::min(end, at + piece); at < stop; ++at) {
          if constexpr (Fetches) {
            const T* coming = panel + columns[std::min(at + ahead, last)] * width;
            for (std::size_t line = 0; line < lines; ++line)
              prefetch(coming + line * cache_line / sizeof(T));
          }
          const Vector* row = W::at(panel + columns[at] * width);
#pragma GCC unroll 16
          for (std::size_t v = 0; v < Vectors; ++v) sums[v] += values[at] * row[v];
        }
#pragma GCC unroll 16
        for (std::size_t v = 0; v < Vectors; ++v) {
          if (adds) sums[v] += out[v];
          streams&& end - begin <= piece ? W::stream(out + v, sums[v]) : void(out[v] = sums[v]);
        }
      }
    }
  }
};

}  // namespace

void multiply_rows(const SemiringCode& code, const Block<std::byte>& a, SideInput x,
                   std::size_t width, SideOutput y, Resources resources) {
  constexpr std::size_t beyond_caches = 32 << 20;
  const std::size_t bytes = bytes_of(code.type);
  const std::size_t height = y.items->size() / (width * bytes);
  const void* factors = x.items != nullptr ? x.items->data() : nullptr;
  const bool is_wide = code.is_plus_times && factors != nullptr && width > 1;
  const bool streams = y.items->size() > beyond_caches && width * bytes % cache_line == 0;

  const auto multiply_run = [&](const RowRun& run, const LocalIndex* columns) {
    const auto widely = [&]<class T>(T) {
      const WideRun<T> wide{run, columns, as<T>(factors), width, y, streams};
      with_wide_vectors<T>(resources, [&]<std::size_t Bytes>(Wide<T, Bytes>) {
        wide.template multiply<Bytes, Bytes == 64 ? 16 : 8>(0);
      });
    };
    if (is_wide && code.type == Type::f32) return widely(float{});
    if (is_wide && code.type == Type::f64) return widely(double{});
    for (std::size_t i = 0; i < run.rows.size(); ++i) {
      const Extent row = run.row(i);
      code.cpu->multiply_row(
          {{columns + (row.offset - run.offsets[0]), row.count}, run.values + row.offset * bytes},
          factors, width, y.items->data() + y.number_of(run.rows[i]) * width * bytes);
    }
  };
  const std::vector<Extent> parts = even_parts(a.pattern, 16 * resources.threads);
  parallel_tasks(resources.threads, parts.size(), [&](std::size_t part) {
    // With numbers, every item has a row.
    std::size_t next = y.numbers != nullptr ? height : parts[part].offset * word_bits;
    const auto clear_before = [&](std::size_t row) {
      if (next < row) code.cpu->clear(y.items->data(), {next * width, (row - next) * width});
      next = std::max(next, row + 1);
    };
    std::vector<LocalIndex> room;
    for_each_run(a, parts[part], [&](const RowRun& run) {
      for (const LocalIndex row : run.rows) clear_before(std::min<std::size_t>(row, height));
      multiply_run(run, numbered_columns(run, x.numbers, room));
    });
    clear_before(part + 1 == parts.size() ? height
                                          : std::min(parts[part].end() * word_bits, height));
    finish_streaming();
  });
}

void multiply_columns(const SemiringCode& code, const Block<std::byte>& a, SideInput x,
                      SideOutput y, int threads) {
  const std::size_t bytes = bytes_of(code.type);
  const std::size_t length = y.items->size() / bytes;
  // Each further thread costs a pass over y.
  const auto worthwhile = static_cast<int>(
      std::clamp<std::size_t>(a.pattern.entries() / (length + 1), 1, to_size(threads)));
  const std::vector<Extent> parts = even_parts(a.pattern, worthwhile);
  Temporaries others(*code.cpu, code.type);
  while (others.size() + 1 < parts.size()) others.add({0, length});
  parallel_tasks(threads, parts.size(), [&](std::size_t part) {
    void* sums = part == 0 ? y.items->data() : others.fresh(part - 1);
    if (part == 0) code.cpu->clear(sums, {0, length});
    std::vector<LocalIndex> room;
    for_each_run(a, parts[part], [&](const RowRun& run) {
      const LocalIndex* columns = numbered_columns(run, y.numbers, room);
      const std::byte* values = run.values + run.offsets[0] * bytes;
      if (x.items == nullptr) return code.cpu->add(values, columns, sums, {0, run.entries().count});
      for (std::size_t i = 0; i < run.rows.size(); ++i) {
        const std::size_t first = run.offsets[i] - run.offsets[0];
        code.cpu->scatter_row({{columns + first, run.row(i).count}, values + first * bytes},
                              x.items->data() + x.number_of(run.rows[i]) * bytes, sums);
      }
    });
  });
  others.add_all_to(y.items->data(), length, threads);
}

}  // namespace skerry::detail::cpu
