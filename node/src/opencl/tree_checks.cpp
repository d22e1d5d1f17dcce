#include "opencl/tree_checks.hpp"

namespace skerry::detail::opencl {

TreeChecks::TreeChecks(OpenClDevice& device, const Resident& tuples, std::size_t count,
                       std::size_t vertices)
    : device_(device), tuples_(tuples), count_(to_uint(count)), vertices_(to_uint(vertices)) {}

// Returns the groups for a pass over the tuples.
std::size_t TreeChecks::start() {
  scan_.zero(tallies_, tallies_.size());
  scan_.zero(witnessed_, 2 * words_for(vertices_));
  return std::min(divide_up<std::size_t>(count_, device_.group_size()),
                  4 * device_.resident_groups());
}

std::optional<Index> TreeChecks::finish(const cl::Program& program, const Array<Index>& parents,
                                        Index source) {
  Kernel witnesses = device_.kernel(program, "require_witnesses");
  launch_over(device_, witnesses, vertices_, parents, vertices_, to_uint(to_size(source)),
              witnessed_, tallies_);
  const auto tallies = tallies_.read({0, 2});
  device_.wait();
  return tallies[0] == 0 ? std::optional<Index>(tallies[1]) : std::nullopt;
}

std::optional<Index> TreeChecks::check(const TreeArrays& tree, bool is_undirected) {
  const cl::Program program = device_.build({"check_tree.cl"}, "");
  Kernel levels = device_.kernel(program, "check_levels");
  Kernel edges = device_.kernel(program, "check_edges");
  const std::size_t groups = start();
  launch_over(device_, levels, vertices_, tree.parents, tree.levels, vertices_,
              to_uint(to_size(tree.source)), nodes_, tallies_);
  device_.launch(edges, groups, tuples_, count_, cl_uint{is_undirected}, nodes_, witnessed_,
                 tallies_);
  return finish(program, tree.parents, tree.source);
}

std::optional<Index> TreeChecks::check(const PathArrays& tree, bool is_undirected) {
  const cl::Program program = device_.build({"check_tree.cl", "check_paths.cl"}, "");
  Kernel nodes = device_.kernel(program, "check_distances");
  Kernel climb = device_.kernel(program, "climb");
  Kernel edges = device_.kernel(program, "check_weighted_edges");
  if (!weights_ && !tree.weights.empty())
    weights_ = device_.upload(tree.weights.data(), tree.weights.size_bytes());
  const Array<Index>& parents = tree.parents;
  const Array<double>& distances = tree.distances;
  Resident spare = device_.allocate(vertices_ * sizeof(cl_uint2));
  const cl_uint source = to_uint(to_size(tree.source));
  const std::size_t groups = start();
  launch_over(device_, nodes, vertices_, parents, distances, vertices_, source, nodes_, tallies_);
  for (std::size_t sight = 1; sight <= vertices_; sight *= 2) {
    launch_over(device_, climb, vertices_, parents, vertices_, source,
                cl_uint{2 * sight > vertices_}, nodes_, spare, tallies_);
    std::swap(nodes_, spare);
  }
  device_.launch(edges, groups, tuples_, count_, cl_uint{is_undirected}, weights_, parents,
                 distances, tree.epsilon, tree.least, witnessed_, tallies_);
  return finish(program, parents, tree.source);
}

}  // namespace skerry::detail::opencl
