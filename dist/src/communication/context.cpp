#include "skerry/context.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <cstdlib>

#include "communication/binding.hpp"
#include "communication/gpu_deal.hpp"
#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/device.hpp"
#include "skerry/detail/host.hpp"
#include "skerry/error.hpp"
#include "skerry/text.hpp"

namespace skerry {
namespace {

std::size_t budget_of(std::optional<std::size_t> given, const Communicator& node) {
  return given.value_or(detail::available_memory() / detail::to_size(node.size()));
}

}  // namespace

struct Context::State {
  ContextOptions options;
  Communicator world;
  Communicator node = world.split_by_node();
  std::size_t budget = budget_of(options.memory, node);
  Trace trace{options.trace, budget};
  int threads = 1;
  double seconds_preparing = 0;
  std::size_t resident_at_start = detail::resident_memory();

  struct OpenDevice {
    DeviceChoice choice;
    DeviceLimits limits;
    int threads;
    Sharing sharing;
    std::weak_ptr<detail::Device> device;
  };
  std::vector<OpenDevice> devices{};
  // They hold no memory, and opening one again would take longer than a small graph's whole run.
  std::vector<std::shared_ptr<detail::Device>> cpus{};
  std::optional<detail::GpuDeal> gpus{};

  const detail::GpuDeal& dealt_gpus() {
    if (!gpus) gpus = detail::deal_gpus(node, world.together(opencl_devices));
    return *gpus;
  }
};

Context::Context(MPI_Comm ranks, ContextOptions options)
    : Context(Communicator(ranks, options.message_limit), std::as_const(options)) {}

Context::Context(Communicator ranks, ContextOptions options)
    : state_(std::make_shared<State>(State{std::move(options), std::move(ranks)})) {
  state_->world.survey_nodes(node());
  std::optional<int> chosen = state_->options.threads;
  if (!chosen && std::getenv("OMP_NUM_THREADS") != nullptr) chosen = omp_get_max_threads();
  const detail::Binding binding = detail::survey_binding(node());
  state_->threads = world().min(chosen.value_or(binding.share));
  if (threads() < 1) throw Error(Fault::bad_input, "each rank needs at least one thread");
  if (const auto advice = binding_advice(binding, threads(), chosen.has_value())) warn(*advice);
}

const Communicator& Context::world() const {
  return state_->world;
}

const Communicator& Context::node() const {
  return state_->node;
}

int Context::threads() const {
  return state_->threads;
}

Trace& Context::trace() const {
  return state_->trace;
}

void Context::warn(std::string_view message) const {
  if (world().rank() == 0 && state_->options.on_warning) state_->options.on_warning(message);
}

void Context::progress(std::string_view task, double fraction_done) const {
  if (world().rank() == 0 && state_->options.on_progress) {
    state_->options.on_progress(task, fraction_done);
  }
}

double Context::time(const char* phase, const std::function<void()>& work) const {
  world().barrier();
  const Trace::Span span(trace(), phase);
  const double start = Communicator::clock();
  work();
  return world().max(Communicator::clock() - start);
}

double Context::seconds_preparing() const {
  return state_->seconds_preparing;
}

void Context::prepare(FunctionRef<void()> work) const {
  const Trace::Span span(trace(), "first use");
  const double start = Communicator::clock();
  work();
  state_->seconds_preparing += Communicator::clock() - start;
}

std::size_t Context::memory_budget() const {
  return state_->budget;
}

std::optional<std::size_t> Context::limit_memory(std::optional<std::size_t> bytes) const {
  state_->budget = budget_of(bytes, node());
  state_->resident_at_start = detail::resident_memory();
  return std::exchange(state_->options.memory, bytes);
}

void Context::restart_trace(bool enabled) const {
  state_->trace = Trace(enabled, state_->budget);
}

std::size_t Context::free_memory() const {
  const std::size_t ceiling = state_->resident_at_start + state_->budget;
  return std::min(state_->budget, ceiling - std::min(ceiling, detail::resident_memory()));
}

void Context::require_memory(double bytes, std::string_view purpose) const {
  world().together([&] {
    // Asking the system takes longer than filling so few bytes.
    if (bytes < 4096 && !state_->options.memory) return;
    const auto free = static_cast<double>(free_memory());
    if (bytes <= free) return;
    throw Error(Fault::resources,
                fmt::format("not enough memory: {} needs about {} on a rank that has {} free; {}",
                            purpose, format_bytes(bytes), format_bytes(free),
                            state_->options.memory ? "raise --memory" : "use more nodes"));
  });
}

std::size_t Context::peak_memory() const {
  return world().sum(detail::peak_resident_memory());
}

DeviceUsage Context::device_usage() const {
  DeviceUsage own;
  for (const State::OpenDevice& open : state_->devices) {
    if (const auto device = open.device.lock()) own += device->usage();
  }
  DeviceUsage all;
  for (const DeviceUsage& part : world().allgather(own)) all += part;
  return all;
}

std::string Context::binding() const {
  return world().broadcast(describe(detail::survey_binding(node())), 0);
}

DeviceChoice Context::own(DeviceChoice choice) const {
  if (choice.kind == DeviceKind::cpu) return choice;
  const std::optional<int> dealt = state_->dealt_gpus().numbers[detail::to_size(node().rank())];
  return {choice.kind, choice.number ? choice.number : dealt};
}

int Context::gpus_on_node() const {
  return state_->dealt_gpus().gpus;
}

std::shared_ptr<detail::Device> Context::device(const Plan& plan) const {
  const DeviceChoice choice = own(plan.device);
  const DeviceLimits& limits = plan.limits;
  const int threads = plan.threads.value_or(this->threads());
  const Sharing sharing = choice.kind == DeviceKind::hybrid ? plan.tuning.sharing : Sharing{};
  std::erase_if(state_->devices,
                [](const State::OpenDevice& open) { return open.device.expired(); });
  return world().together([&] {
    for (const State::OpenDevice& open : state_->devices) {
      if (open.choice == choice && open.limits == limits && open.threads == threads &&
          open.sharing == sharing)
        return open.device.lock();
    }
    std::shared_ptr<detail::Device> device = detail::Device::open(choice, limits, threads, sharing);
    state_->devices.push_back({choice, limits, threads, sharing, device});
    if (choice.kind == DeviceKind::cpu) state_->cpus.push_back(device);
    return device;
  });
}

}  // namespace skerry
