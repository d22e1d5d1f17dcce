// The 3D product (Azad et al., 2016), with a layer for each column of the grid. A layer has the
// columns of A in its ranks' own inner pieces, and is given those rows of B whole. It multiplies
// the two as a 1D grid would, and the layers' partial results are then added up along the grid's
// rows. So A never travels, but parts of the result do.

#include "algebra/spgemm/layers.hpp"

#include "algebra/spgemm/stretches.hpp"
#include "communication/leader_first.hpp"
#include "skerry/detail/device.hpp"

namespace skerry::detail {
namespace {

class Layers final : public GridProduct {
 public:
  Layers(Factors factors, const SpgemmSetup& setup, double expected)
      : factors_(std::move(factors)), setup_(setup) {
    compile_leader_first(grid_, [&] { adder_ = grid_.device().spgemm_kernels(setup_); });
    layer_.emplace(Factors{factors_.a, whole_rows_of(*factors_.b), nullptr, false}, setup_,
                   expected, Stages::Scope::layer);
  }

  std::size_t run(std::size_t room) override {
    result_.reset();
    const std::size_t terms = layer_.value().run(no_limit);
    Trace& trace = grid_.context().trace();
    const Stretches partial = [&] {
      const MatrixData own = layer_.value().take();
      const Trace::Span span(trace, "fold", Trace::Activity::communication);
      return Stretches(own, [&](LocalIndex /*row*/, LocalIndex column) {
        const LocalIndex piece = wide_.piece_of(column);
        return Stretches::Address{piece % layers_,
                                  wide_.place_of(column) * height_ + piece / layers_};
      });
    }();
    const Trace::Span span(trace, "add layers", Trace::Activity::compute);
    result_ = matrix_of(partial, *factors_.a, narrow_, [&] { return added_up(partial, room); });
    return terms;
  }

  MatrixData take() override { return std::exchange(result_, std::nullopt).value(); }

  // The structure is the same, but not where its shards end.
  void refill(MatrixData& result) override {
    run(no_limit);
    const MatrixData fresh = take();
    result.local->values_to_change();
    ++result.version;
    result.block().pattern.stored.for_each(grid_.threads(), [&](LocalIndex, LocalIndex slot) {
      const BlockRow row = row_at(fresh, slot);
      std::copy_n(row.values, row.columns.size() * bytes_,
                  const_cast<std::byte*>(row_at(result, slot).values));
    });
  }

 private:
  std::shared_ptr<const MatrixData> whole_rows_of(const MatrixData& b) const {
    const Axis& rows = b.block().pattern.rows;
    const auto own = static_cast<LocalIndex>(grid_.along_row().rank());
    const Stretches parts(b, [&](LocalIndex row, LocalIndex column) {
      return Stretches::Address{rows.piece_of(row), narrow_.cyclic_index(column) * layers_ + own};
    });
    return std::make_shared<MatrixData>(
        matrix_of(parts, b, wide_, [&] { return parts.merged(wide_.cyclic_size(), limit_); }));
  }

  // With the rows of `like`, and the panels that are made of some stretches.
  MatrixData matrix_of(const Stretches& parts, const MatrixData& like, const Axis& columns,
                       FunctionRef<std::vector<Panel>()> panels) const {
    MatrixData matrix{
        like.type, like.rows, factors_.b->columns, {.shard_bytes = like.options.shard_bytes}};
    matrix.set_block(grid_.world().together([&] {
      return block_of(panels(), like.block().pattern.rows, columns, parts.rows().data(),
                      grid_.threads());
    }));
    return matrix;
  }

  // That is a product too, of ones and the stretches one above the other.
  std::vector<Panel> added_up(const Stretches& parts, std::size_t room) const {
    const Pattern* mask = factors_.mask ? &factors_.mask->block().pattern : nullptr;
    Buffer<LocalIndex> weights(parts.lengths());
    for (std::size_t i = 0; mask != nullptr && i < weights.size(); ++i)
      weights[i] += static_cast<LocalIndex>(row_or_none(*mask, parts.rows()[i]).size());
    std::vector<Panel> sums;
    for (const Extent range : ranges_within(weights, limit_)) {
      if (range.count == 0) continue;
      const auto [ones, stack] = parts.stacked(range, narrow_.cyclic_size());
      std::optional<Panel> allowed;
      if (mask != nullptr)
        allowed = structure_in(*mask, parts.rows().subspan(range.offset, range.count), 0,
                               grid_.threads());
      const Loan loan(*adder_, ones, stack);
      const RowsMade made = adder_->multiply({.rows = {0, range.count},
                                              .mask = allowed ? &*allowed : nullptr,
                                              .complement = factors_.complement,
                                              .expected = stack.rows().entries() / 2,
                                              .room = room,
                                              .panel_limit = limit_});
      room -= made.entries;
      for (Panel& panel : adder_->take()) {
        panel.first_row += static_cast<LocalIndex>(range.offset);
        sums.push_back(std::move(panel));
      }
    }
    return sums;
  }

  Factors factors_;
  const Grid& grid_ = factors_.a->grid();
  SpgemmSetup setup_;
  std::size_t bytes_ = bytes_of(setup_.code.type);
  std::size_t limit_ = panel_limit_for(*factors_.a, *factors_.b);
  LocalIndex height_ = static_cast<LocalIndex>(grid_.shape().rows);
  LocalIndex layers_ = static_cast<LocalIndex>(grid_.shape().columns);
  // B's columns in a block, and in the whole grid row: piece a of layer j is then piece a · C + j.
  Axis narrow_ = factors_.b->block().pattern.columns;
  Axis wide_ = Axis::of(grid_.world().size(), narrow_.places);
  std::unique_ptr<SpgemmKernels> adder_;
  std::optional<Summa> layer_;
  std::optional<MatrixData> result_;
};

}  // namespace

std::unique_ptr<GridProduct> product_in_layers(Factors factors, const SpgemmSetup& setup,
                                               double expected) {
  return std::make_unique<Layers>(std::move(factors), setup, expected);
}

}  // namespace skerry::detail
