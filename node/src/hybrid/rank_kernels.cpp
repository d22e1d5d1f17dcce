// PageRank, on one processor or with the sums of its rows split between the two.

#include "hybrid/kernels.hpp"
#include "hybrid/side_by_side.hpp"
#include "skerry/detail/analytics_kernels.hpp"
#include "skerry/detail/code_of.hpp"

namespace skerry::detail::hybrid {
namespace {

class LoneRankKernels final : public RankKernels {
 public:
  LoneRankKernels(Processors& processors, Side side, const RankSetup& setup)
      : processors_(processors), side_(side), setup_(setup) {}

  void start() override {
    give_blank(side_, setup_.shares, setup_.sums, setup_.ranks);
    kernels_->start();
  }
  void add_up() override {
    processors_.count_step(side_, static_cast<double>(setup_.incoming.edges()));
    kernels_->add_up();
  }
  RankTotals update(const RankStep& step) override {
    // A scheduled product may have used them on the other side.
    if (side_ == Side::cpu) give(side_, setup_.shares, setup_.sums);
    return kernels_->update(step);
  }
  void finish(double scale) override { kernels_->finish(scale); }

 private:
  Processors& processors_;
  Side side_;
  RankSetup setup_;
  std::unique_ptr<RankKernels> kernels_ = processors_[side_].rank_kernels(setup_);
};

// The device keeps the ranks. To the CPU's kernels, its rows are those of mirrors, which they only
// add up.
class SplitRankKernels final : public RankKernels {
 public:
  SplitRankKernels(Processors& processors, Device& owner, const RankSetup& setup,
                   const RowSplit& split)
      : setup_(setup),
        both_(processors, owner,
              setup.type == Type::f32 ? code_of<PlusTimes<float>>() : code_of<PlusTimes<double>>(),
              split) {
    const std::size_t weight_bytes = setup.weights ? bytes_of(*setup.weights) : 0;
    for (const Panel& panel : setup.incoming.panels) {
      rows_.device.panels.push_back(split.part_of(panel, Side::device, weight_bytes));
      rows_.cpu.panels.push_back(split.packed(panel, weight_bytes));
    }
    mirrors_.targets = static_cast<LocalIndex>(split.cpu_rows().size());
    kernels_.cpu = processors.cpu().rank_kernels(with(mirrors_, rows_.cpu, both_.cpu_sums()));
    kernels_.device =
        processors.device().rank_kernels(with(setup.vertices, rows_.device, setup.sums));
  }

  void start() override {
    give_blank(Side::device, setup_.shares, setup_.sums, setup_.ranks);
    kernels_.device->start();
  }
  void add_up() override {
    both_.run(
        setup_.shares, [&] { kernels_.device->add_up(); }, [&] { kernels_.cpu->add_up(); });
    both_.join(setup_.sums);
  }
  RankTotals update(const RankStep& step) override { return kernels_.device->update(step); }
  void finish(double scale) override { kernels_.device->finish(scale); }

 private:
  RankSetup with(const LocalVertices& vertices, const Adjacency& rows, Bytes& sums) const {
    return {vertices,
            rows,
            setup_.type,
            setup_.weights,
            false,
            setup_.folds,
            setup_.first_ranks,
            setup_.fractions,
            setup_.jumps,
            setup_.shares,
            sums,
            setup_.ranks};
  }

  RankSetup setup_;
  SideBySide both_;
  LocalVertices mirrors_;
  Both<Adjacency> rows_;
  Both<std::unique_ptr<RankKernels>> kernels_;
};

}  // namespace

std::unique_ptr<RankKernels> make_rank_kernels(Processors& processors, Device& owner,
                                               const RankSetup& setup) {
  const auto make = [&](double share) -> std::unique_ptr<RankKernels> {
    if (share == 0 || share == 1)
      return std::make_unique<LoneRankKernels>(processors, share == 0 ? Side::device : Side::cpu,
                                               setup);
    const RowSplit split(row_lengths(setup.incoming.panels), share);
    return std::make_unique<SplitRankKernels>(processors, owner, setup, split);
  };
  const auto run = [](RankKernels& kernels) {
    kernels.add_up();
    kernels.update({.damping = 0.5, .jump = 0.5, .resting_change = 0, .relaxation = 1});
  };
  return fastest_split(
      processors,
      {static_cast<double>(setup.incoming.edges()), static_cast<double>(setup.shares.size()),
       static_cast<double>(setup.sums.size()),
       setup.in_place ? std::optional(Side::cpu) : std::nullopt},
      make, [](RankKernels& kernels) { kernels.start(); }, run);
}

}  // namespace skerry::detail::hybrid
