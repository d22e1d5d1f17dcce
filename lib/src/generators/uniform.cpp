// `degree` tuples per vertex, both ends of each drawn uniformly.

#include "generators/random_stream.hpp"
#include "generators/spec.hpp"

namespace skerry::detail {
namespace {

class Uniform {
 public:
  static constexpr bool single_tuples = true;

  explicit Uniform(Spec& spec)
      : vertices_(Index{1} << spec.scale()),
        edges_(spec.integer("degree", 0, 1 << 14, 16) * vertices_),
        seed_(spec.seed()),
        directed_(spec.directed()) {}

  Generator::Shape shape() const {
    return {vertices_, vertices_, edges_, static_cast<double>(edges_), !directed_};
  }

  void emit(Index edge, TupleSink& sink) const {
    RandomStream random(seed_, edge);
    const Index row = random.below(vertices_);
    const Index column = random.below(vertices_);
    sink.add(row, column, random.weight());
  }

 private:
  Index vertices_;
  Index edges_;
  std::uint64_t seed_;
  bool directed_;
};

}  // namespace

std::unique_ptr<Generator> make_uniform(Spec& spec) {
  return std::make_unique<GeneratorOf<Uniform>>(Uniform(spec));
}

}  // namespace skerry::detail
