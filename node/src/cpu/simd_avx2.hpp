#pragma once

#include <immintrin.h>

#include <algorithm>
#include <array>
#include <bit>

#include "cpu/simd_portable.hpp"
#include "skerry/detail/prefetch.hpp"

#define SKERRY_AVX2 gnu::target("avx2,bmi,bmi2,popcnt")

namespace skerry::detail::cpu {

/// The operations of `Portable`, eight indices at a time.
class Avx2 : public Portable {
 public:
  template <class Kernel>
  [[SKERRY_AVX2, gnu::flatten]] static void run(Kernel& kernel) {
    kernel(Avx2{});
  }

  // The test spares processors on which pext and pdep are slow.
  [[SKERRY_AVX2]] static Word pack(Word word, Word mask) {
    return mask == ~Word{0} ? word : _pext_u64(word, mask);
  }

  [[SKERRY_AVX2]] static Word unpack(Word packed, Word mask) {
    return mask == ~Word{0} ? packed : _pdep_u64(packed, mask);
  }

  [[SKERRY_AVX2]] static Word probe(const LocalIndex* indices, Word wanted, const Word* bitmap) {
    const auto end = static_cast<LocalIndex>(std::bit_width(wanted));
    if (count_bits(wanted) * 3 < end) return Portable::probe(indices, wanted, bitmap);
    Word hits = 0;
    for (LocalIndex b = 0; b < end; b += lanes) hits |= Word{test(load(indices + b), bitmap)} << b;
    return hits & wanted;
  }

  [[SKERRY_AVX2]] static std::size_t find_set(const LocalIndex* indices, std::size_t count,
                                              const Word* bitmap) {
    for (std::size_t i = 0; i < count; i += lanes) {
      const unsigned hits = test(load(indices + i), bitmap);
      if (hits != 0) return std::min<std::size_t>(count, i + _tzcnt_u32(hits));
    }
    return count;
  }

  [[SKERRY_AVX2]] static std::size_t keep_clear(const LocalIndex* indices, std::size_t count,
                                                Word* bitmap, LocalIndex* out) {
    std::size_t kept = 0;
    std::size_t i = 0;
    for (; i + lanes <= count; i += lanes) {
      const __m256i batch = load(indices + i);
      const unsigned clear = ~test(batch, bitmap) & 0xff;
      store(out + kept, permute(batch, packing_orders[clear]));
      kept += count_bits(clear);
    }
    return kept + Portable::keep_clear(indices + i, count - i, bitmap, out + kept);
  }

  using Portable::spread;
  [[SKERRY_AVX2]] static void spread(const std::int32_t* from, Word stored, Word wanted,
                                     std::int32_t* to) {
    if (count_bits(wanted) < lanes) return Portable::spread(from, stored, wanted, to);
    const __m256i to_sign = _mm256_setr_epi32(31, 30, 29, 28, 27, 26, 25, 24);
    for (LocalIndex b = 0; b < word_bits; b += lanes) {
      const Word present = stored >> b & 0xff;
      const __m256i items = permute(load(from), spreading_orders[present]);
      from += count_bits(present);
      const __m256i signs =
          _mm256_sllv_epi32(_mm256_set1_epi32(static_cast<int>(wanted >> b)), to_sign);
      store(to + b, _mm256_blendv_epi8(load(to + b), items, _mm256_srai_epi32(signs, 31)));
    }
  }

  using Portable::gather;
  [[SKERRY_AVX2]] static void gather(const std::int32_t* values, const LocalIndex* indices,
                                     std::size_t count, Index* out) {
    std::size_t i = 0;
    for (; i + lanes <= count; i += lanes) {
      // The indices are many ascending streams, too many for the processor to follow.
      prefetch(values + indices[i] + 32);
      prefetch(values + indices[i + 3] + 32);
      prefetch(values + indices[i + 6] + 32);
      prefetch(indices + i + 512);
      const __m256i batch = _mm256_i32gather_epi32(values, load(indices + i), 4);
      auto* line = reinterpret_cast<__m256i*>(out + i);
      _mm256_stream_si256(line, _mm256_cvtepi32_epi64(_mm256_castsi256_si128(batch)));
      _mm256_stream_si256(line + 1, _mm256_cvtepi32_epi64(_mm256_extracti128_si256(batch, 1)));
    }
    _mm_sfence();
    Portable::gather(values, indices + i, count - i, out + i);
  }

 private:
  static constexpr LocalIndex lanes = 8;

  // For each set of lanes, their numbers in order, a byte each.
  static constexpr auto packing_orders = [] {
    std::array<std::uint64_t, 1 << lanes> orders{};
    for (std::size_t set = 0; set < orders.size(); ++set) {
      for (LocalIndex lane = lanes; lane-- > 0;) {
        if ((set >> lane & 1) != 0) orders[set] = orders[set] << 8 | lane;
      }
    }
    return orders;
  }();

  // For each set of lanes, how many of them come before each lane.
  static constexpr auto spreading_orders = [] {
    std::array<std::uint64_t, 1 << lanes> orders{};
    for (std::size_t set = 0; set < orders.size(); ++set) {
      for (LocalIndex lane = lanes; lane-- > 0;) {
        orders[set] = orders[set] << 8 | count_bits(set & (bit_of(lane) - 1));
      }
    }
    return orders;
  }();

  [[SKERRY_AVX2]] static __m256i permute(__m256i batch, std::uint64_t order) {
    const __m128i bytes = _mm_cvtsi64_si128(static_cast<long long>(order));
    return _mm256_permutevar8x32_epi32(batch, _mm256_cvtepu8_epi32(bytes));
  }

  [[SKERRY_AVX2]] static __m256i load(const void* from) {
    return _mm256_loadu_si256(static_cast<const __m256i*>(from));
  }

  [[SKERRY_AVX2]] static void store(void* to, __m256i batch) {
    _mm256_storeu_si256(static_cast<__m256i*>(to), batch);
  }

  // The bitmap's bit for each of eight indices.
  [[SKERRY_AVX2]] static unsigned test(__m256i indices, const Word* bitmap) {
    const __m256i words = _mm256_i32gather_epi32(reinterpret_cast<const int*>(bitmap),
                                                 _mm256_srli_epi32(indices, 5), 4);
    const __m256i to_sign = _mm256_andnot_si256(indices, _mm256_set1_epi32(31));
    return static_cast<unsigned>(
        _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_sllv_epi32(words, to_sign))));
  }
};

}  // namespace skerry::detail::cpu
