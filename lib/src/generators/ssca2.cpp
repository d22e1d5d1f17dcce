// The clustered graph of the SSCA#2 benchmark: cliques of random size, up to 2^(scale/3), joined
// by a few edges that thin out with distance. Labels are scrambled.
//
// The vertices are cut into blocks of 16 largest cliques, and no clique crosses a block, so that a
// block can be made without knowing those before it.

#include <algorithm>

#include "generators/random_stream.hpp"
#include "generators/spec.hpp"

namespace skerry::detail {
namespace {

class Ssca2 {
 public:
  static constexpr bool single_tuples = false;

  explicit Ssca2(Spec& spec)
      : scale_(spec.scale()),
        largest_clique_(spec.integer("clique", 1, 1 << 16, Index{1} << scale_ / 3)),
        seed_(spec.seed()),
        directed_(spec.directed()) {}

  Generator::Shape shape() const {
    const double per_vertex = static_cast<double>(std::min(largest_clique_, vertices_)) / 3 + 1;
    return {vertices_, vertices_, divide_up(vertices_, block_),
            per_vertex * static_cast<double>(vertices_), !directed_};
  }

  void emit(Index block, TupleSink& sink) const {
    RandomStream random(seed_, block);
    const auto join = [&](Index a, Index b) {
      if (random.bits() % 2 == 0) std::swap(a, b);
      sink.add(scramble_(a), scramble_(b), random.weight());
    };
    const Index block_end = std::min(vertices_, (block + 1) * block_);
    for (Index first = block * block_; first < block_end;) {
      const Index end = std::min(block_end, first + 1 + random.below(largest_clique_));
      for (Index vertex = first; vertex < end; ++vertex) {
        for (Index other = first; other < vertex; ++other) join(other, vertex);
        // One chance in 2 of a link about one clique away, one in 4 of two cliques away, and so on.
        Index odds = 2;
        for (Index reach = largest_clique_; reach < vertices_; reach *= 2, odds *= 2) {
          if (random.below(odds) != 0) continue;
          join(vertex, (vertex + reach + random.below(reach)) % vertices_);
        }
      }
      first = end;
    }
  }

 private:
  int scale_;
  Index largest_clique_;
  std::uint64_t seed_;
  bool directed_;
  Index vertices_ = Index{1} << scale_;
  Index block_ = 16 * largest_clique_;
  Scramble scramble_{scale_, seed_};
};

}  // namespace

std::unique_ptr<Generator> make_ssca2(Spec& spec) {
  return std::make_unique<GeneratorOf<Ssca2>>(Ssca2(spec));
}

}  // namespace skerry::detail
