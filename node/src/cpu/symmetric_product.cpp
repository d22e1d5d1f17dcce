// A product with the lower triangle of a symmetric matrix (after Buluç et al., 2011).
//
// The strips cut the triangle into blocks, and block (I, J) adds to the stretches I and J of y. The
// blocks of the main diagonal run at once. Those of a near diagonal d run in two rounds, by whether
// I / d is odd, so that no two share a stretch. The far blocks of a strip add their mirror image to
// a temporary vector. How many diagonals are near is a matter of cost.

#include <numeric>

#include "cpu/cpu_device.hpp"
#include "cpu/product_avx2.hpp"
#include "cpu/strips.hpp"
#include "cpu/temporaries.hpp"
#include "skerry/detail/parallel.hpp"

namespace skerry::detail::cpu {
namespace {

// The blocks of the triangle, before they are laid out.
class Triangle {
 public:
  // What lies in one block, or in several side by side.
  struct Contents {
    std::size_t entries = 0;
    std::size_t first_row = std::numeric_limits<std::size_t>::max();  // In its portion.
    std::size_t end_row = 0;
    std::size_t first_column = std::numeric_limits<std::size_t>::max();

    void join(const Contents& more) {
      *this = {entries + more.entries, std::min(first_row, more.first_row),
               std::max(end_row, more.end_row), std::min(first_column, more.first_column)};
    }
  };

  static constexpr std::size_t most_near = Tuning::most_near_diagonals;

  Triangle(const Submatrix& matrix, int threads)
      : strips_(
            cut_rows(matrix, to_size(threads), std::lcm(Diagonals::granule, Bitmasks::granule))),
        contents_(strips_.size()),
        threads_(threads) {
    parallel_tasks(threads, strips_.size(), [&](std::size_t strip) { survey(strip); });
  }

  const std::vector<Cut>& strips() const { return strips_; }
  std::size_t start(std::size_t strip) const { return strips_[strip].first_row(); }
  const Contents& block(std::size_t strip, std::size_t diagonal) const {
    return contents_[strip][diagonal];
  }

  Contents far_blocks(std::size_t strip, std::size_t near) const {
    Contents far;
    for (std::size_t diagonal = near + 1; diagonal <= most_near + 1; ++diagonal)
      far.join(block(strip, diagonal));
    return far;
  }

  std::size_t cheapest_near(const CostFigures& figures, double value_bytes) const {
    std::array<double, most_near + 1> seconds{};
    for (std::size_t near = 0; near <= most_near; ++near)
      seconds[near] = cost(near, figures, value_bytes);
    return to_size(std::ranges::min_element(seconds) - seconds.begin());
  }

 private:
  // All diagonals past the last that can be near are counted as one.
  void survey(std::size_t strip) {
    const Cut& cut = strips_[strip];
    for (std::size_t row = cut.rows.offset; row < cut.rows.end(); ++row) {
      const auto columns = cut.portion->rows().row(row);
      auto first = columns.begin();
      for (std::size_t diagonal = std::min(strip, most_near + 1); diagonal > 0; --diagonal) {
        if (first == columns.end() || *first >= start(strip)) break;
        const auto end = std::lower_bound(first, columns.end(), start(strip - diagonal + 1));
        if (end != first)
          contents_[strip][diagonal].join({to_size(end - first), row, row + 1, *first});
        first = end;
      }
    }
  }

  double cost(std::size_t near, const CostFigures& figures, double value_bytes) const {
    const double per_entry = (value_bytes + sizeof(LocalIndex)) / figures.bandwidth;
    const double per_temporary = 2 * value_bytes / figures.bandwidth;
    double seconds = 0;
    for (std::size_t diagonal = 1; diagonal <= near; ++diagonal) {
      std::array<std::size_t, 2> fullest{};
      for (std::size_t strip = diagonal; strip < strips_.size(); ++strip) {
        std::size_t& entries = fullest[strip / diagonal % 2];
        entries = std::max(entries, block(strip, diagonal).entries);
      }
      for (const std::size_t entries : fullest) {
        if (entries > 0) seconds += figures.barrier + static_cast<double>(entries) * per_entry;
      }
    }
    double slowest = 0;
    double merged = 0;
    for (std::size_t strip = near + 1; strip < strips_.size(); ++strip) {
      const Contents far = far_blocks(strip, near);
      if (far.entries == 0) continue;
      const auto window = static_cast<double>(start(strip - near) - far.first_column);
      slowest =
          std::max(slowest, static_cast<double>(far.entries) * per_entry + window * per_temporary);
      merged += window;
    }
    return seconds + slowest +
           (merged > 0 ? figures.barrier + merged * per_temporary / threads_ : 0);
  }

  std::vector<Cut> strips_;
  std::vector<std::array<Contents, most_near + 2>> contents_;
  int threads_;
};

class SymmetricProduct final : public LocalProduct {
 public:
  SymmetricProduct(const Submatrix& matrix, const ProductSetup& setup, Resources resources)
      : loops_(fastest_loops(setup.code, resources.avx2, 0)),
        bytes_(bytes_of(setup.code.type)),
        size_(matrix.height),
        threads_(threads_for_product(matrix, resources.threads)),
        temporaries_(loops_, setup.code.type) {
    const Triangle triangle(matrix, threads_);
    const std::size_t near =
        setup.tuning.near_diagonals
            ? std::min(to_size(*setup.tuning.near_diagonals), Triangle::most_near)
            : triangle.cheapest_near(setup.tuning.figures, static_cast<double>(bytes_));
    strips_.resize(triangle.strips().size());
    parallel_tasks(threads_, strips_.size(),
                   [&](std::size_t i) { strips_[i] = strip_of(triangle, i, near, setup); });
    rounds_.resize(2 * near);
    for (std::size_t i = 0; i < strips_.size(); ++i) {
      Strip& strip = strips_[i];
      if (strip.far) strip.temporary = temporaries_.add(strip.far->columns);
      for (const auto& [diagonal, part] : strip.near)
        rounds_[2 * (diagonal - 1) + i / diagonal % 2].push_back(&part);
    }
  }

  void load(BlockValues values) override {
    parallel_tasks(threads_, strips_.size(), [&](std::size_t i) {
      Strip& strip = strips_[i];
      strip.diagonal.values.load(values, 1);
      strip.own.laid.values.load(values, 1);
      for (auto& [diagonal, part] : strip.near) part.laid.values.load(values, 1);
      if (strip.far) strip.far->laid.values.load(values, 1);
    });
  }

  void prepare_transposed() override {}

  void multiply(const Bytes& x, Bytes& y) override {
    const auto add = [&](const Laid* diagonal, const Part& part, void* temporary) {
      const std::size_t row = part.first_row * bytes_;
      const std::size_t column = part.columns.offset * bytes_;
      loops_.add_mirrored(diagonal, part.laid,
                          {x.data() + row, x.data() + column, y.data() + row,
                           temporary != nullptr ? temporary : y.data() + column});
    };
    parallel_tasks(threads_, strips_.size(), [&](std::size_t i) {
      const Strip& strip = strips_[i];
      add(&strip.diagonal, strip.own, nullptr);
      if (strip.far) add(nullptr, *strip.far, temporaries_.fresh(strip.temporary));
    });
    for (const std::vector<const Part*>& round : rounds_) {
      parallel_tasks(threads_, round.size(),
                     [&](std::size_t i) { add(nullptr, *round[i], nullptr); });
    }
    temporaries_.add_all_to(y.data(), size_, threads_);
  }

  void multiply_transposed(const Bytes& x, Bytes& y) override { multiply(x, y); }

 private:
  struct Part {
    Laid laid;
    std::size_t first_row;
    Extent columns;
  };

  struct Strip {
    Laid diagonal;
    Part own;
    std::vector<std::pair<std::size_t, Part>> near{};  // With the number of its diagonal.
    std::optional<Part> far{};
    std::size_t temporary = 0;
  };

  static Part part_of(const Portion& entries, Extent columns, const ProductSetup& setup) {
    return {lay_out(entries, entries.rows(), cheapest_mirrored(entries.rows(), setup), setup),
            entries.first_row, columns};
  }

  static Strip strip_of(const Triangle& triangle, std::size_t number, std::size_t near,
                        const ProductSetup& setup) {
    const Cut& cut = triangle.strips()[number];
    const Portion& portion = *cut.portion;
    const Extent own{cut.first_row(), cut.rows.count};
    const Portion diagonal = trimmed(portion, cut.rows, own, [&](LocalIndex row) {
      return Extent{portion.first_row + row, 1};
    });
    const auto before_diagonal = [&](LocalIndex row) {
      return Extent{own.offset, row - cut.rows.offset};
    };
    Strip strip{lay_out(diagonal, diagonal.rows(), ProductVariant::diagonals, setup),
                part_of(trimmed(portion, cut.rows, own, before_diagonal), own, setup)};

    const auto block = [&](const Triangle::Contents& contents, std::size_t end_column) {
      const Extent columns{contents.first_column, end_column - contents.first_column};
      const Extent rows{contents.first_row, contents.end_row - contents.first_row};
      return part_of(trimmed(portion, rows, columns, [&](LocalIndex) { return columns; }), columns,
                     setup);
    };
    for (std::size_t d = 1; d <= std::min(near, number); ++d) {
      if (triangle.block(number, d).entries == 0) continue;
      strip.near.emplace_back(d, block(triangle.block(number, d), triangle.start(number - d + 1)));
    }
    const Triangle::Contents far = triangle.far_blocks(number, near);
    if (far.entries > 0) strip.far = block(far, triangle.start(number - near));
    return strip;
  }

  const CpuSemiring& loops_;
  std::size_t bytes_;
  LocalIndex size_;
  int threads_;
  std::vector<Strip> strips_;
  std::vector<std::vector<const Part*>> rounds_;
  Temporaries temporaries_;
};

}  // namespace

std::unique_ptr<LocalProduct> make_symmetric_product(const Submatrix& matrix,
                                                     const ProductSetup& setup,
                                                     Resources resources) {
  return std::make_unique<SymmetricProduct>(matrix, setup, resources);
}

}  // namespace skerry::detail::cpu
