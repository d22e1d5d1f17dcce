// A step's kernel is written when it first runs. So the way to compile a job's kernels is to do the
// job, on a tiny graph and without MPI.

#include "skerry/warm_up.hpp"

#include <atomic>
#include <future>

#include "skerry/algorithms.hpp"
#include "skerry/candidates.hpp"
#include "skerry/detail/device.hpp"
#include "skerry/error.hpp"

namespace skerry::autotune {
namespace {

void rehearse(const Entries& edges, const Plan& plan, Kernel kernel, const Workload& workload) {
  const bool is_single = workload.value_bytes == sizeof(float);
  if (kernel == Kernel::bfs) {
    Bfs search(Graph(edges, plan));
  } else if (kernel == Kernel::sssp) {
    Sssp(Graph(edges, plan), {.single_precision = is_single}).run(Index{0});
  } else if (kernel == Kernel::pagerank) {
    PageRank(Graph(edges, plan), {.iterations = 1, .single_precision = is_single}).run();
  } else if (kernel == Kernel::components) {
    Components(Graph(edges, plan)).run();
  } else if (kernel != Kernel::operators && kernel != Kernel::spmsv && kernel != Kernel::chain) {
    measure(edges, kernel,
            {autotune::plan(edges, kernel, {.device = plan.device, .limits = plan.limits})}, 1,
            workload);
  }
}

}  // namespace

class WarmUp::Thread {
 public:
  Thread(const Plan& plan, Kernel kernel, const Workload& workload)
      : done_(std::async(std::launch::async, [=, this] { return run(plan, kernel, workload); })) {}
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;
  ~Thread() { is_wanted_ = false; }

  void wait_until_open() const { is_opening_.wait(true); }
  bool wait() const { return done_.get(); }

 private:
  void end_opening() {
    is_opening_ = false;
    is_opening_.notify_all();
  }

  bool run(Plan plan, Kernel kernel, const Workload& workload) {
    try {
      const Context context(Communicator::alone(), {.threads = 1});
      grid_.emplace(context, plan);
      end_opening();
      const bool has_values = kernel != Kernel::bfs && kernel != Kernel::components;
      const Entries edges =
          generate(context, *Generator::from_spec("mesh:4x4x4,points=27"), has_values);
      if (is_wanted_) rehearse(edges, plan, kernel, workload);
      plan.limits.always_builds = true;
      if (is_wanted_) Graph(edges, plan).edges();
      return true;
    } catch (const std::exception&) {
      end_opening();
      return false;
    }
  }

  std::atomic<bool> is_opening_ = true;
  std::atomic<bool> is_wanted_ = true;
  std::optional<Grid> grid_;       // Keeps the device open.
  std::shared_future<bool> done_;  // Last, so that the thread is joined first.
};

WarmUp::WarmUp(const Context& context, Kernel kernel, const PlanOptions& requested) {
  require_feasible(context, kernel, requested);
  DeviceChoice choice = requested_device(kernel, requested).value_or(DeviceChoice{});
  if (choice.kind == DeviceKind::cpu) return;
  choice = context.own(choice);
  // The others of a node find the kernels in the driver's cache.
  if (context.node().rank() != 0) return;
  // It would take the processors that are reading.
  if (!requested.limits.always_builds && detail::Device::find(choice, requested.limits).is_host)
    return;
  const Plan plan{.device = choice,
                  .variant = requested.variant.value_or(""),
                  .order = requested.order.value_or(Order::natural),
                  .limits = requested.limits};
  thread_ = std::make_unique<Thread>(plan, kernel, requested.workload);
}

WarmUp::WarmUp(WarmUp&&) noexcept = default;
WarmUp& WarmUp::operator=(WarmUp&&) noexcept = default;
WarmUp::~WarmUp() = default;

void WarmUp::wait_until_open() const {
  if (thread_) thread_->wait_until_open();
}

bool WarmUp::wait() const {
  return thread_ && thread_->wait();
}

}  // namespace skerry::autotune
