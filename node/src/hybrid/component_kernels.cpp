// The iterations of a union-find are its passes over the edges. Between them, only the forest
// lives.

#include "hybrid/dispatcher.hpp"
#include "hybrid/kernels.hpp"
#include "skerry/detail/analytics_kernels.hpp"

namespace skerry::detail::hybrid {
namespace {

class HybridComponentKernels final : public ComponentKernels {
 public:
  HybridComponentKernels(Processors& processors, const ComponentSetup& setup)
      : processors_(processors), setup_(setup) {}

  void link_sample() override {
    dispatcher_.begin(seconds_for(sample_references + rest_references, 4));
    pick(seconds_for(sample_references, 1), false);
    active().link_sample();
  }

  void link_rest(bool all) override {
    const double edges = all ? static_cast<double>(setup_.incoming.edges()) : 0;
    pick(seconds_for(rest_references + edges / (vertices_ + 1), 3), true);
    active().link_rest(all);
  }

  LocalIndex skipped() override { return active().skipped(); }
  void name_sets() override { active().name_sets(); }
  void finish() override {
    active().finish();
    dispatcher_.end();
  }

 private:
  // For each vertex.
  static constexpr double sample_references = 6;
  static constexpr double rest_references = 6;

  ComponentKernels& active() const { return *kernels_[dispatcher_.side()]; }

  Seconds seconds_for(double references_per_vertex, double steps) const {
    return processors_.seconds_for({references_per_vertex * vertices_, 0, steps}, 4 * vertices_);
  }

  void pick(const Seconds& seconds, bool forest_lives) {
    dispatcher_.pick(seconds, processors_.seconds_to_hand_over(4 * vertices_), [&](Side to) {
      if (forest_lives) give(to, setup_.forest);
    });
    give_blank(dispatcher_.side(), setup_.forest, setup_.roots, setup_.names, setup_.components);
  }

  Processors& processors_;
  ComponentSetup setup_;
  double vertices_ = setup_.vertices.all;
  Both<std::unique_ptr<ComponentKernels>> kernels_{processors_.cpu().component_kernels(setup_),
                                                   processors_.device().component_kernels(setup_)};
  Dispatcher dispatcher_{processors_, setup_.vertices.is_alone};
};

}  // namespace

std::unique_ptr<ComponentKernels> make_component_kernels(Processors& processors,
                                                         const ComponentSetup& setup) {
  return std::make_unique<HybridComponentKernels>(processors, setup);
}

}  // namespace skerry::detail::hybrid
