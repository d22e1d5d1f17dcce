// Each call of an operator goes to one processor, but for a reduction over all rows, which the two
// may share.

#include "hybrid/kernels.hpp"
#include "hybrid/loans.hpp"
#include "hybrid/relax_kernels.hpp"
#include "hybrid/side_by_side.hpp"
#include "skerry/detail/code_of.hpp"

namespace skerry::detail::hybrid {
namespace {

// The device's rows keep their numbers, and the CPU's are packed.
struct SplitRows {
  SplitRows(Processors& processors, Device& owner, const ReduceCall& call, const RowSplit& split)
      : both(processors, owner,
             bytes_of(call.sums->type) == 4 ? code_of<PlusTimes<float>>()
                                            : code_of<PlusTimes<std::int64_t>>(),
             split),
        cpu_vertices(split.cpu_rows()),
        cpu_sums{Bytes(std::span(both.cpu_sums().data(), both.cpu_sums().size())),
                 call.sums->type} {
    const std::optional<Type> weights = call.incoming->weight_type;
    const std::size_t weight_bytes = weights ? bytes_of(*weights) : 0;
    for (const Panel& panel : call.incoming->panels) {
      rows.device.panels.push_back(split.part_of(panel, Side::device, weight_bytes));
      rows.cpu.panels.push_back(split.packed(panel, weight_bytes));
    }
    rows.device.weight_type = rows.cpu.weight_type = weights;
  }

  SideBySide both;
  Buffer<LocalIndex> cpu_vertices;
  VertexData cpu_sums;
  Both<Adjacency> rows;
};

// Who reduces an adjacency's rows: both, or else one side.
struct RowSharing {
  std::unique_ptr<SplitRows> split;
  Side side = Side::device;
};

// By the key of a call.
struct RowSharings {
  explicit RowSharings(const Adjacency& /*edges*/) {}
  std::map<std::string, std::unique_ptr<RowSharing>> by_key;
};

class HybridOperatorKernels final : public OperatorKernels {
 public:
  HybridOperatorKernels(Processors& processors, Device& owner, const LocalVertices& vertices)
      : processors_(processors), owner_(owner), vertices_(vertices) {
    dispatcher_.begin(seconds_for({8.0 * vertices.all, 0, 4}));
  }

  void prepare(const MapCall& call, MapLoop loop) override { kernels_.device->prepare(call, loop); }
  void prepare(const AdvanceCall& call, AdvanceLoop loop) override {
    kernels_.device->prepare(call, loop);
  }
  void prepare(const ReduceCall& call, ReduceLoop loop) override { sharing_of(call, loop); }
  void prepare(const KeyCall& call, KeyLoop loop) override { kernels_.device->prepare(call, loop); }
  void prepare(const TriangleCall& call, NoLoop loop) override {
    kernels_.device->prepare(call, loop);
  }

  void run(const MapCall& call, MapLoop loop) override {
    Loans loans;
    loans.add(call.step);
    loans.add(call.list, Access::read);
    loans.add(call.values, Access::read);
    loans.add(call.kept, Access::write);
    loans.add(call.stored, Access::write);
    const auto items = static_cast<double>(call.items.count);
    const double arrays = loans.bytes() / (vertices_.all + 1.0);
    const double references = call.rows != nullptr ? 6 : call.list != nullptr ? 1 : 0;
    const Side side = pick({references * items, arrays * items, 0.5}, loans);
    loans.lend(side, [&] { kernels_[side]->run(call, loop); });
  }

  void run(const AdvanceCall& call, AdvanceLoop loop) override {
    const Loans loans = loans_of(call, Access::write);
    const double all = vertices_.all;
    const double active =
        call.frontier != nullptr ? static_cast<double>(call.frontier->count) : all;
    const double degree = static_cast<double>(call.incoming->edges()) / (all + 1);
    const Side side = pick({active * (call.into != nullptr ? 2 + degree : 6), 0, 2}, loans);
    loans.lend(side, [&] { kernels_[side]->run(call, loop); });
    advanced_on_ = side;
  }

  void accept(const AdvanceCall& call, AdvanceLoop loop, const Arrivals& arrivals) override {
    Loans loans = loans_of(call, Access::update);
    loans.add(&arrivals.vertices, Access::read);
    loans.add(&arrivals.values, Access::read);
    loans.lend(advanced_on_, [&] { kernels_[advanced_on_]->accept(call, loop, arrivals); });
  }

  void run(const ReduceCall& call, ReduceLoop loop) override {
    reduce(sharing_of(call, loop), call, loop);
  }

  void run(const KeyCall& call, KeyLoop loop) override {
    Loans loans;
    loans.add(call.key_of);
    if (call.score) loans.add(*call.score);
    loans.add(call.rows, Access::read);
    loans.add(call.list, Access::read);
    loans.add(call.best, Access::update);
    loans.add(call.members, Access::read);
    loans.add(call.member_starts, Access::read);
    loans.add(call.merged, Access::update);
    run_on_rows(call, loop, loans);
  }

  void run(const TriangleCall& call, NoLoop loop) override {
    Loans loans;
    loans.add(call.rows, Access::read);
    loans.add(call.others, Access::read);
    loans.add(call.triangles, Access::update);
    loans.add(call.weights, Access::update);
    run_on_rows(call, loop, loans);
  }

  std::unique_ptr<RelaxKernels> relax_kernels(const RelaxSetup& setup) override {
    return make_relax_kernels(
        processors_, {kernels_.cpu->relax_kernels(setup), kernels_.device->relax_kernels(setup)},
        setup, dispatcher_);
  }

 private:
  Seconds seconds_for(const Work& work) const {
    return processors_.seconds_for(work, 4.0 * vertices_.all);
  }

  Side pick(const Work& work, const Loans& loans) {
    dispatcher_.pick(seconds_for(work), processors_.seconds_to_hand_over(loans.bytes()),
                     [](Side) {});
    return dispatcher_.side();
  }

  template <class Call, class Loop>
  void run_on_rows(const Call& call, Loop loop, const Loans& loans) {
    const double degree = static_cast<double>(call.rows.room()) / (vertices_.all + 1.0);
    const Side side = pick({static_cast<double>(call.count) * (2 + 2 * degree), 0, 2}, loans);
    loans.lend(side, [&] { kernels_[side]->run(call, loop); });
  }

  static Loans loans_of(const AdvanceCall& call, Access lists) {
    Loans loans;
    loans.add(call.term);
    if (call.condition) loans.add(*call.condition);
    loans.add(call.into, Access::update);
    loans.add(call.frontier, Access::read);
    loans.add(call.changed, lists);
    loans.add(call.changed_ghosts, lists);
    return loans;
  }

  RowSharing& sharing_of(const ReduceCall& call, ReduceLoop loop) {
    auto& sharing =
        call.incoming->derive<RowSharings>().by_key[call.key() + (call.on_cpu ? "c" : "")];
    if (sharing) return *sharing;
    const auto make = [&](double share) {
      auto made =
          std::make_unique<RowSharing>(RowSharing{{}, share == 1 ? Side::cpu : Side::device});
      if (share > 0 && share < 1) {
        const RowSplit split(row_lengths(call.incoming->panels), share);
        made->split = std::make_unique<SplitRows>(processors_, owner_, call, split);
      }
      ReduceCall on_device = call;
      if (made->split) on_device.incoming = &made->split->rows.device;
      if (share < 1) kernels_.device->prepare(on_device, loop);
      return made;
    };
    const auto run = [&](RowSharing& rival) { reduce(rival, call, loop); };
    const auto bytes = static_cast<double>(call.sums->values.size());
    const RowSums sums{static_cast<double>(call.incoming->edges()), bytes, bytes,
                       call.on_cpu ? std::optional(Side::cpu) : std::nullopt};
    return *(sharing = fastest_split(processors_, sums, make, run, run));
  }

  void reduce(RowSharing& sharing, const ReduceCall& call, ReduceLoop loop) {
    Loans loans;
    loans.add(call.term);
    dispatcher_.move_to(sharing.side);
    if (!sharing.split) {
      if (call.finish != nullptr) loans.add(*call.finish);
      if (call.early) loans.add(*call.early);
      loans.add(call.sums, call.on_cpu ? Access::update : Access::write);
      processors_.count_step(sharing.side, static_cast<double>(call.incoming->edges()));
      return loans.lend(sharing.side, [&] { kernels_[sharing.side]->run(call, loop); });
    }
    SplitRows& split = *sharing.split;
    Both<ReduceCall> parts{call, call};
    for (const Side side : sides) parts[side].incoming = &split.rows[side];
    parts.cpu.rows = {0, split.cpu_vertices.size()};
    parts.cpu.vertices = split.cpu_vertices.data();
    parts.cpu.sums = &split.cpu_sums;
    give_blank(Side::device, call.sums->values);
    loans.lend(std::nullopt, [&] {
      split.both.run([&] { kernels_.device->run(parts.device, loop); },
                     [&] { kernels_.cpu->run(parts.cpu, loop); });
    });
    split.both.join(call.sums->values);
  }

  Processors& processors_;
  Device& owner_;
  const LocalVertices& vertices_;
  Both<std::unique_ptr<OperatorKernels>> kernels_{processors_.cpu().operator_kernels(vertices_),
                                                  processors_.device().operator_kernels(vertices_)};
  Dispatcher dispatcher_{processors_, false};
  Side advanced_on_ = Side::cpu;
};

}  // namespace

std::unique_ptr<OperatorKernels> make_operator_kernels(Processors& processors, Device& owner,
                                                       const LocalVertices& vertices) {
  return std::make_unique<HybridOperatorKernels>(processors, owner, vertices);
}

}  // namespace skerry::detail::hybrid
