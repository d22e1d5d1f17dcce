// A profile as text. docs/autotuner.md describes the format, which later versions must still read.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "skerry/error.hpp"
#include "skerry/profile.hpp"

namespace skerry {

namespace {

struct RequiredInfo : DeviceInfo {};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RequiredInfo, name, platform, driver, gpu, compute_units, memory,
                                   largest_allocation, unified_memory, fp64, atomics64)

}  // namespace

void to_json(nlohmann::json& json, const DeviceInfo& info) {
  json = RequiredInfo{info};
  if (!info.device_scope) json["device_scope"] = false;
}

void from_json(const nlohmann::json& json, DeviceInfo& info) {
  info = json.get<RequiredInfo>();
  info.device_scope = json.value("device_scope", true);
}

namespace autotune {

using Json = nlohmann::json;

namespace {

constexpr std::string_view format_name = "skerry-profile";
constexpr int version = 1;

void require(bool holds, const char* what) {
  if (!holds) throw Error(Fault::bad_input, fmt::format("it is damaged: expected {}", what));
}

bool is_figure(double value) {
  return value >= 0 && value < 1e18;
}

void check(const Rates& rates) {
  require(is_figure(rates.atomic), "a time for atomics");
  require(std::ranges::all_of(rates.bandwidth.points, [](Curve::Point p) { return p.y > 0; }),
          "bandwidths above 0");
  require(rates.bandwidth.points[0].x >= 1 && rates.launch.points[0].x >= 1, "threads from 1 up");
}

void check(const Profile& profile) {
  const Machine& machine = profile.machine;
  require(machine.nodes >= 1 && machine.ranks >= machine.nodes, "a rank or more on each node");
  require(machine.topology.cores >= 1 && machine.topology.processors >= 1, "a core or more");
  require(is_figure(profile.straggling) && profile.straggling >= 1, "straggling of 1 or more");
  require(profile.node_gpus.value_or(1) >= 1, "a GPU or more on a node");
  if (const auto& times = profile.operators) {
    require(std::ranges::all_of(
                std::array{times->search, times->relaxation, times->reduction, times->product},
                is_figure),
            "times of 0 or more");
  }
  check(profile.cpu);
  for (const DeviceProfile& device : profile.devices) check(device.rates);
  for (const LinkProfile& link : profile.links) {
    require(link.ranks >= 2, "two ranks or more on a link");
    require(is_figure(link.reduce) && is_figure(link.announce) && is_figure(link.census),
            "times of 0 or more");
  }
}

}  // namespace

void to_json(Json& json, const Curve& curve) {
  json = Json::array();
  for (const auto [x, y] : curve.points) json.push_back({x, y});
}

void from_json(const Json& json, Curve& curve) {
  require(json.is_array() && !json.empty(), "a curve with points");
  curve.points.clear();
  for (const Json& point : json) {
    const auto [x, y] = point.get<std::pair<double, double>>();
    require(is_figure(x) && is_figure(y) && x > (curve.points.empty() ? 0 : curve.points.back().x),
            "a curve of positive numbers that ascends in x");
    curve.points.push_back({x, y});
  }
}

void to_json(Json& json, Side side) {
  json = side == Side::row ? "row" : "column";
}

void from_json(const Json& json, Side& side) {
  require(json == "row" || json == "column", "a side of row or column");
  side = json == "row" ? Side::row : Side::column;
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Topology, packages, numa_nodes, cores, processors, caches)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Machine, processor, topology, drivers, nodes, ranks)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Rates, latency, reference, bandwidth, launch, atomic, slowdown)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceProfile, info, rates, hand_over)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LinkProfile, side, ranks, spans_nodes, reduce, announce, census,
                                   all_to_all, allgather, shift)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OperatorTimes, search, relaxation, reduction, product)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Profile, machine, node_memory, cpu, devices, links, straggling,
                                   measured)

std::string to_json(const Profile& profile) {
  Json json = profile;
  json["format"] = format_name;
  json["version"] = version;
  if (profile.node_gpus) json["node_gpus"] = *profile.node_gpus;
  if (profile.operators) json["operators"] = *profile.operators;
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

Profile profile_from_json(std::string_view text) {
  try {
    const Json json = Json::parse(text);
    if (!json.is_object() || json.value("format", "") != format_name) {
      throw Error(Fault::bad_input, "it is no profile; `skerry tune` makes one");
    }
    if (const int found = json.at("version"); found != version) {
      throw Error(
          Fault::bad_input,
          fmt::format("it has version {}, and this Skerry reads version {}", found, version));
    }
    auto profile = json.get<Profile>();
    if (json.contains("node_gpus")) profile.node_gpus = json["node_gpus"].get<int>();
    if (json.contains("operators")) profile.operators = json["operators"].get<OperatorTimes>();
    check(profile);
    return profile;
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();  // After the library's code for the error.
    throw Error(Fault::bad_input,
                fmt::format("it is damaged: {:.200}", what.substr(what.find(' ') + 1)));
  }
}

}  // namespace autotune
}  // namespace skerry
