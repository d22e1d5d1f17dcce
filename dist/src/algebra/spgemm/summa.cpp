// The block of the result is a list of strips of rows. Each stage's product is merged into one
// strip after another, so that little more than the result is ever held.

#include "algebra/spgemm/summa.hpp"

#include "communication/leader_first.hpp"
#include "skerry/detail/device.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/detail/stage_sizes.hpp"

namespace skerry::detail {
namespace {

// Each stage costs a merge of the whole result, so it may take any memory that is not worth saving.
double allowance_for(const Factors& factors, double expected) {
  const Communicator& world = factors.a->grid().world();
  const std::size_t small =
      world.min(std::min(entries_in_a_small_stage, panel_limit_for(*factors.a, *factors.b)));
  return std::max(world.broadcast(world.sum(expected), 0) / world.size() / stages_in_a_result,
                  static_cast<double>(small));
}

}  // namespace

MatrixData shell_of_product(const Factors& factors) {
  const MatrixData& a = *factors.a;
  return {a.type, a.rows, factors.b->columns, {.shard_bytes = a.options.shard_bytes}};
}

std::size_t free_entries_on(const Grid& grid, Type type) {
  return grid.context().free_memory() / (bytes_of(type) + sizeof(LocalIndex)) / 10 * 9;
}

Summa::Summa(Factors factors, const SpgemmSetup& setup, double expected, Stages::Scope scope)
    : factors_(std::move(factors)),
      setup_(setup),
      expected_(expected),
      stages_(*factors_.a, *factors_.b, true, allowance_for(factors_, expected), scope) {
  compile_leader_first(grid_, [&] {
    ranges_ = factors_.mask ? stages_.ranges_for(factors_.mask->block().pattern)
                            : std::vector<Extent>{{0, stages_.rows().size()}};
    is_resident_ = stages_.whole() && ranges_.size() == 1;
    kernels_ = grid_.device().spgemm_kernels(setup_);
    if (is_resident_) return kernels_->load(stages_.whole()->first, stages_.whole()->second);
    merger_ = grid_.device().spgemm_kernels({setup_.code, SpgemmVariant::two_pass, setup_.growth});
  });
}

RowsMade Summa::multiply(Extent rows, std::size_t room, std::size_t limit) {
  std::optional<Panel> mask;
  if (factors_.mask) mask = stages_.structure_of(factors_.mask->block().pattern, rows);
  const double share = static_cast<double>(rows.count) / std::max(stages_.rows().size(), 1U);
  return kernels_->multiply({.rows = rows,
                             .mask = mask ? &*mask : nullptr,
                             .complement = factors_.complement,
                             .expected = to_size(expected_ * share),
                             .room = std::min(room, free_entries()),
                             .panel_limit = limit});
}

std::size_t Summa::run(std::size_t room) {
  strips_.clear();
  if (is_resident_) {
    return grid_.world().together([&] {
      const Trace::Span span(grid_.context().trace(), "multiply", Trace::Activity::compute);
      kernels_->drop();
      return multiply(ranges_.front(), room, stages_.limit()).terms;
    });
  }
  constexpr std::size_t least_strip = 1 << 18;
  strip_limit_ = std::min(std::max(to_size(expected_) / 32, least_strip), stages_.limit() / 2);
  terms_ = 0;
  grid_.world().together([&] {
    for (const Extent rows : ranges_)
      strips_.push_back(Panel::empty(rows, factors_.b->block().pattern.columns.cyclic_size()));
  });
  stages_.for_each([&](const Panel& a, const Panel& b) {
    const Loan loan(*kernels_, a, b);
    add_stage(room);
  });
  return terms_;
}

void Summa::add_stage(std::size_t room) {
  std::vector<Panel> merged;
  std::size_t held = 0;
  for (Panel& strip : strips_) {
    stages_.nudge();
    const RowsMade made = multiply(strip.row_range(), room - held, strip_limit_);
    terms_ += made.terms;
    const std::size_t first = merged.size();
    if (made.entries == 0) {
      merged.push_back(std::move(strip));
    } else if (strip.rows().entries() == 0) {
      std::ranges::move(kernels_->take(), std::back_inserter(merged));
    } else {
      for (Panel& partial : kernels_->take()) merge(strip, std::exchange(partial, {}), merged);
    }
    strip = {};
    for (Panel& panel : std::span(merged).subspan(first)) {
      // Strips are many, and their last huge pages would add up.
      panel.own_columns.release_rest();
      panel.own_values.release_rest();
      held += panel.rows().entries();
    }
    require_room(held, room);
  }
  strips_ = std::move(merged);
}

// The sum of two panels is a product too: [I I] times one above the other.
void Summa::merge(const Panel& old, const Panel& partial, std::vector<Panel>& into) {
  const LocalIndex height = partial.rows().height();
  const Rows upper = old.rows().part({partial.first_row - old.first_row, height});
  Panel both = Panel::empty({0, 2 * std::size_t{height}}, old.width);
  Panel identities = Panel::empty({0, height}, 2 * height);
  both.make_room(upper.entries() + partial.rows().entries(), bytes_);
  identities.make_room(2 * std::size_t{height}, 0);
  for (LocalIndex row = 0; row < height; ++row) {
    both.offsets[row + 1] = upper.offsets[row + 1] - upper.first();
    both.offsets[height + row + 1] = upper.entries() + partial.offsets[row + 1];
    identities.offsets[row + 1] = 2 * row + 2;
    identities.own_columns[2 * std::size_t{row}] = row;
    identities.own_columns[2 * std::size_t{row} + 1] = height + row;
  }
  std::ranges::copy(partial.own_columns, std::copy_n(old.columns + upper.first(), upper.entries(),
                                                     both.own_columns.data()));
  std::ranges::copy(partial.own_values,
                    std::copy_n(old.values + upper.first() * bytes_, upper.entries() * bytes_,
                                both.own_values.data()));
  const Loan loan(*merger_, identities, both);
  merger_->multiply({.rows = {0, height}, .room = free_entries(), .panel_limit = strip_limit_});
  for (Panel& sum : merger_->take()) {
    sum.first_row += partial.first_row;
    into.push_back(std::move(sum));
  }
}

MatrixData Summa::take() {
  const MatrixData& a = *factors_.a;
  const MatrixData& b = *factors_.b;
  MatrixData result = shell_of_product(factors_);
  result.set_block(grid_.world().together([&] {
    return block_of(is_resident_ ? kernels_->take() : std::move(strips_), a.block().pattern.rows,
                    b.block().pattern.columns, stages_.rows().list().data(), grid_.threads());
  }));
  return result;
}

void Summa::refill(MatrixData& result) {
  const Pattern& pattern = result.block().pattern;
  const std::span<Buffer<std::byte>> values = result.local->values_to_change();
  ++result.version;
  parallel_tasks(grid_.threads(), pattern.shards.size(), [&](std::size_t i) {
    setup_.code.cpu->clear(values[i].data(), {0, pattern.shards[i].columns.size()});
  });
  stages_.for_each([&](const Panel& a, const Panel& b) {
    std::optional<Loan> loan;
    if (!is_resident_) loan.emplace(*kernels_, a, b);
    for (std::size_t i = 0; i < pattern.shards.size(); ++i) {
      stages_.nudge();
      const LocalIndex first = stages_.rows().slot(pattern.shards[i].first_row);
      const LocalIndex last = stages_.rows().slot(pattern.shards[i].end_row - 1);
      kernels_->add_to(stages_.structure_of(pattern, {first, last + 1 - first}), values[i].data(),
                       !factors_.mask);
    }
  });
}

}  // namespace skerry::detail
