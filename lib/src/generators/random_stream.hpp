#pragma once

#include <array>
#include <cstdint>

#include "skerry/detail/arithmetic.hpp"
#include "skerry/index.hpp"

namespace skerry::detail {

/// The random numbers of one unit of a generator. They depend on the seed and the unit alone.
class RandomStream {
 public:
  RandomStream(std::uint64_t seed, Index unit)
      : state_(mix(origin(seed) + static_cast<std::uint64_t>(unit) * golden)) {}

  static std::uint64_t origin(std::uint64_t seed) { return mix(seed + golden); }

  std::uint64_t bits() { return mix(state_ += golden); }

  /// In [0, 1), with 24 bits, so that it is the same number in single precision.
  double weight() { return static_cast<double>(bits() >> 40) * 0x1p-24; }

  /// In (0, 1].
  double positive_fraction() { return static_cast<double>((bits() >> 11) + 1) * 0x1p-53; }

  /// Takes the leading digit, in base `base`, off a binary fraction.
  static std::uint64_t take_digit(std::uint64_t& fraction, std::uint64_t base) {
    __extension__ using Wide = unsigned __int128;
    const Wide product = Wide{fraction} * base;
    fraction = static_cast<std::uint64_t>(product);
    return static_cast<std::uint64_t>(product >> 64);
  }

  /// In [0, bound).
  Index below(Index bound) {
    std::uint64_t fraction = bits();
    return static_cast<Index>(take_digit(fraction, static_cast<std::uint64_t>(bound)));
  }

 private:
  static constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;
  std::uint64_t state_;
};

/// A pseudo-random relabelling of the 2^scale vertices.
class Scramble {
 public:
  Scramble(int scale, std::uint64_t seed)
      : mask_((std::uint64_t{1} << scale) - 1), half_(scale / 2 + 1) {
    RandomStream random(seed, -1);
    for (std::uint64_t& key : keys_) key = random.bits();
  }

  const std::array<std::uint64_t, 3>& keys() const { return keys_; }

  // Adding, multiplying by an odd number and folding the high half down are each one-to-one.
  Index operator()(Index vertex) const {
    auto label = static_cast<std::uint64_t>(vertex);
    for (const std::uint64_t key : keys_) {
      label = ((label + (key >> 16)) * (key | 1)) & mask_;
      label ^= label >> half_;
    }
    return static_cast<Index>(label);
  }

 private:
  std::uint64_t mask_;
  int half_;
  std::array<std::uint64_t, 3> keys_{};
};

}  // namespace skerry::detail
