#include <fmt/format.h>

#include "opencl/resident_graph.hpp"
#include "skerry/detail/all_pairs_kernels.hpp"

namespace skerry::detail::opencl {
namespace {

class OpenClBatchKernels final : public BatchKernels {
 public:
  OpenClBatchKernels(OpenClDevice& device, const BatchSetup& setup)
      : device_(device), setup_(setup) {}

  void start(std::span<const LocalIndex> sources) override {
    std::ranges::copy(sources, sources_.write({0, sources.size()}).begin());
    device_.launch(clear_, groups_for(items_), items_, setup_.distances, parents_, setup_.marks);
    device_.launch(place_, groups_for(setup_.batches), sources_, to_uint(setup_.batches), all_,
                   setup_.distances, setup_.marks);
  }

  void settle() override {
    device_.launch(reset_, 1, counts_, waiting_items);
    launch_over(device_, list_, items_, setup_.marks, items_, waiting_, counts_);
    for (cl_uint count = 0; (count = counts_.read({waiting_items, 1}).front()) > 0;) {
      device_.launch(reset_, 1, counts_, due_items);
      for (const ResidentPanel& panel : outgoing_) {
        device_.launch(mark_, groups_for(count), panel.arguments(), waiting_, count, all_,
                       setup_.marks, due_, counts_);
      }
      device_.launch(reset_, 1, counts_, waiting_items);
      const std::size_t groups = groups_for(std::size_t{16} * count);
      for (const ResidentPanel& panel : incoming_) {
        device_.launch(pull_, groups, panel.arguments(), due_, counts_, all_, setup_.distances,
                       found_, finders_);
      }
      device_.launch(store_, groups, due_, found_, finders_, indices_, setup_.distances, parents_,
                     setup_.marks, waiting_, counts_);
    }
  }

 private:
  static constexpr cl_uint waiting_items = 0;
  static constexpr cl_uint due_items = 1;

  std::size_t groups_for(std::size_t items) const {
    return std::min(divide_up(items * batch_lanes, device_.group_size()),
                    4 * device_.resident_groups());
  }

  OpenClDevice& device_;
  BatchSetup setup_;
  const Array<LocalIndex>* parents_ = setup_.parents;
  cl_uint all_ = setup_.vertices.all;
  cl_uint items_ = to_uint(setup_.marks.size());
  cl::Program program_ = build_graph_program(device_, setup_.type, {"batches.cl"},
                                             fmt::format("-DLANES={}u", batch_lanes));
  Kernel clear_ = device_.kernel(program_, "clear_batches");
  Kernel place_ = device_.kernel(program_, "place_sources");
  Kernel reset_ = device_.kernel(program_, "reset_count");
  Kernel list_ = device_.kernel(program_, "list_waiting");
  Kernel mark_ = device_.kernel(program_, "mark_neighbors");
  Kernel pull_ = device_.kernel(program_, "pull");
  Kernel store_ = device_.kernel(program_, "store_found");
  const std::vector<ResidentPanel>& outgoing_ = resident(device_, setup_.outgoing).panels();
  const std::vector<ResidentPanel>& incoming_ = resident(device_, setup_.incoming).panels();
  Resident indices_ = device_.upload(setup_.vertices.indices);
  Resident waiting_ = device_.allocate(items_ * sizeof(cl_uint));
  Resident due_ = device_.allocate(items_ * sizeof(cl_uint));
  Resident found_ = device_.allocate(setup_.distances.size());
  Resident finders_ =
      parents_ != nullptr ? device_.allocate(parents_->size() * sizeof(cl_uint)) : nullptr;
  Array<LocalIndex> sources_{device_, setup_.batches* batch_lanes};
  Array<cl_uint> counts_{device_, 2};
};

}  // namespace

std::unique_ptr<BatchKernels> OpenClDevice::batch_kernels(const BatchSetup& setup) {
  return std::make_unique<OpenClBatchKernels>(*this, setup);
}

}  // namespace skerry::detail::opencl
