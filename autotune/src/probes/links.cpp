#include <algorithm>
#include <cmath>

#include "probes/probes.hpp"
#include "skerry/buffer.hpp"
#include "skerry/detail/arithmetic.hpp"
#include "skerry/grid.hpp"

namespace skerry::autotune {
namespace {

using detail::to_size;

// The widths of the grids. The flattest and the squarest come first, since time may run out.
std::vector<int> grid_widths(int ranks) {
  std::vector<int> widths;
  for (int width = 2; width <= ranks; ++width) {
    if (ranks % width == 0) widths.push_back(width);
  }
  std::ranges::stable_sort(widths, {}, [&](int width) {
    return width == ranks ? -1 : std::abs(std::log(width / std::sqrt(ranks)));
  });
  return widths;
}

class LinkProbe {
 public:
  LinkProbe(const Context& context, std::size_t buffer_bytes, double seconds_per_point,
            std::size_t size_step)
      : world_(context.world()),
        node_number_(context.node().min(world_.rank())),
        seconds_(seconds_per_point),
        size_step_(size_step),
        outgoing_(world_.together([&] { return Buffer<char>(buffer_bytes); })),
        incoming_(world_.together([&] { return Buffer<char>(buffer_bytes); })) {
    std::ranges::fill(outgoing_, 1);
  }

  LinkProfile of(const Communicator& group, Side side) {
    const auto parts = [&](std::size_t bytes) {
      return Communicator::back_to_back(std::vector(to_size(group.size()), bytes));
    };
    const std::size_t share = std::max<std::size_t>(outgoing_.size() / to_size(group.size()), 8);
    const std::vector<Extent> counts = parts(1);
    return {.side = side,
            .ranks = group.size(),
            .spans_nodes = world_.any(group.min(node_number_) != node_number_),
            .reduce = time([&] { group.sum(1); }),
            .announce = time([&] { group.announce(counts); }),
            .census = time([&] { group.allgather(1); }),
            .all_to_all = by_size(share,
                                  [&](std::size_t bytes) {
                                    const std::vector<Extent> even = parts(bytes);
                                    group.all_to_all(outgoing_.data(), even, incoming_.data(),
                                                     even);
                                  }),
            .allgather = by_size(
                share, [&](std::size_t bytes) { group.allgather(incoming_.data(), parts(bytes)); }),
            .shift = by_size(outgoing_.size() / 2, [&](std::size_t bytes) {
              group.rotate<char>({outgoing_.data(), bytes}, {incoming_.data(), bytes});
            })};
  }

 private:
  double time(const std::function<void()>& work) const {
    return time_calls(world_, seconds_, work);
  }

  Curve by_size(std::size_t largest, const std::function<void(std::size_t)>& transfer) const {
    Curve curve;
    for (std::size_t bytes = 8;; bytes = std::min(bytes * size_step_, largest)) {
      const double seconds = time([&] { transfer(bytes); });
      curve.points.push_back({static_cast<double>(bytes), seconds});
      // On a slow network, the time already grows in step with the size.
      const bool next_is_too_slow = curve.points.size() > 2 &&
                                    seconds * static_cast<double>(size_step_) > seconds_ &&
                                    seconds > 4 * curve.points.front().y;
      if (bytes == largest || next_is_too_slow) return curve;
    }
  }

  const Communicator& world_;
  int node_number_;
  double seconds_;
  std::size_t size_step_;
  Buffer<char> outgoing_;
  Buffer<char> incoming_;
};

}  // namespace

std::vector<LinkProfile> probe_links(const Context& context, double seconds) {
  const Communicator& world = context.world();
  const std::vector<int> widths = grid_widths(world.size());
  if (widths.empty()) return {};
  const double start = Communicator::clock();
  const double link_count = 2 * static_cast<double>(widths.size()) - 1;
  // Given time, the sizes lie close enough to show where MPI changes its algorithm.
  const std::size_t size_step = seconds > 2 ? 4 : 16;
  const double points_per_link = 3 + 3 * (2 + 16 / std::log2(size_step));
  LinkProbe probe(context, std::max<std::size_t>(1 << 20, 8 * to_size(world.size())),
                  seconds / link_count / points_per_link / 2, size_step);

  std::vector<LinkProfile> links;
  for (const int width : widths) {
    if (world.max(Communicator::clock() - start) > seconds / 2) break;
    const Grid grid(context, {world.size() / width, width});
    links.push_back(probe.of(grid.along_row(), Side::row));
    // The one column of a P x 1 grid is the one row of its transpose.
    links.push_back(width == world.size() ? links.back()
                                          : probe.of(grid.along_column(), Side::column));
    links.back().side = Side::column;
  }
  return links;
}

}  // namespace skerry::autotune
