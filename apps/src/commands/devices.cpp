#include "skerry/devices.hpp"

#include <fmt/format.h>

#include "job.hpp"
#include "skerry/text.hpp"

namespace skerry::app {
namespace {

Json describe_node(const Context& context) {
  const DeviceInfo cpu = cpu_info();
  Json opencl = Json::array();
  for (const DeviceInfo& device : opencl_devices()) {
    opencl.push_back({{"name", device.name},
                      {"platform", device.platform},
                      {"uuid", device.uuid},
                      {"pci_address", device.pci_address},
                      {"gpu", device.gpu},
                      {"compute_units", device.compute_units},
                      {"memory", device.memory},
                      {"largest_allocation", device.largest_allocation},
                      {"unified_memory", device.unified_memory},
                      {"fp64", device.fp64},
                      {"atomics64", device.atomics64},
                      {"device_scope", device.device_scope}});
  }
  return {{"host", node_name()},
          {"ranks", context.node().size()},
          {"cpu",
           {{"name", cpu.name},
            {"processors", cpu.compute_units},
            {"simd", cpu.simd},
            {"memory", cpu.memory}}},
          {"opencl", opencl}};
}

void report_node(Job& job, const Json& node) {
  const auto text = [](const Json& value) { return value.get<std::string>(); };
  const Json& cpu = node["cpu"];
  job.say(fmt::format("{} (ranks: {})", text(node["host"]), node["ranks"].get<int>()));
  job.say(fmt::format("  cpu       {}: {} processors, SIMD {}, {} free", text(cpu["name"]),
                      cpu["processors"].get<int>(), text(cpu["simd"]),
                      format_bytes(cpu["memory"])));
  int number = 0;
  for (const Json& device : node["opencl"]) {
    job.say(fmt::format(
        "  opencl:{}  {} ({}): {}, {} compute units, {} of {} memory{}{}{}", number++,
        text(device["name"]), text(device["platform"]), device["gpu"] ? "GPU" : "not a GPU",
        device["compute_units"].get<int>(), format_bytes(device["memory"]),
        device["unified_memory"] ? "unified" : "separate", device["fp64"] ? "" : ", no fp64",
        device["atomics64"] ? "" : ", no 64-bit atomics",
        device["device_scope"] ? "" : ", no fences of device scope"));
  }
  if (number > 0) return;
  job.say(built_with_opencl() ? "  no OpenCL device" : "  this build has no OpenCL");
}

void run_devices(Job& job) {
  const Context& context = job.context();
  const std::string mine = context.world().together(
      [&] { return context.node().rank() == 0 ? to_text(describe_node(context)) : ""; });
  job.result() = {{"built_with_opencl", built_with_opencl()}, {"nodes", Json::array()}};
  for (const std::string& description : context.world().allgather(mine)) {
    if (description.empty()) continue;
    job.result()["nodes"].push_back(Json::parse(description));
    report_node(job, job.result()["nodes"].back());
  }
}

}  // namespace

Command devices_command() {
  return {
      "devices", {}, "List the CPU and the OpenCL devices that each node sees", {}, run_devices};
}

}  // namespace skerry::app
