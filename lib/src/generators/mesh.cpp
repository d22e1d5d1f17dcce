// A regular mesh in one to three dimensions, the first of them numbered fastest. Each node has
// `dof` unknowns, coupled to each other and to all those of its neighbours in the stencil. A
// diagonal value is its row's full length, which exceeds the sum of the other values.

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cstdlib>
#include <vector>

#include "generators/random_stream.hpp"
#include "generators/spec.hpp"
#include "skerry/text.hpp"

namespace skerry::detail {
namespace {

using Point = std::array<Index, 3>;

class Mesh {
 public:
  static constexpr bool single_tuples = false;

  explicit Mesh(Spec& spec) {
    const Index dimensions = read_sides(spec);
    const Index star = 2 * dimensions + 1;
    const Index box = dimensions == 1 ? 3 : dimensions == 2 ? 9 : 27;
    const Index points = spec.integer("points", 1, 27, star);
    if (points != star && points != box) {
      spec.refuse(fmt::format("a {}D mesh has {} or {} points", dimensions, star, box));
    }
    dof_ = spec.integer("dof", 1, 1024, 1);
    seed_ = spec.seed();
    directed_ = spec.directed();
    is_scattered_ = spec.integer("scatter", 0, 1, 0) == 1;

    double rows = static_cast<double>(dof_);
    for (const Index side : sides_) rows *= static_cast<double>(side);
    if (rows > static_cast<double>(max_dimension)) spec.refuse("a matrix has at most 2^48 rows");

    for (Index code = 0; code < box; ++code) {
      const Point step{code % 3 - 1, dimensions > 1 ? code / 3 % 3 - 1 : 0,
                       dimensions > 2 ? code / 9 - 1 : 0};
      const Index distance = std::abs(step[0]) + std::abs(step[1]) + std::abs(step[2]);
      if (points == box || distance <= 1) stencil_.push_back(step);
    }
  }

  Generator::Shape shape() const {
    const Index rows = size();
    const double per_row = directed_ ? row_length() : (row_length() + 1) / 2;
    return {rows, rows, rows, per_row * static_cast<double>(rows), !directed_};
  }

  // An undirected mesh gives its lower triangle.
  void emit(Index row, TupleSink& sink) const {
    RandomStream random(seed_, row);
    const Index i = label_of(row);
    const Index node = row / dof_;
    const Point at{node % sides_[0], node / sides_[0] % sides_[1], node / sides_[0] / sides_[1]};
    for (const Point& step : stencil_) {
      const Point to{at[0] + step[0], at[1] + step[1], at[2] + step[2]};
      if (!contains(to)) continue;
      const Index first = ((to[2] * sides_[1] + to[1]) * sides_[0] + to[0]) * dof_;
      for (Index column = first; column < first + dof_ && (directed_ || column <= row); ++column) {
        const Index j = label_of(column);
        const bool swaps = !directed_ && i < j;
        sink.add(swaps ? j : i, swaps ? i : j, column == row ? row_length() : random.weight());
      }
    }
  }

 private:
  Index read_sides(Spec& spec) {
    const std::string size = spec.take("");
    std::size_t dimensions = 0;
    for (std::size_t begin = 0; begin <= size.size(); ++dimensions) {
      if (dimensions == sides_.size()) spec.refuse("a mesh has at most three dimensions");
      const std::string side = size.substr(begin, size.find('x', begin) - begin);
      sides_[dimensions] = parse_integer("each side of a mesh", side, 1, max_dimension);
      begin += side.size() + 1;
    }
    return static_cast<Index>(dimensions);
  }

  Index size() const { return sides_[0] * sides_[1] * sides_[2] * dof_; }

  // Each step permutes the numbers of so many bits, and repeating them leads back below the size.
  Index label_of(Index row) const {
    if (!is_scattered_) return row;
    const auto bits = static_cast<int>(std::bit_width(to_size(size())));
    auto label = static_cast<std::uint64_t>(row);
    do {
      for (int step = 0; step < 3; ++step) {
        label = (label * 0x9e3779b97f4a7c15 + seed_) & ((std::uint64_t{1} << bits) - 1);
        label ^= label >> (bits + 1) / 2;
      }
    } while (label >= to_size(size()));
    return static_cast<Index>(label);
  }

  bool contains(const Point& point) const {
    for (std::size_t d = 0; d < point.size(); ++d) {
      if (point[d] < 0 || point[d] >= sides_[d]) return false;
    }
    return true;
  }

  double row_length() const { return static_cast<double>(stencil_.size() * to_size(dof_)); }

  Point sides_{1, 1, 1};
  std::vector<Point> stencil_;
  Index dof_ = 1;
  std::uint64_t seed_ = 0;
  bool directed_ = false;
  bool is_scattered_ = false;
};

}  // namespace

std::unique_ptr<Generator> make_mesh(Spec& spec) {
  return std::make_unique<GeneratorOf<Mesh>>(Mesh(spec));
}

}  // namespace skerry::detail
