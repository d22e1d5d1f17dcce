#include "skerry/variants.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "names.hpp"
#include "skerry/detail/require.hpp"

namespace skerry {
namespace {

// In the order of the enumerations.
constexpr std::array product_names{"csr",       "csr-adaptive", "csr5",   "bitmask", "csb",
                                   "symmetric", "diagonals",    "sliced", "panels"};
constexpr std::array direction_names{"push", "pull"};
constexpr std::array transpose_names{"scan", "atomic", "mirror"};
constexpr std::array spgemm_names{"two-pass", "progressive", "layered"};
constexpr std::array solve_names{"sync-free", "level"};
constexpr std::array krylov_names{"cg", "gmres", "bicgstab"};
constexpr std::array preconditioning_names{"none", "jacobi", "sgs", "ilu"};
constexpr std::array bfs_names{"direction-optimizing", "top-down", "lockstep"};
constexpr std::array sssp_names{"delta-stepping", "bellman-ford"};
constexpr std::array pagerank_names{"gauss-seidel", "power"};
constexpr std::array components_names{"union-find", "label-propagation"};
constexpr std::array strong_names{"depth-first", "signatures"};
constexpr std::array forest_names{"kruskal", "boruvka"};
constexpr std::array betweenness_names{"by-source", "lanes"};
constexpr std::array community_names{"leiden", "louvain", "label-propagation"};
constexpr std::array apsp_names{"sssp", "floyd-warshall", "min-plus", "recursive"};
// Of the operations that have but one.
constexpr std::array sole_names{"jones-plassmann", "luby", "masked", "peeling", "forward"};

struct Operation {
  std::string_view title;
  detail::Names variants;
};

template <class Variant>
constexpr Operation operation{};
template <>
constexpr Operation operation<ProductVariant>{"a product with a dense vector", product_names};
template <>
constexpr Operation operation<Direction>{"a product with a sparse vector", direction_names};
template <>
constexpr Operation operation<TransposeVariant>{"transposition", transpose_names};
template <>
constexpr Operation operation<SpgemmVariant>{"a product of matrices", spgemm_names};
template <>
constexpr Operation operation<SolveVariant>{"a triangular solve", solve_names};
template <>
constexpr Operation operation<KrylovVariant>{"solve", krylov_names};
template <>
constexpr Operation operation<BfsVariant>{"bfs", bfs_names};
template <>
constexpr Operation operation<SsspVariant>{"sssp", sssp_names};
template <>
constexpr Operation operation<PageRankVariant>{"pagerank", pagerank_names};
template <>
constexpr Operation operation<ComponentsVariant>{"components", components_names};
template <>
constexpr Operation operation<StrongVariant>{"components --strong", strong_names};
template <>
constexpr Operation operation<ForestVariant>{"forest", forest_names};
template <>
constexpr Operation operation<BetweennessVariant>{"betweenness", betweenness_names};
template <>
constexpr Operation operation<CommunityVariant>{"communities", community_names};
template <>
constexpr Operation operation<ApspVariant>{"apsp", apsp_names};

template <class Variant>
Variant parse(std::string_view name) {
  if (name.empty()) return Variant{};
  return detail::choice_named<Variant>(operation<Variant>.variants, name,
                                       fmt::format("{} has no variant", operation<Variant>.title));
}

bool is_among(detail::Names names, std::string_view name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

bool is_variant(std::string_view name) {
  const std::initializer_list<detail::Names> all{
      product_names, direction_names, transpose_names,   spgemm_names,     solve_names,
      bfs_names,     sssp_names,      pagerank_names,    components_names, apsp_names,
      strong_names,  forest_names,    betweenness_names, community_names,  sole_names};
  return std::ranges::any_of(all, [&](detail::Names names) { return is_among(names, name); });
}

}  // namespace

ProductVariant parse_product_variant(std::string_view name) {
  return parse<ProductVariant>(name);
}

std::optional<Direction> parse_direction(std::string_view name) {
  if (name.empty()) return std::nullopt;
  return parse<Direction>(name);
}

TransposeVariant parse_transpose_variant(std::string_view name) {
  return parse<TransposeVariant>(name);
}

SpgemmVariant parse_spgemm_variant(std::string_view name) {
  return parse<SpgemmVariant>(name);
}

SolveVariant parse_solve_variant(std::string_view name) {
  return parse<SolveVariant>(name);
}

KrylovVariant parse_krylov_variant(std::string_view name) {
  return parse<KrylovVariant>(name);
}

Preconditioning parse_preconditioning(std::string_view name) {
  return detail::choice_named<Preconditioning>(preconditioning_names, name,
                                               "there is no preconditioner");
}

BfsVariant parse_bfs_variant(std::string_view name) {
  return parse<BfsVariant>(name);
}

SsspVariant parse_sssp_variant(std::string_view name) {
  return parse<SsspVariant>(name);
}

PageRankVariant parse_pagerank_variant(std::string_view name) {
  return parse<PageRankVariant>(name);
}

ComponentsVariant parse_components_variant(std::string_view name) {
  return parse<ComponentsVariant>(name);
}

StrongVariant parse_strong_variant(std::string_view name) {
  return parse<StrongVariant>(name);
}

ForestVariant parse_forest_variant(std::string_view name) {
  return parse<ForestVariant>(name);
}

BetweennessVariant parse_betweenness_variant(std::string_view name) {
  return parse<BetweennessVariant>(name);
}

CommunityVariant parse_community_variant(std::string_view name) {
  return parse<CommunityVariant>(name);
}

ApspVariant parse_apsp_variant(std::string_view name) {
  return parse<ApspVariant>(name);
}

std::string to_string(ProductVariant variant) {
  return product_names.at(static_cast<std::size_t>(variant));
}

std::string to_string(Direction direction) {
  return direction_names.at(static_cast<std::size_t>(direction));
}

std::string to_string(TransposeVariant variant) {
  return transpose_names.at(static_cast<std::size_t>(variant));
}

std::string to_string(SpgemmVariant variant) {
  return spgemm_names.at(static_cast<std::size_t>(variant));
}

std::string to_string(SolveVariant variant) {
  return solve_names.at(static_cast<std::size_t>(variant));
}

std::string to_string(KrylovVariant variant) {
  return krylov_names.at(static_cast<std::size_t>(variant));
}

std::string to_string(Preconditioning kind) {
  return preconditioning_names.at(static_cast<std::size_t>(kind));
}

std::string to_string(BfsVariant variant) {
  return bfs_names.at(static_cast<std::size_t>(variant));
}

std::string to_string(SsspVariant variant) {
  return sssp_names.at(static_cast<std::size_t>(variant));
}

std::string to_string(PageRankVariant variant) {
  return pagerank_names.at(static_cast<std::size_t>(variant));
}

std::string to_string(ComponentsVariant variant) {
  return components_names.at(static_cast<std::size_t>(variant));
}

std::string to_string(StrongVariant variant) {
  return strong_names.at(static_cast<std::size_t>(variant));
}

std::string to_string(ForestVariant variant) {
  return forest_names.at(static_cast<std::size_t>(variant));
}

std::string to_string(BetweennessVariant variant) {
  return betweenness_names.at(static_cast<std::size_t>(variant));
}

std::string to_string(CommunityVariant variant) {
  return community_names.at(static_cast<std::size_t>(variant));
}

std::string to_string(ApspVariant variant) {
  return apsp_names.at(static_cast<std::size_t>(variant));
}

std::vector<ProductVariant> product_variants(DeviceKind device) {
  using enum ProductVariant;
  if (device == DeviceKind::cpu)
    return {csr, csr5, bitmask, csb, symmetric, diagonals, sliced, panels};
  if (device == DeviceKind::hybrid)
    return {csr, csr_adaptive, csr5, bitmask, csb, symmetric, diagonals, sliced, panels};
  return {csr, csr_adaptive, csr5, diagonals, sliced};
}

template <class Variant>
std::optional<Variant> detail::planned_variant(const Plan& plan) {
  const std::string& name = plan.variant;
  if (name.empty() || (is_variant(name) && !is_among(operation<Variant>.variants, name)))
    return std::nullopt;
  return parse<Variant>(name);
}

template std::optional<ProductVariant> detail::planned_variant(const Plan&);
template std::optional<Direction> detail::planned_variant(const Plan&);
template std::optional<TransposeVariant> detail::planned_variant(const Plan&);
template std::optional<SpgemmVariant> detail::planned_variant(const Plan&);
template std::optional<SolveVariant> detail::planned_variant(const Plan&);
template std::optional<BfsVariant> detail::planned_variant(const Plan&);
template std::optional<SsspVariant> detail::planned_variant(const Plan&);
template std::optional<PageRankVariant> detail::planned_variant(const Plan&);
template std::optional<ComponentsVariant> detail::planned_variant(const Plan&);
template std::optional<ApspVariant> detail::planned_variant(const Plan&);

void detail::require_variant_on(ProductVariant variant, DeviceKind device) {
  if (std::ranges::count(product_variants(device), variant) > 0) return;
  if (device != DeviceKind::cpu) refuse_off_cpu(to_string(variant));
  throw Error(
      Fault::bad_input,
      fmt::format("the variant {} runs only on OpenCL; give --device opencl", to_string(variant)));
}

void detail::refuse_off_cpu(std::string_view variant) {
  throw Error(Fault::bad_input,
              fmt::format("the variant {} runs only on the CPU; give --device cpu", variant));
}

void detail::require_variant_on(TransposeVariant variant, DeviceKind device) {
  if (variant != TransposeVariant::mirror || device != DeviceKind::cpu) return;
  throw Error(Fault::bad_input, "the variant mirror is for OpenCL; the CPU has scan and atomic");
}

void detail::require_variant_for(PageRankVariant variant, DeviceKind device,
                                 bool fixed_iterations) {
  if (variant == PageRankVariant::power) return;
  detail::require(!fixed_iterations, "a fixed number of iterations needs the variant power");
  detail::require(device == DeviceKind::cpu || device == DeviceKind::hybrid,
                  "the variant gauss-seidel runs only on the CPU; give --device cpu");
}

}  // namespace skerry
