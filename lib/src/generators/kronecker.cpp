// The Graph500 generator. Each edge descends `scale` times into a quadrant of the adjacency
// matrix, with probabilities A = 0.57, B = C = 0.19 and D = 0.05. Edges are independent, so their
// order is random as it stands, and the vertex labels are scrambled.

#include <array>

#include "generators/random_stream.hpp"
#include "generators/spec.hpp"
#include "skerry/detail/kronecker_rule.hpp"

namespace skerry::detail {
namespace {

// A random digit in base 100 picks a quadrant exactly. A digit in base 10,000 picks two, and this
// table gives their two row bits, then their two column bits.
constexpr std::uint64_t two_digits = 10'000;
constexpr auto two_levels = [] {
  const auto row_bit = [](std::size_t digit) { return digit >= 57 + 19 ? 1 : 0; };
  const auto column_bit = [](std::size_t digit) {
    return (digit >= 57 && digit < 57 + 19) || digit >= 57 + 19 + 19 ? 1 : 0;
  };
  std::array<std::uint8_t, two_digits> table{};
  for (std::size_t digits = 0; digits < two_digits; ++digits) {
    const std::size_t first = digits / 100;
    const std::size_t second = digits % 100;
    table[digits] = static_cast<std::uint8_t>(row_bit(first) << 3 | row_bit(second) << 2 |
                                              column_bit(first) << 1 | column_bit(second));
  }
  return table;
}();

class Kronecker {
 public:
  static constexpr bool single_tuples = true;

  explicit Kronecker(Spec& spec)
      : scale_(spec.scale()),
        edges_(spec.integer("edgefactor", 1, 1 << 14, 16) << scale_),
        seed_(spec.seed()),
        directed_(spec.directed()) {}

  Generator::Shape shape() const {
    const Index vertices = Index{1} << scale_;
    return {vertices, vertices, edges_, static_cast<double>(edges_), !directed_};
  }

  void emit(Index edge, TupleSink& sink) const {
    RandomStream random(seed_, edge);
    Index row = 0;
    Index column = 0;
    int levels = 0;
    // Three such digits use 40 of a draw's 64 bits, which leaves no bias to speak of.
    for (; levels < scale_; levels += 6) {
      std::uint64_t fraction = random.bits();
      for (int digit = 0; digit < 3; ++digit) {
        const std::uint8_t bits = two_levels[RandomStream::take_digit(fraction, two_digits)];
        row = row << 2 | bits >> 2;
        column = column << 2 | (bits & 3);
      }
    }
    const int surplus = levels - scale_;
    sink.add(scramble_(row >> surplus), scramble_(column >> surplus),
             sink.wants_values() ? random.weight() : 0);
  }

 private:
  int scale_;
  Index edges_;
  std::uint64_t seed_;
  bool directed_;
  Scramble scramble_{scale_, seed_};
};

}  // namespace

std::unique_ptr<Generator> make_kronecker(Spec& spec) {
  return std::make_unique<GeneratorOf<Kronecker>>(Kronecker(spec));
}

KroneckerRule KroneckerRule::of(int scale, std::uint64_t seed) {
  return {scale, RandomStream::origin(seed), Scramble(scale, seed).keys()};
}

}  // namespace skerry::detail
