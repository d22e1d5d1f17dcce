// Products with the variants whose strips are independent.

#include "cpu/cpu_device.hpp"
#include "cpu/product_avx2.hpp"
#include "cpu/strips.hpp"
#include "cpu/temporaries.hpp"
#include "skerry/detail/parallel.hpp"

namespace skerry::detail::cpu {
namespace {

class StripProduct final : public LocalProduct {
 public:
  StripProduct(const Submatrix& matrix, const ProductSetup& setup, Resources resources)
      : loops_(fastest_loops(setup.code, resources.avx2, matrix.height)),
        bytes_(bytes_of(setup.code.type)),
        width_(matrix.width),
        threads_(threads_for_product(matrix, resources.threads)),
        temporaries_(loops_, setup.code.type) {
    const std::vector<Share> shares = share_out(matrix, setup.variant);
    strips_.resize(shares.size());
    parallel_tasks(threads_, shares.size(), [&](std::size_t i) {
      const auto& [cut, piece, continues] = shares[i];
      Rows rows = cut.view();
      if (piece) rows.offsets = *piece;
      strips_[i] = {lay_out(*cut.portion, rows, setup.variant, setup), cut.first_row(),
                    rows.window(), continues};
    });
  }

  void load(BlockValues values) override {
    parallel_tasks(threads_, strips_.size(),
                   [&](std::size_t i) { strips_[i].laid.values.load(values, 1); });
  }

  // The first thread adds to y itself.
  void prepare_transposed() override {
    for (int thread = static_cast<int>(temporaries_.size()) + 1; thread < threads_; ++thread) {
      std::size_t least = width_;
      std::size_t end = 0;
      for (const Strip& strip : strips_of(thread)) {
        if (strip.window.count == 0) continue;
        least = std::min(least, strip.window.offset);
        end = std::max(end, strip.window.end());
      }
      temporaries_.add(end == 0 ? Extent{} : Extent{least, end - least});
    }
  }

  void multiply(const Bytes& x, Bytes& y) override {
    parallel_tasks(threads_, strips_.size(), [&](std::size_t i) {
      Strip& strip = strips_[i];
      loops_.multiply(
          strip.laid, x.data(),
          strip.continues ? strip.carry.bytes.data() : y.data() + strip.first_row * bytes_);
    });
    for (const Strip& strip : strips_) {
      if (strip.continues) loops_.add(strip.carry.bytes.data(), &strip.first_row, y.data(), {0, 1});
    }
  }

  void multiply_transposed(const Bytes& x, Bytes& y) override {
    parallel_shares(threads_, width_, [&](std::size_t, std::size_t begin, std::size_t end) {
      loops_.clear(y.data(), {begin, end - begin});
    });
    parallel_tasks(threads_, to_size(threads_), [&](std::size_t thread) {
      void* sums = thread == 0 ? y.data() : temporaries_.fresh(thread - 1);
      const auto first =
          static_cast<LocalIndex>(thread == 0 ? 0 : temporaries_.window(thread - 1).offset);
      for (const Strip& strip : strips_of(static_cast<int>(thread))) {
        loops_.add_transposed(strip.laid, x.data() + strip.first_row * bytes_, sums, first);
      }
    });
    temporaries_.add_all_to(y.data(), width_, threads_);
  }

 private:
  struct Strip {
    Laid laid;
    LocalIndex first_row;
    Extent window;
    bool continues;  // It is a later piece of one row, whose sum goes to `carry`.
    Scalar carry{};
  };

  struct Share {
    Cut cut;
    std::optional<std::array<LocalIndex, 2>> piece{};  // Of its one row.
    bool continues = false;
  };

  // Only csr5 cuts a row, which it does if that is more than a strip's share.
  std::vector<Share> share_out(const Submatrix& matrix, ProductVariant variant) const {
    const std::size_t granule = variant == ProductVariant::bitmask     ? Bitmasks::granule
                                : variant == ProductVariant::diagonals ? Diagonals::granule
                                                                       : 1;
    const std::size_t parts = strips_for(matrix, threads_);
    const std::size_t share = matrix.entries() / parts + 1;
    std::vector<Share> shares;
    for (const Cut cut : cut_rows(matrix, parts, granule)) {
      const Cut last{cut.portion, {cut.rows.end() - 1, 1}};
      const Rows row = last.view();
      if (variant != ProductVariant::csr5 || row.entries() <= share) {
        shares.push_back({cut});
        continue;
      }
      if (cut.rows.count > 1)
        shares.push_back({{cut.portion, {cut.rows.offset, cut.rows.count - 1}}});
      const auto pieces = static_cast<int>(divide_up<std::size_t>(row.entries(), share));
      const auto start = [&](int piece) {
        return row.first() + share_start(row.entries(), piece, pieces);
      };
      for (int piece = 0; piece < pieces; ++piece) {
        shares.push_back({last, std::array{start(piece), start(piece + 1)}, piece > 0});
      }
    }
    return shares;
  }

  std::span<const Strip> strips_of(int thread) const {
    return {strips_.data() + share_start(strips_.size(), thread, threads_),
            strips_.data() + share_start(strips_.size(), thread + 1, threads_)};
  }

  const CpuSemiring& loops_;
  std::size_t bytes_;
  LocalIndex width_;
  int threads_;
  std::vector<Strip> strips_;
  Temporaries temporaries_;
};

}  // namespace

std::unique_ptr<LocalProduct> make_strip_product(const Submatrix& matrix, const ProductSetup& setup,
                                                 Resources resources) {
  return std::make_unique<StripProduct>(matrix, setup, resources);
}

}  // namespace skerry::detail::cpu
