#include <algorithm>
#include <bit>

#include "probes/probes.hpp"
#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/device.hpp"
#include "skerry/detail/probe_kernels.hpp"

namespace skerry::autotune {
namespace {

using detail::to_size;

constexpr std::size_t smallest_set = 16 << 10;
constexpr std::size_t shared_set = 256 << 10;  // About a bitmap that threads claim bits in.
constexpr std::size_t largest_cache = 128 << 20;
constexpr double rough_point_count = 32;

// One device with its probes, timed together with those of other ranks.
class Subject {
 public:
  Subject(const Communicator& ranks, std::unique_ptr<detail::Device> device, std::size_t bytes,
          double seconds)
      : ranks_(ranks),
        device_(std::move(device)),
        bytes_(std::min(bytes, std::bit_floor(device_->info().largest_allocation))),
        zeros_(ranks.together([&] { return Zeros(*device_, bytes_ / sizeof(std::uint32_t)); })),
        kernels_(ranks.together([&] { return device_->probe_kernels(zeros_); })),
        seconds_(seconds / rough_point_count) {
    std::ranges::fill(zeros_.write({0, zeros_.size()}), 0);
  }

  std::size_t bytes() const { return bytes_; }
  detail::Device& device() const { return *device_; }
  detail::ProbeKernels& kernels() const { return *kernels_; }

  // The same probes on fewer of the CPU's threads.
  std::unique_ptr<detail::ProbeKernels> on_threads(int threads) {
    return detail::Device::open({}, {}, threads)->probe_kernels(zeros_);
  }

  double time(const std::function<void()>& work) const { return time(ranks_, work); }
  double time(const Communicator& ranks, const std::function<void()>& work) const {
    return time_calls(ranks, seconds_, [&] {
      work();
      device_->drain();
    });
  }

  // On this rank alone. `reads` is how many keep the probes busy for much longer than they take to
  // start.
  Rates random_access(const Communicator& self, detail::ProbeKernels& probes,
                      std::size_t reads) const {
    constexpr std::size_t steps = 1 << 12;
    const double idle = time(self, [&] { probes.chase(smallest_set, 0); });
    const auto time_each = [&](std::size_t count, const std::function<void()>& work) {
      const double seconds = time(self, work);
      return std::max(seconds - idle, seconds / 4) / static_cast<double>(count);
    };
    Rates rates{};
    for (std::size_t size = smallest_set;; size = std::min(4 * size, bytes_)) {
      probes.stream(std::min(size, largest_cache));
      const auto x = static_cast<double>(size);
      rates.reference.points.push_back({x, time_each(reads, [&] { probes.gather(size, reads); })});
      rates.latency.points.push_back({x, time_each(steps, [&] { probes.chase(size, steps); })});
      if (size == bytes_) return rates;
    }
  }

  Curve hand_over() {
    Curve curve;
    for (std::size_t size = 8; size <= std::min<std::size_t>(bytes_, 4 << 20); size *= 64) {
      const auto lend = [&] {
        kernels_->launch();
        zeros_.read({0, size / sizeof(std::uint32_t)});
      };
      curve.points.push_back({static_cast<double>(size), time(lend)});
    }
    return curve;
  }

 private:
  using Zeros = detail::Array<std::uint32_t>;

  const Communicator& ranks_;
  std::unique_ptr<detail::Device> device_;
  std::size_t bytes_;
  Zeros zeros_;
  std::unique_ptr<detail::ProbeKernels> kernels_;
  double seconds_;
};

// 1, 2, 4, ... and `last`.
std::vector<int> doubling_up_to(int last) {
  std::vector<int> counts;
  for (int count = 1; count < last; count *= 2) counts.push_back(count);
  counts.push_back(last);
  return counts;
}

}  // namespace

Rates probe_cpu(const Communicator& node, int threads, std::size_t bytes, double seconds) {
  Subject cpu(node, detail::Device::open({}, {}, threads), bytes, seconds);
  constexpr std::size_t reads = 1 << 18;  // By one thread.
  Rates rates{};
  const Communicator self = node.split(node.rank());
  node.together([&] {
    if (node.rank() != 0) return;
    rates = cpu.random_access(self, *cpu.on_threads(1), reads / 4);
    for (const int team : doubling_up_to(threads)) {
      const auto probes = cpu.on_threads(team);
      rates.launch.points.push_back(
          {static_cast<double>(team), cpu.time(self, [&] { probes->launch(); })});
    }
  });
  rates.atomic =
      cpu.time([&] { cpu.kernels().update(shared_set, reads * to_size(threads)); }) / reads;

  // The running threads are dealt over the node's ranks.
  rates.slowdown.points.clear();
  double alone = 0;
  for (const int running : doubling_up_to(node.size() * threads)) {
    const int mine = (running + node.size() - 1 - node.rank()) / node.size();
    const auto probes = cpu.on_threads(std::max(mine, 1));
    const auto x = static_cast<double>(running);
    const double streamed = static_cast<double>(bytes) * std::min(running, node.size());
    rates.bandwidth.points.push_back(
        {x, streamed / cpu.time([&] { probes->stream(mine > 0 ? bytes : 0); })});
    const double gathering = cpu.time([&] { probes->gather(shared_set, reads * to_size(mine)); });
    if (running == 1) alone = gathering;
    rates.slowdown.points.push_back({x, std::max(1.0, gathering / alone)});
  }
  return rates;
}

double probe_straggling(const Context& context, double seconds) {
  const Communicator& world = context.world();
  const Subject cpu(world, detail::Device::open({}, {}, 1), straggling_set, seconds);
  std::vector<double> times;
  time_calls(world, seconds, [&] {
    const double start = Communicator::clock();
    if (context.node().rank() == 0) cpu.kernels().gather(straggling_set, straggling_reads);
    times.push_back(world.max(Communicator::clock() - start));
  });
  const Communicator self = world.split(world.rank());
  double alone = 0;
  if (world.rank() == 0)
    alone = cpu.time(self, [&] { cpu.kernels().gather(straggling_set, straggling_reads); });
  std::sort(times.begin(), times.end());
  return std::max(1.0, times[(times.size() - 1) / 2] / world.broadcast(alone, 0));
}

DeviceProfile probe_device(const Communicator& self, int number, double seconds) {
  constexpr int queued = 16;
  auto device = detail::Device::open({DeviceKind::opencl, number}, {}, 1);
  const DeviceInfo info = device->info();
  const std::size_t bytes = std::min<std::size_t>(info.unified_memory ? 128 << 20 : 512 << 20,
                                                  std::bit_floor(info.memory / 4));
  Subject subject(self, std::move(device), bytes, seconds);

  const std::size_t reads = to_size(info.compute_units) << 17;
  Rates rates = subject.random_access(self, subject.kernels(), reads);
  rates.atomic = subject.time([&] { subject.kernels().update(shared_set, reads); }) /
                 static_cast<double>(reads);
  const double streaming = subject.time([&] { subject.kernels().stream(subject.bytes()); });
  rates.bandwidth = {{{1, static_cast<double>(subject.bytes()) / streaming}}};
  const double launches = subject.time([&] {
    for (int i = 0; i < queued; ++i) subject.kernels().launch();
  });
  rates.launch = {{{1, launches / queued}}};
  DeviceProfile profile{info, rates, subject.hand_over()};
  subject.device().wait();
  return profile;
}

}  // namespace skerry::autotune
