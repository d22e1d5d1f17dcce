// Ordinary real arithmetic with AVX2. Lanes that a mask leaves out are computed and thrown away, so
// that no infinity in x meets a padded zero.

#include "cpu/product_avx2.hpp"

#ifdef __x86_64__

#include "cpu/quad_avx2.hpp"
#include "cpu/strips.hpp"
#include "skerry/detail/cpu/semiring_loops.hpp"

namespace skerry::detail::cpu {
namespace {

template <class T, bool Streams>
struct Avx2Loops {
  using Q = Quad<T>;
  using Register = typename Q::Register;
  using Plain = ProductLoops<PlusTimes<T>>;
  static constexpr std::size_t quads = Diagonals::granule / 4;
  static constexpr std::size_t line = 64;

  // Between other reads, the processor's own prefetching keeps too few lines on their way.
  static void fetch_ahead(const void* stream, std::size_t bytes) {
    constexpr std::size_t distance = 2048;
    const auto address = reinterpret_cast<std::uintptr_t>(stream) + distance;
    for (std::size_t done = 0; done < bytes; done += line) {
      prefetch(reinterpret_cast<const void*>(address + done));  // NOLINT(performance-no-int-to-ptr)
    }
  }

  [[SKERRY_AVX2_FMA]] static T total(Register lanes, std::size_t count = 4) {
    return (lanes[0] + lanes[1]) + (count == 4 ? lanes[2] + lanes[3] : lanes[2]);
  }

  template <class AnyLayout>
  static void multiply(const AnyLayout& a, Extent rows, const T* values, const T* x, T* y) {
    Plain::multiply(a, rows, values, x, y);
  }

  template <class AnyLayout>
  static void add_mirrored(const AnyLayout& a, Extent rows, const T* values,
                           MirroredVectors vectors) {
    Plain::add_mirrored(a, rows, values, vectors);
  }

  template <class Step>
  [[SKERRY_AVX2_FMA]] static void multiply_rows(const Csr& a, const Step* steps, const T* values,
                                                const T* x, T* y) {
    for (LocalIndex row = 0; row < a.height; ++row) {
      const LocalIndex origin = a.columns.origin(row);
      const std::size_t end = a.offsets[row + 1];
      std::size_t at = a.offsets[row];
      T sum = 0;
      if (at + 8 <= end) {
        Register low = Q::all(0);
        Register high = Q::all(0);
        for (; at + 8 <= end; at += 8) {
          fetch_ahead(values + at, 1);
          fetch_ahead(steps + at, 1);
          low = Q::fma(Q::load(values + at), Q::gather(x, origin, steps + at), low);
          high = Q::fma(Q::load(values + at + 4), Q::gather(x, origin, steps + at + 4), high);
        }
        sum = total(low + high);
      }
      fetch_ahead(values + at, 1);
      for (; at < end; ++at) sum += values[at] * x[origin + steps[at]];
      y[row] = sum;
    }
  }

  static void multiply(const Csr& a, Extent /*rows*/, const T* values, const T* x, T* y) {
    a.columns.with_steps([&](const auto* steps) { multiply_rows(a, steps, values, x, y); });
  }

  template <class Step>
  [[SKERRY_AVX2_FMA]] static void multiply_slices(const Slices& a, const Step* steps,
                                                  const T* values, const T* x, T* y) {
    static_assert(slice_lanes == 8);
    for (std::size_t slice = 0; slice < a.starts.size(); ++slice) {
      const Slices::Lane* lanes = &a.lanes[slice * slice_lanes];
      const std::size_t shortest = lanes[slice_lanes - 1].length;
      std::size_t at = a.starts[slice];
      Register low = Q::all(0);
      Register high = Q::all(0);
      for (const std::size_t end = at + shortest * slice_lanes; at < end; at += slice_lanes) {
        fetch_ahead(values + at, 1);
        fetch_ahead(steps + at, 1);
        low = Q::fma(Q::load(values + at), Q::gather(x, 0, steps + at), low);
        high = Q::fma(Q::load(values + at + 4), Q::gather(x, 0, steps + at + 4), high);
      }
      std::array<T, slice_lanes> sums;
      Q::store(&sums[0], low);
      Q::store(&sums[4], high);
      for (std::size_t lane = 0; lanes[lane].length > shortest; ++lane) {
        for (std::size_t k = shortest, i = at + lane; k < lanes[lane].length;
             ++k, i += slice_lanes) {
          sums[lane] += values[i] * x[steps[i]];
        }
      }
      for (std::size_t lane = 0; lane < slice_lanes; ++lane)
        Plain::deliver(a, lanes[lane], sums[lane], y);
    }
  }

  static void multiply(const Slices& a, Extent /*rows*/, const T* values, const T* x, T* y) {
    a.columns.with_steps(
        [&](const auto* steps) { multiply_slices(a, steps, values, x + a.columns.base, y); });
  }

  [[SKERRY_AVX2_FMA]] static void multiply(const Csb& a, Extent /*rows*/, const T* values,
                                           const T* x, T* y) {
    std::fill_n(y, a.height, 0);
    const Csb::Cell* cells = a.cells.data();
    for (std::size_t block = 0; block + 1 < a.blocks.size(); ++block) {
      const T* own = x + a.blocks[block].first_column;
      const std::size_t end = a.blocks[block + 1].first_cell;
      std::size_t at = a.blocks[block].first_cell;
      for (; at + 8 <= end; at += 8) {
        fetch_ahead(values + at, 1);
        fetch_ahead(cells + at, 1);
#pragma GCC unroll 8
        for (std::size_t k = 0; k < 8; ++k)
          y[cells[at + k].row] += values[at + k] * own[cells[at + k].column];
      }
      for (; at < end; ++at) y[cells[at].row] += values[at] * own[cells[at].column];
    }
  }

  // Adds one slice to `sums`, and if `Mirrors` its mirror image to y.
  template <bool Mirrors>
  [[SKERRY_AVX2_FMA, gnu::always_inline]] static void add_runs(const Diagonals& a,
                                                               LocalIndex first_row,
                                                               const T* values,
                                                               MirroredVectors vectors,
                                                               Register (&sums)[quads]) {
    const Diagonals::Slice& slice = a.slices[first_row / Diagonals::granule];
    const T* x_by_row = as<T>(vectors.x_by_row) + first_row;
    values += slice.first_value;
    for (const Diagonals::Run run : std::span(&a.runs[slice.first_run], &a.runs[slice.end_run])) {
      const LocalIndex column = first_row + run.offset;
      const T* x = as<T>(vectors.x_by_column) + column;
      T* y = as<T>(vectors.y_by_column) + (Mirrors ? column : 0);
      fetch_ahead(values, Diagonals::granule * sizeof(T));
      if (run.mask == ~0U) {
#pragma GCC unroll 8
        for (std::size_t q = 0; q < quads; ++q, values += 4) {
          const Register own = Q::load(values);
          sums[q] = Q::fma(own, Q::load(x + 4 * q), sums[q]);
          if (Mirrors)
            Q::store(y + 4 * q, Q::fma(own, Q::load(x_by_row + 4 * q), Q::load(y + 4 * q)));
        }
        continue;
      }
#pragma GCC unroll 8
      for (std::size_t q = 0; q < quads; ++q) {
        const std::uint32_t mask = run.mask >> 4 * q & 15;
        const auto spread = Q::spread(mask);
        const Register own = Q::expand(values, spread);
        values += std::popcount(mask);
        sums[q] = Q::choose(spread, Q::fma(own, Q::load(x + 4 * q), sums[q]), sums[q]);
        if (!Mirrors) continue;
        const Register before = Q::load(y + 4 * q);
        Q::store(y + 4 * q,
                 Q::choose(spread, Q::fma(own, Q::load(x_by_row + 4 * q), before), before));
      }
    }
  }

  [[SKERRY_AVX2_FMA]] static void multiply(const Diagonals& a, Extent rows, const T* values,
                                           const T* x, T* y) {
    const bool streams = Streams && reinterpret_cast<std::uintptr_t>(y) % line == 0;
    for (auto first = static_cast<LocalIndex>(rows.offset); first < rows.end();
         first += Diagonals::granule) {
      if (a.slices[first / Diagonals::granule].is_inside == 0) {
        Plain::multiply(a, {first, std::min(Diagonals::granule, a.height - first)}, values, x, y);
        continue;
      }
      Register sums[quads]{};
      add_runs<false>(a, first, values, {x, x, y, y}, sums);
#pragma GCC unroll 8
      for (std::size_t q = 0; q < quads; ++q) {
        streams ? Q::stream(y + first + 4 * q, sums[q]) : Q::store(y + first + 4 * q, sums[q]);
      }
    }
    if (streams) _mm_sfence();
  }

  [[SKERRY_AVX2_FMA]] static void add_mirrored(const Diagonals& a, Extent rows, const T* values,
                                               MirroredVectors vectors) {
    for (auto first = static_cast<LocalIndex>(rows.offset); first < rows.end();
         first += Diagonals::granule) {
      if (a.slices[first / Diagonals::granule].is_inside == 0) {
        Plain::add_mirrored(a, {first, 1}, values, vectors);
        continue;
      }
      Register sums[quads]{};
      add_runs<true>(a, first, values, vectors, sums);
      T* y = as<T>(vectors.y_by_row) + first;
#pragma GCC unroll 8
      for (std::size_t q = 0; q < quads; ++q) Q::store(y + 4 * q, Q::load(y + 4 * q) + sums[q]);
    }
  }

  // Sets y to the product of whole bands of blocks; or if `Mirrors`, adds that and its mirror
  // image.
  template <bool Mirrors, std::size_t Height, std::size_t Width>
  [[SKERRY_AVX2_FMA]] static void multiply_bands(const Bitmasks& a, Extent rows, const T* values,
                                                 MirroredVectors vectors) {
    constexpr std::uint32_t full = (0x1111U >> 4 * (4 - Height)) * ((1U << Width) - 1);
    values += a.bands[rows.offset / Height].first_value;
    for (std::size_t first = rows.offset; first < rows.end(); first += Height) {
      const T* x_by_row = as<T>(vectors.x_by_row) + first;
      const Bitmasks::Band* band = &a.bands[first / Height];
      Register sums[Height]{};
      for (std::size_t block = band[0].first_block, end = band[1].first_block; block < end;
           ++block) {
        const T* from = as<T>(vectors.x_by_column) + a.columns[block];
        const Register x = Width == 4 ? Q::load(from) : Q::load3(from);
        const std::uint32_t masks = a.masks[block];
        Register mirrored = Q::all(0);
        fetch_ahead(values, Height * Width * sizeof(T));
        if (masks == full) {
#pragma GCC unroll 4
          for (std::size_t r = 0; r < Height; ++r, values += Width) {
            sums[r] = Q::fma(Q::load(values), x, sums[r]);
            if (Mirrors) mirrored = Q::fma(Q::load(values), Q::all(x_by_row[r]), mirrored);
          }
        } else {
#pragma GCC unroll 4
          for (std::size_t r = 0; r < Height; ++r) {
            const std::uint32_t mask = masks >> Bitmasks::row_bits * r & 15;
            const auto spread = Q::spread(mask);
            const Register own = Q::expand(values, spread);
            values += std::popcount(mask);
            sums[r] = Q::choose(spread, Q::fma(own, x, sums[r]), sums[r]);
            if (Mirrors)
              mirrored = Q::choose(spread, Q::fma(own, Q::all(x_by_row[r]), mirrored), mirrored);
          }
        }
        if (!Mirrors) continue;
        T* y = as<T>(vectors.y_by_column) + a.columns[block];
        Width == 4 ? Q::store(y, Q::load(y) + mirrored) : Q::store3(y, Q::load3(y) + mirrored);
      }
      T* y = as<T>(vectors.y_by_row) + first;
#pragma GCC unroll 4
      for (std::size_t r = 0; r < Height; ++r) y[r] = (Mirrors ? y[r] : 0) + total(sums[r], Width);
    }
  }

  // Does the rows that lie in whole bands, and returns the others.
  template <bool Mirrors>
  static Extent multiply_blocks(const Bitmasks& a, Extent rows, const T* values,
                                MirroredVectors vectors) {
    static constexpr std::array kernels{
        multiply_bands<Mirrors, 1, 3>, multiply_bands<Mirrors, 1, 4>, multiply_bands<Mirrors, 2, 3>,
        multiply_bands<Mirrors, 2, 4>, multiply_bands<Mirrors, 3, 3>, multiply_bands<Mirrors, 3, 4>,
        multiply_bands<Mirrors, 4, 3>, multiply_bands<Mirrors, 4, 4>};
    if (a.width < BlockShape::most) return rows;
    const std::size_t whole = rows.count - rows.count % to_size(a.shape.rows);
    kernels[to_size(2 * (a.shape.rows - 1) + a.shape.columns - 3)](a, {rows.offset, whole}, values,
                                                                   vectors);
    return {rows.offset + whole, rows.count - whole};
  }

  static void multiply(const Bitmasks& a, Extent rows, const T* values, const T* x, T* y) {
    Plain::multiply(a, multiply_blocks<false>(a, rows, values, {x, x, y, y}), values, x, y);
  }

  static void add_mirrored(const Bitmasks& a, Extent rows, const T* values,
                           MirroredVectors vectors) {
    Plain::add_mirrored(a, multiply_blocks<true>(a, rows, values, vectors), values, vectors);
  }
};

template <class T>
class Avx2PlusTimes final : public SemiringLoops<PlusTimes<T>> {
 public:
  explicit Avx2PlusTimes(bool streams) : streams_(streams) {}

  void multiply(const Laid& a, const void* x, void* y) const override {
    const auto* diagonals = std::get_if<Diagonals>(&a.layout);
    if (!streams_ || diagonals == nullptr)
      return multiply_with<Avx2Loops<T, false>>(a, as<T>(x), as<T>(y));
    Avx2Loops<T, true>::multiply(*diagonals, {0, diagonals->height}, as<T>(a.values.bytes().data()),
                                 as<T>(x), as<T>(y));
  }

  void add_mirrored(const Laid* diagonal, const Laid& a, MirroredVectors vectors) const override {
    add_mirrored_with<Avx2Loops<T, false>, T>(diagonal, a, vectors);
  }

 private:
  bool streams_;
};

template <class T>
const CpuSemiring& avx2_plus_times(bool streams) {
  static const Avx2PlusTimes<T> cached(false);
  static const Avx2PlusTimes<T> streaming(true);
  return streams ? streaming : cached;
}

}  // namespace

const CpuSemiring& fastest_loops(const SemiringCode& code, bool avx2, std::size_t height) {
  constexpr std::size_t past_any_cache = 32 << 20;
  if (!avx2 || !code.is_plus_times) return *code.cpu;
  const bool streams = height * bytes_of(code.type) > past_any_cache;
  if (code.type == Type::f64) return avx2_plus_times<double>(streams);
  return code.type == Type::f32 ? avx2_plus_times<float>(streams) : *code.cpu;
}

}  // namespace skerry::detail::cpu

#else

const skerry::detail::CpuSemiring& skerry::detail::cpu::fastest_loops(const SemiringCode& code,
                                                                      bool, std::size_t) {
  return *code.cpu;
}

#endif
