#include "model/group.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "model/processor.hpp"
#include "profile/typical.hpp"

namespace skerry::autotune {
namespace {

// Ranks fill one node after the other. A row's ranks are consecutive, and a column's are strided.
bool spans_nodes(const Launch& launch, Side side, int ranks) {
  if (launch.ranks <= launch.ranks_per_node) return false;
  return side == Side::column || launch.ranks_per_node % ranks != 0;
}

const LinkProfile* nearest_link(const Profile& profile, Side side, int ranks, bool spanning) {
  const LinkProfile* nearest = nullptr;
  double least = std::numeric_limits<double>::infinity();
  for (const LinkProfile& link : profile.links) {
    const double distance = std::abs(std::log2(static_cast<double>(link.ranks) / ranks)) +
                            (link.side == side ? 0 : 0.1);
    if (link.spans_nodes != spanning || distance >= least) continue;
    least = distance;
    nearest = &link;
  }
  return nearest;
}

}  // namespace

Group::Group(const Profile& profile, const Launch& launch, Side side, int ranks) : ranks_(ranks) {
  const bool spanning = spans_nodes(launch, side, ranks);
  const LinkProfile* measured = nearest_link(profile, side, ranks, spanning);
  link_ = measured != nullptr ? *measured : typical_link(spanning);
  if (ranks == 1) return;

  rounds_ = std::log2(ranks) / std::log2(link_.ranks);
  partners_ = (ranks - 1.0) / (link_.ranks - 1);
  // A few messages travel side by side, but each takes the sender some time of its own.
  fan_out_ = std::max(rounds_, partners_ / 4);
  const Machine& machine = profile.machine;
  const int measured_per_node = measured != nullptr ? (machine.ranks - 1) / machine.nodes + 1 : 1;
  if (spanning) sharing_ = static_cast<double>(launch.ranks_per_node) / measured_per_node;
  extrapolated_ = measured == nullptr || launch.ranks > machine.ranks;
}

double Group::scaled(const Curve& curve, double bytes, double latency_factor,
                     double size_factor) const {
  const double latency = curve(0);
  return latency * latency_factor + (extended(curve, bytes) - latency) * size_factor * sharing_;
}

double Group::allgather(double bytes) const {
  return std::max(0.0, scaled(link_.allgather, bytes, rounds_, partners_));
}

double Group::all_to_all(double bytes, double partners) const {
  if (partners <= 1 || ranks_ == 1) return partners * shift(bytes);
  const double with_all = std::max(0.0, scaled(link_.all_to_all, bytes, fan_out_, partners_));
  return std::lerp(shift(bytes), with_all, std::min(1.0, (partners - 1) / (ranks_ - 2)));
}

double Group::gathered(double bytes, double partners) const {
  constexpr double most_gathered = 2048;
  const double side = std::sqrt(ranks_);
  if (partners <= 4 * side) return all_to_all(bytes, partners);
  // Rounds differ, so some of the messages are long even if their mean is not.
  const double long_share = bytes / (bytes + most_gathered);
  return 2 * all_to_all(std::min(bytes, most_gathered) * side * (1 - long_share), side - 1) +
         long_share * all_to_all(bytes + most_gathered, partners);
}

double Group::shift(double bytes) const {
  return ranks_ == 1 ? 0 : std::max(0.0, scaled(link_.shift, bytes, 1, 1));
}

}  // namespace skerry::autotune
