// A general matrix in which each cell holds an entry with probability `density`. The gaps between
// a row's entries are geometric, so the cost follows the entries and not the cells.

#include <cmath>

#include "generators/random_stream.hpp"
#include "generators/spec.hpp"

namespace skerry::detail {
namespace {

class RandomMatrix {
 public:
  static constexpr bool single_tuples = false;

  explicit RandomMatrix(Spec& spec)
      : rows_(spec.integer("rows", 0, max_dimension)),
        columns_(spec.integer("columns", 0, max_dimension, rows_)),
        density_(spec.fraction("density")),
        seed_(spec.seed()) {}

  Generator::Shape shape() const {
    const double cells = static_cast<double>(rows_) * static_cast<double>(columns_);
    return {rows_, columns_, density_ > 0 ? rows_ : 0, cells * density_, false};
  }

  void emit(Index row, TupleSink& sink) const {
    RandomStream random(seed_, row);
    for (Index column = 0;; ++column) {
      const double gap = std::floor(std::log(random.positive_fraction()) / log_of_miss_);
      if (gap >= static_cast<double>(columns_ - column)) return;
      column += static_cast<Index>(gap);
      sink.add(row, column, random.weight());
    }
  }

 private:
  Index rows_;
  Index columns_;
  double density_;
  std::uint64_t seed_;
  double log_of_miss_ = std::log1p(-density_);
};

}  // namespace

std::unique_ptr<Generator> make_random(Spec& spec) {
  return std::make_unique<GeneratorOf<RandomMatrix>>(RandomMatrix(spec));
}

}  // namespace skerry::detail
