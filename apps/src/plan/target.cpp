#include "plan/target.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "skerry/text.hpp"

namespace skerry::app {
namespace {

class Describer {
 public:
  Describer(const Arguments& arguments, autotune::Profile profile, bool is_stored)
      : arguments_(arguments), target_{std::move(profile)}, is_stored_(is_stored) {}

  Target describe(const autotune::PlanOptions& requested, const autotune::Launch& present) {
    const int present_nodes = (present.ranks - 1) / present.ranks_per_node + 1;
    target_.nodes =
        count("nodes", 1, 1 << 24, arguments_.has("profile") ? machine_.nodes : present_nodes);
    describe_cores();
    describe_memory(present);
    describe_gpus(requested);
    describe_speeds();
    return target_;
  }

 private:
  int count(const char* option, int least, int most, int fallback) const {
    return static_cast<int>(arguments_.integer(option, least, most, fallback));
  }

  const char* origin() const { return is_stored_ ? "the profile's node" : "this node"; }

  template <class... Parts>
  void assume(fmt::format_string<Parts...> text, Parts&&... parts) {
    target_.assumptions.push_back(fmt::format(text, std::forward<Parts>(parts)...));
  }

  void describe_cores() {
    const autotune::Topology& known = machine_.topology;
    const int cores = target_.cores = count("cores-per-node", 1, 1 << 12, known.processors);
    const bool is_known = cores == known.processors || cores == known.cores;
    target_.counts_hardware_threads = is_known && cores > known.cores;
    if (!arguments_.has("cores-per-node")) {
      assume("{} {} on each node, as on {} (--cores-per-node)", cores,
             target_.counts_hardware_threads ? "hardware threads" : "cores", origin());
    }
    // A line that is right for two sockets also runs on one.
    const int guess = is_known ? known.packages : 2 - cores % 2;
    const int sockets = count("sockets-per-node", 1, cores, std::min(guess, cores));
    target_.cores_per_socket = cores / sockets;
    if (!is_known && !arguments_.has("sockets-per-node") && sockets > 1)
      assume("{} sockets on each node (--sockets-per-node)", sockets);
  }

  void describe_memory(const autotune::Launch& present) {
    if (const auto size = arguments_.text("node-memory")) {
      target_.memory = static_cast<double>(parse_bytes("--node-memory", *size));
      return;
    }
    target_.memory = is_stored_ ? static_cast<double>(target_.profile.node_memory)
                                : present.memory * present.ranks_per_node;
    if (arguments_.choice("memory")) return;
    assume("{} of memory on each node, as was free on {} (--node-memory)",
           format_bytes(target_.memory), origin());
  }

  void describe_gpus(const autotune::PlanOptions& requested) {
    autotune::Profile& profile = target_.profile;
    // A login node seldom has the GPUs of the nodes behind it.
    const bool needs_one = requested.device && requested.device->kind == DeviceKind::gpu &&
                           !arguments_.has("profile") && !arguments_.has("measure");
    const int gpus =
        count("gpus-per-node", 0, 1 << 10, std::max(profile.gpus_on_node(), int{needs_one}));
    if (gpus == 0) {
      profile.devices.erase(profile.devices.begin(), profile.devices.begin() + profile.gpus());
      return;
    }
    if (profile.gpus() == 0) {
      const std::size_t memory = requested.limits.memory.value_or(std::size_t{80} << 30);
      profile.devices.insert(profile.devices.begin(), autotune::assumed_gpu(memory));
      assume("each GPU is a typical discrete card, with {} (--device-memory)",
             format_bytes(static_cast<double>(memory)));
    }
    profile.node_gpus = gpus;
    if (!arguments_.has("gpus-per-node"))
      assume("{} GPU{} on each node (--gpus-per-node)", gpus, gpus == 1 ? "" : "s");
  }

  void describe_speeds() {
    const autotune::Profile& profile = target_.profile;
    if (!profile.measured) {
      assume("typical speeds; `skerry tune` measures the machine's own");
    } else if (!arguments_.has("profile")) {
      assume("the speeds that {} rank{} measured on {} (--profile)", machine_.ranks,
             machine_.ranks == 1 ? "" : "s", machine_.processor);
    }
    if (target_.nodes > 1 &&
        std::ranges::none_of(profile.links, &autotune::LinkProfile::spans_nodes))
      assume("a network of 100 Gb/s and 2 µs, since none was measured");
  }

  const Arguments& arguments_;
  Target target_;
  bool is_stored_;
  const autotune::Machine& machine_ = target_.profile.machine;
};

}  // namespace

std::vector<Option> target_options() {
  return {{"nodes", "N", "plan for so many nodes; the --profile's or this job's by default"},
          {"cores-per-node", "K", "and so many cores on each"},
          {"sockets-per-node", "N", "which lie in so many sockets"},
          {"node-memory", "SIZE", "the memory that a job may take on each node"},
          {"gpus-per-node", "N", "the GPUs of each node"}};
}

Target target_of(Job& job, const autotune::Features& features, autotune::PlanOptions requested,
                 const autotune::Launch& present) {
  const Arguments& arguments = job.arguments();
  if (!requested.profile && !arguments.has("measure"))
    requested.profile = autotune::wider_cached_profile(job.context(), arguments.has("nodes"));
  return Describer(arguments, autotune::profile_for(job.context(), features, requested),
                   requested.profile.has_value())
      .describe(requested, present);
}

}  // namespace skerry::app
