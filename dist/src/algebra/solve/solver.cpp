// A triangular solve on any grid. Each row goes to the rank that owns its unknown. A rank solves a
// batch of rows on its device, passes on the unknowns that others need, and receives those that its
// next batch needs; no rank waits for any but its neighbours.

#include "algebra/solve/solver.hpp"

#include <fmt/format.h>

#include <deque>
#include <numeric>

#include "algebra/solve/rounds.hpp"
#include "communication/leader_first.hpp"
#include "communication/transfers.hpp"
#include "skerry/detail/cpu/relaxed.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/detail/require.hpp"
#include "skerry/detail/solve_kernels.hpp"

namespace skerry::detail {
namespace {

// As many rows as fit one allocation of the device.
struct Segment {
  TriangularRows system;
  std::unique_ptr<SolveKernels> kernels{};
};

struct Batch {
  std::size_t round;
  Segment* segment;
  std::size_t number;
};

template <class T>
bool has_reciprocal(T pivot) {
  return std::isnormal(std::abs(pivot)) && std::isnormal(1 / std::abs(pivot));
}

// Work-groups that cannot tell each other of their unknowns need a launch for each level.
SolveVariant variant_on(const Grid& grid, std::optional<SolveVariant> asked) {
  if (!asked) asked = planned_variant<SolveVariant>(grid.plan());
  if (!grid.world().any(!grid.device_info().device_scope))
    return asked.value_or(SolveVariant::sync_free);
  if (asked == SolveVariant::sync_free)
    grid.context().warn(
        "sync-free needs fences of device scope, which the device lacks, so level runs");
  return SolveVariant::level;
}

class GridSolver final : public SolveEngine {
 public:
  GridSolver(std::shared_ptr<const MatrixData> matrix, const SemiringCode& code,
             const SolveOptions& options, OwnRows rows, const std::byte* values)
      : given_(std::move(matrix)),
        code_(code),
        options_(options),
        own_(std::make_unique<OwnRows>(std::move(rows))),
        rounds_(SolveRounds::of(*own_, *given_->rows, own_->triangle)) {
    levels_ = rounds_.levels;
    entries_ = static_cast<Index>(world_.sum(own_->columns.size()));
    world_.together([&] { cut_into_segments(); });
    own_->columns = {};
    own_->sources = {};
    compile_leader_first(grid_, [&] {
      for (Segment& segment : segments_) {
        segment.kernels =
            grid_.device().solve_kernels(segment.system, {code, variant_, grid_.plan().tuning});
      }
      exports_.emplace(grid_.device(), rounds_.exports.size());
      std::ranges::copy(rounds_.exports, exports_->write({0, exports_->size()}).begin());
    });
    load(values);
  }

  SolveVariant variant() const override { return variant_; }
  // A single rank has no use for them, and counts them when it is asked.
  Index levels() const override {
    if (levels_) return *levels_;
    Buffer<LocalIndex> by_place(piece_);
    LocalIndex highest = 0;
    for (const Segment& segment : segments_) {
      const TriangularRows& system = segment.system;
      highest =
          std::max(highest, assign_levels(system, {0, system.places.size()}, 0, by_place.data()));
    }
    return levels_.emplace(highest);
  }
  Index entries() const override { return entries_; }

  void load(const std::byte* values) override {
    with_type(code_.type, [&]<class T>(T) {
      if constexpr (!std::is_integral_v<T>) {
        if (!options_.unit_diagonal) require_pivots(as<T>(values));
        world_.together([&] {
          for (Segment& segment : segments_) load(segment, as<T>(values));
        });
      }
    });
    version_ = given_->version;
  }

  void solve(std::span<const VectorData* const> b, std::span<VectorData* const> x) override {
    require_operands(b, x);
    if (version_ != given_->version) load();
    const bool is_alone = own_->is_alone;
    if (!is_alone && work_.size() < b.size()) world_.together([&] { make_room(b.size()); });
    operands_.clear();
    for (std::size_t k = 0; k < b.size(); ++k)
      operands_.push_back(
          {&b[k]->input().values, is_alone ? &x[k]->output().values : &work_[k].unknowns});

    const Trace::Span span(grid_.context().trace(), "solve", Trace::Activity::compute);
    auto batch = batches_.begin();
    for (std::size_t round = 1; round < rounds_.rounds.size(); ++round) {
      for (; batch != batches_.end() && batch->round == round; ++batch)
        batch->segment->kernels->solve(batch->number, operands_);
      if (!is_alone) exchange(rounds_.rounds[round - 1], rounds_.rounds[round]);
    }
    for (std::size_t k = 0; k < x.size(); ++k) {
      if (!is_alone) vectors_->blend(code_, {}, work_[k].unknowns, nullptr, x[k]->output().values);
      x[k]->written();
    }
  }

 private:
  // For one right-hand side.
  struct Work {
    Bytes unknowns;  // The rank's own, and then the ghosts.
    Bytes exported;
  };

  void require_operands(std::span<const VectorData* const> b,
                        std::span<VectorData* const> x) const {
    if (b.size() != x.size()) {
      throw Error(Fault::bad_input,
                  fmt::format("{} right-hand sides do not fit {} solutions", b.size(), x.size()));
    }
    const auto what = [&] {
      return fmt::format("the rows of a {0} x {0} matrix", given_->rows->size());
    };
    for (std::size_t k = 0; k < b.size(); ++k) {
      require_layout("b", *b[k], *given_->rows, what);
      require_layout("x", *x[k], *given_->rows, what);
    }
  }

  void cut_into_segments() {
    const Rows rows = own_->rows();
    std::vector<Extent> ranges{{0, piece_}};
    if (rows.entries() + std::size_t{piece_} >= given_->panel_limit()) {
      std::vector<LocalIndex> weights;  // A row has a pivot too.
      for (const LocalIndex place : rounds_.places) weights.push_back(rows.length(place) + 1);
      ranges = ranges_within(weights, given_->panel_limit());
    }
    const bool is_as_it_lies =
        own_->is_alone && ranges.size() == 1 && std::ranges::is_sorted(rounds_.places);
    std::size_t round = 0;
    for (const Extent range : ranges) {
      Segment& segment =
          segments_.emplace_back(Segment{is_as_it_lies ? take_all() : copy_of(range)});
      for (std::size_t row = range.offset; row < range.end();) {
        while (rounds_.rounds[round].rows <= row) ++round;
        row = std::min(rounds_.rounds[round].rows, range.end());
        batches_.push_back({round, &segment, segment.system.batches.size() - 1});
        segment.system.batches.push_back(static_cast<LocalIndex>(row - range.offset));
      }
    }
  }

  TriangularRows take_all() {
    return {piece_, std::move(rounds_.places), std::move(own_->offsets), std::move(own_->columns),
            std::move(own_->sources)};
  }

  TriangularRows copy_of(Extent range) const {
    const Rows rows = own_->rows();
    TriangularRows system{
        rows.width,
        Buffer<LocalIndex>(std::span(rounds_.places).subspan(range.offset, range.count)),
        Buffer<LocalIndex>(range.count + 1)};
    parallel_for(grid_.threads(), range.count,
                 [&](std::size_t i) { system.offsets[i + 1] = rows.length(system.places[i]); });
    parallel_partial_sum(grid_.threads(), system.offsets);
    system.columns = Buffer<LocalIndex>(system.offsets[range.count]);
    system.sources = Buffer<LocalIndex>(system.columns.size());
    parallel_for(grid_.threads(), range.count, [&](std::size_t i) {
      std::size_t from = rows.offsets[system.places[i]];
      for (std::size_t to = system.offsets[i]; to < system.offsets[i + 1]; ++to, ++from) {
        const LocalIndex column = rows.columns[from];
        system.columns[to] =
            column < piece_ ? column : piece_ + rounds_.arrival_of[column - piece_];
        system.sources[to] = own_->sources[from];
      }
    });
    return system;
  }

  void load() {
    Buffer<std::byte> room;
    load(own_->values_of(*given_, room));
  }

  // Names the same row on any grid.
  template <class T>
  void require_pivots(const T* values) const {
    const Index none = 2 * given_->rows->size();
    Index first = none;
    parallel_for(grid_.threads(), piece_, [&](std::size_t place) {
      const LocalIndex source = own_->pivots[place];
      if (source != padding && values[source] != T{}) return;
      lower(first, 2 * given_->rows->index_at(static_cast<LocalIndex>(place)) +
                       (source == padding ? 1 : 0));
    });
    first = world_.min(first);
    if (first != none) refuse_pivot(first / 2, options_.ids, first % 2 == 1);
  }

  template <class T>
  void load(Segment& segment, const T* values) const {
    TriangularRows& system = segment.system;
    segment.kernels->unload();
    if (system.pivots.empty()) {
      system.values = Buffer<std::byte>(system.sources.size() * sizeof(T));
      system.pivots = Buffer<std::byte>(system.places.size() * sizeof(T));
    }
    parallel_for(grid_.threads(), system.sources.size(), [&](std::size_t at) {
      as<T>(system.values.data())[at] = values[system.sources[at]];
    });
    const std::span pivots(as<T>(system.pivots.data()), system.places.size());
    system.divides = false;
    system.has_unit_diagonal = options_.unit_diagonal;
    parallel_for(grid_.threads(), pivots.size(), [&](std::size_t i) {
      pivots[i] = options_.unit_diagonal ? T(1) : values[own_->pivots[system.places[i]]];
      if (!has_reciprocal(pivots[i])) poke(system.divides, true);
    });
    if (!system.divides)
      parallel_for(grid_.threads(), pivots.size(),
                   [&](std::size_t i) { pivots[i] = T(1) / pivots[i]; });
    segment.kernels->load();
  }

  void make_room(std::size_t count) {
    while (work_.size() < count) {
      work_.push_back({{grid_.device(), (piece_ + own_->ghosts.size()) * bytes_},
                       {grid_.device(), rounds_.exports.size() * bytes_}});
    }
  }

  void exchange(const SolveRounds::Round& before, const SolveRounds::Round& round) {
    const Extent exported{before.exports, round.exports - before.exports};
    const auto bytes_in = [&](std::size_t first, std::size_t count) {
      return Extent{first * bytes_, count * bytes_};
    };
    for (std::size_t k = 0; k < operands_.size(); ++k) {
      Work& work = work_[k];
      vectors_->gather(code_, work.unknowns, exports_.value(), exported, work.exported);
      const auto& in = incoming_.emplace_back(
          work.unknowns.write(bytes_in(piece_ + before.ghosts, round.ghosts - before.ghosts)));
      const auto& out =
          outgoing_.emplace_back(work.exported.read(bytes_in(exported.offset, exported.count)));
      for (std::size_t i = before.receives; i < round.receives; ++i) {
        const auto [rank, items] = rounds_.receives[i];
        transfers_.receive(
            rank, in.subspan((items.offset - before.ghosts) * bytes_, items.count * bytes_));
      }
      for (std::size_t i = before.sends; i < round.sends; ++i) {
        const auto [rank, items] = rounds_.sends[i];
        transfers_.send(
            rank, out.subspan((items.offset - before.exports) * bytes_, items.count * bytes_));
      }
    }
    const Trace::Span span(grid_.context().trace(), "exchange", Trace::Activity::communication);
    transfers_.wait();
    incoming_.clear();
    outgoing_.clear();
  }

  std::shared_ptr<const MatrixData> given_;
  const Grid& grid_ = given_->grid();
  const Communicator& world_ = grid_.world();
  const SemiringCode& code_;
  SolveOptions options_;
  SolveVariant variant_ = variant_on(grid_, options_.variant);
  std::size_t bytes_ = bytes_of(code_.type);
  LocalIndex piece_ = static_cast<LocalIndex>(given_->rows->piece_size());
  VectorKernels* vectors_ = world_.size() > 1 ? &kernels_for(grid_, code_) : nullptr;
  std::unique_ptr<OwnRows> own_;
  SolveRounds rounds_;
  mutable std::optional<Index> levels_;
  Index entries_ = 0;
  std::deque<Segment> segments_;
  std::vector<Batch> batches_;
  std::optional<Array<LocalIndex>> exports_;
  std::optional<std::uint64_t> version_;
  std::vector<Work> work_;
  std::vector<SolveOperands> operands_;
  Transfers transfers_{world_};
  std::vector<HostView<std::byte>> incoming_;
  std::vector<HostView<const std::byte>> outgoing_;
};

}  // namespace

std::unique_ptr<SolveEngine> prepare_solve(std::shared_ptr<const MatrixData> matrix,
                                           const SemiringCode& code, Triangle triangle,
                                           const SolveOptions& options) {
  require(matrix->rows->size() == matrix->columns->size(),
          fmt::format("a triangular solve needs a square matrix, not one of {} x {}",
                      matrix->rows->size(), matrix->columns->size()));
  OwnRows rows(*matrix, triangle);
  Buffer<std::byte> room;
  const std::byte* values = rows.values_of(*matrix, room);
  return prepare_solve(std::move(matrix), code, options, std::move(rows), values);
}

std::unique_ptr<SolveEngine> prepare_solve(std::shared_ptr<const MatrixData> matrix,
                                           const SemiringCode& code, const SolveOptions& options,
                                           OwnRows rows, const std::byte* values) {
  return std::make_unique<GridSolver>(std::move(matrix), code, options, std::move(rows), values);
}

void refuse_pivot(Index row, const std::optional<IdTable>& ids, bool is_missing) {
  const std::string name = ids ? ids->label_of(row) : fmt::format("{}, counted from 0,", row);
  throw Error(Fault::bad_input,
              fmt::format("the pivot in row {} is {}", name, is_missing ? "missing" : "zero"));
}

}  // namespace skerry::detail
