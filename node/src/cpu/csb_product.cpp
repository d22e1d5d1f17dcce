// A·x gives each thread a row of blocks, and Aᵀ·x a column of them, so neither needs atomics or
// temporary vectors. Blocks are narrower where the matrix is dense, to keep those tasks even.
//
// The variant `panels` has blocks as tall as can be, and goes through each row by row. Then only x
// is read at random, which halves the traffic between the caches where blocks are thinly filled.

#include "cpu/cpu_device.hpp"
#include "cpu/product_avx2.hpp"
#include "cpu/strips.hpp"
#include "skerry/detail/parallel.hpp"

namespace skerry::detail::cpu {
namespace {

// A block's stretches of x and y share a thread's cache. Vast matrices need fewer, larger blocks.
std::size_t side_for(const Submatrix& matrix, const ProductSetup& setup) {
  const auto cached =
      static_cast<std::size_t>(setup.tuning.figures.cache) / 4 / bytes_of(setup.code.type);
  const std::size_t vast = std::max(matrix.height, matrix.width) / 1024;
  return std::clamp<std::size_t>(std::max(cached, vast), 256, Csb::longest_side);
}

std::vector<LocalIndex> cut_columns(const Submatrix& matrix, std::size_t parts, std::size_t side) {
  constexpr std::size_t cell = 64;
  constexpr std::size_t sampling = 7;
  std::vector<std::size_t> weights(divide_up<std::size_t>(matrix.width, cell));
  for (const Portion& portion : matrix.portions) {
    for (std::size_t i = 0; i < portion.rows().entries(); i += sampling)
      weights[portion.columns[i] / cell] += sampling;
  }
  std::vector<LocalIndex> cuts{0};
  std::size_t weight = 0;
  for (std::size_t i = 0; i < weights.size(); weight += weights[i++]) {
    if (weight <= matrix.entries() / parts && (i + 1) * cell - cuts.back() <= side) continue;
    cuts.push_back(static_cast<LocalIndex>(i * cell));
    weight = 0;
  }
  cuts.push_back(matrix.width);
  return cuts;
}

class CsbProduct final : public LocalProduct {
 public:
  CsbProduct(const Submatrix& matrix, const ProductSetup& setup, Resources resources)
      : loops_(fastest_loops(setup.code, resources.avx2, matrix.height)),
        bytes_(bytes_of(setup.code.type)),
        threads_(threads_for_product(matrix, resources.threads)) {
    const std::size_t parts = threads_ == 1 ? 1 : 8 * to_size(threads_);
    const bool in_z_order = setup.variant == ProductVariant::csb;
    const std::size_t side = side_for(matrix, setup);
    cuts_ = cut_columns(matrix, parts, side);
    const std::vector<Cut> cuts = cut_rows(matrix, parts, 1, in_z_order ? side : Csb::longest_side);
    rows_.resize(cuts.size());
    parallel_tasks(threads_, cuts.size(), [&](std::size_t i) {
      EntryOrder order;
      Csb csb = Csb::of(cuts[i].view(), cuts_, in_z_order, order);
      rows_[i] = {{std::move(csb), LaidValues(setup.code.type, *cuts[i].portion, cuts[i].view(),
                                              std::move(order), 1)},
                  cuts[i].first_row()};
    });
  }

  void load(BlockValues values) override {
    parallel_tasks(threads_, rows_.size(),
                   [&](std::size_t i) { rows_[i].laid.values.load(values, 1); });
  }

  void prepare_transposed() override {
    columns_.assign(cuts_.size() - 1, {});
    for (const BlockRow& row : rows_) {
      const Buffer<Csb::Block>& blocks = std::get<Csb>(row.laid.layout).blocks;
      for (std::size_t block = 0; block + 1 < blocks.size(); ++block) {
        const auto column =
            std::ranges::lower_bound(cuts_, blocks[block].first_column) - cuts_.begin();
        columns_[to_size(column)].emplace_back(&row, block);
      }
    }
  }

  void multiply(const Bytes& x, Bytes& y) override {
    parallel_tasks(threads_, rows_.size(), [&](std::size_t i) {
      loops_.multiply(rows_[i].laid, x.data(), y.data() + rows_[i].first_row * bytes_);
    });
  }

  void multiply_transposed(const Bytes& x, Bytes& y) override {
    parallel_tasks(threads_, columns_.size(), [&](std::size_t i) {
      loops_.clear(y.data(), {cuts_[i], cuts_[i + 1] - cuts_[i]});
      for (const auto& [row, block] : columns_[i]) {
        loops_.add_transposed_block(row->laid, block, x.data() + row->first_row * bytes_, y.data());
      }
    });
  }

 private:
  struct BlockRow {
    Laid laid;
    LocalIndex first_row;
  };

  const CpuSemiring& loops_;
  std::size_t bytes_;
  int threads_;
  std::vector<LocalIndex> cuts_;
  std::vector<BlockRow> rows_;
  std::vector<std::vector<std::pair<const BlockRow*, std::size_t>>> columns_;
};

}  // namespace

std::unique_ptr<LocalProduct> make_csb_product(const Submatrix& matrix, const ProductSetup& setup,
                                               Resources resources) {
  return std::make_unique<CsbProduct>(matrix, setup, resources);
}

}  // namespace skerry::detail::cpu
