#pragma once

#include <immintrin.h>

#include <array>
#include <cstdint>

#include "skerry/index.hpp"

#define SKERRY_AVX2_FMA gnu::target("avx2,fma,bmi,bmi2,popcnt")

// Four floating-point numbers in a register.
namespace skerry::detail::cpu {

/// For each mask of four lanes, a shuffle of 32-bit parts that deals packed values out to the set
/// lanes. It has their sign bits set, so it can also choose between two registers. The others get
/// the first value whole: halves of it could make a subnormal number, over which Intel's cores
/// stall.
template <std::size_t Parts>
constexpr auto spreads() {
  std::array<std::array<std::uint32_t, 4 * Parts>, 16> table{};
  for (std::uint32_t mask = 0; mask < 16; ++mask) {
    std::uint32_t next = 0;
    for (std::size_t part = 0; part < 4 * Parts; ++part) {
      const bool is_set = (mask >> part / Parts & 1) != 0;
      table[mask][part] = is_set ? 1U << 31 | next++ : static_cast<std::uint32_t>(part % Parts);
    }
  }
  return table;
}

template <class T>
struct Quad;

template <>
struct Quad<double> {
  using Register = __m256d;
  using Spread = __m256i;
  alignas(32) static constexpr auto spread_table = spreads<2>();

  [[SKERRY_AVX2_FMA]] static Register all(double value) { return _mm256_set1_pd(value); }
  [[SKERRY_AVX2_FMA]] static Register load(const double* from) { return _mm256_loadu_pd(from); }
  [[SKERRY_AVX2_FMA]] static Register load3(const double* from) {
    return _mm256_set_m128d(_mm_load_sd(from + 2), _mm_loadu_pd(from));
  }
  template <class Step>
  [[SKERRY_AVX2_FMA]] static Register gather(const double* x, LocalIndex origin,
                                             const Step* steps) {
    return _mm256_setr_pd(x[origin + steps[0]], x[origin + steps[1]], x[origin + steps[2]],
                          x[origin + steps[3]]);
  }
  [[SKERRY_AVX2_FMA]] static void store(double* to, Register values) {
    _mm256_storeu_pd(to, values);
  }
  [[SKERRY_AVX2_FMA]] static void store3(double* to, Register values) {
    _mm_storeu_pd(to, _mm256_castpd256_pd128(values));
    to[2] = values[2];
  }
  [[SKERRY_AVX2_FMA]] static void stream(double* to, Register values) {
    _mm256_stream_pd(to, values);
  }
  [[SKERRY_AVX2_FMA]] static Register fma(Register a, Register b, Register c) {
    return _mm256_fmadd_pd(a, b, c);
  }

  [[SKERRY_AVX2_FMA]] static Spread spread(std::uint32_t mask) {
    return _mm256_load_si256(reinterpret_cast<const __m256i*>(spread_table[mask].data()));
  }
  [[SKERRY_AVX2_FMA]] static Register expand(const double* packed, Spread spread) {
    return _mm256_castps_pd(_mm256_permutevar8x32_ps(_mm256_castpd_ps(load(packed)), spread));
  }
  [[SKERRY_AVX2_FMA]] static Register choose(Spread spread, Register set, Register clear) {
    return _mm256_blendv_pd(clear, set, _mm256_castsi256_pd(spread));
  }
};

template <>
struct Quad<float> {
  using Register = __m128;
  using Spread = __m128i;
  alignas(16) static constexpr auto spread_table = spreads<1>();

  [[SKERRY_AVX2_FMA]] static Register all(float value) { return _mm_set1_ps(value); }
  [[SKERRY_AVX2_FMA]] static Register load(const float* from) { return _mm_loadu_ps(from); }
  [[SKERRY_AVX2_FMA]] static Register load3(const float* from) {
    return _mm_setr_ps(from[0], from[1], from[2], 0);
  }
  template <class Step>
  [[SKERRY_AVX2_FMA]] static Register gather(const float* x, LocalIndex origin, const Step* steps) {
    return _mm_setr_ps(x[origin + steps[0]], x[origin + steps[1]], x[origin + steps[2]],
                       x[origin + steps[3]]);
  }
  [[SKERRY_AVX2_FMA]] static void store(float* to, Register values) { _mm_storeu_ps(to, values); }
  [[SKERRY_AVX2_FMA]] static void store3(float* to, Register values) {
    for (int lane = 0; lane < 3; ++lane) to[lane] = values[lane];
  }
  [[SKERRY_AVX2_FMA]] static void stream(float* to, Register values) { _mm_stream_ps(to, values); }
  [[SKERRY_AVX2_FMA]] static Register fma(Register a, Register b, Register c) {
    return _mm_fmadd_ps(a, b, c);
  }

  [[SKERRY_AVX2_FMA]] static Spread spread(std::uint32_t mask) {
    return _mm_load_si128(reinterpret_cast<const __m128i*>(spread_table[mask].data()));
  }
  [[SKERRY_AVX2_FMA]] static Register expand(const float* packed, Spread spread) {
    return _mm_permutevar_ps(load(packed), spread);
  }
  [[SKERRY_AVX2_FMA]] static Register choose(Spread spread, Register set, Register clear) {
    return _mm_blendv_ps(clear, set, _mm_castsi128_ps(spread));
  }
};

}  // namespace skerry::detail::cpu
