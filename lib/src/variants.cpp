#include "skerry/variants.hpp"

#include <fmt/core.h>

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
constexpr std::array transpose_names{"scan", "atomic"};
constexpr std::array spgemm_names{"two-pass", "progressive"};
constexpr std::array solve_names{"sync-free", "level"};
constexpr std::array sssp_names{"delta-stepping", "bellman-ford"};
constexpr std::array pagerank_names{"gauss-seidel", "power"};
constexpr std::array components_names{"union-find", "label-propagation"};
constexpr std::array apsp_names{"sssp", "floyd-warshall", "min-plus", "recursive"};

template <class Variant>
Variant parse(detail::Names names, std::string_view name, const std::string& operation) {
  return detail::choice_named<Variant>(names, name.empty() ? names.front() : name,
                                       operation + " has no variant");
}

}  // namespace

ProductVariant parse_product_variant(std::string_view name) {
  return parse<ProductVariant>(product_names, name, "a product with a dense vector");
}

std::optional<Direction> parse_direction(std::string_view name) {
  if (name.empty()) return std::nullopt;
  return parse<Direction>(direction_names, name, "a product with a sparse vector");
}

TransposeVariant parse_transpose_variant(std::string_view name) {
  return parse<TransposeVariant>(transpose_names, name, "transposition");
}

SpgemmVariant parse_spgemm_variant(std::string_view name) {
  return parse<SpgemmVariant>(spgemm_names, name, "a product of matrices");
}

SolveVariant parse_solve_variant(std::string_view name) {
  return parse<SolveVariant>(solve_names, name, "a triangular solve");
}

SsspVariant parse_sssp_variant(std::string_view name) {
  return parse<SsspVariant>(sssp_names, name, "sssp");
}

PageRankVariant parse_pagerank_variant(std::string_view name) {
  return parse<PageRankVariant>(pagerank_names, name, "pagerank");
}

ComponentsVariant parse_components_variant(std::string_view name) {
  return parse<ComponentsVariant>(components_names, name, "components");
}

ApspVariant parse_apsp_variant(std::string_view name) {
  return parse<ApspVariant>(apsp_names, name, "apsp");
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

std::string to_string(SsspVariant variant) {
  return sssp_names.at(static_cast<std::size_t>(variant));
}

std::string to_string(PageRankVariant variant) {
  return pagerank_names.at(static_cast<std::size_t>(variant));
}

std::string to_string(ComponentsVariant variant) {
  return components_names.at(static_cast<std::size_t>(variant));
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

void detail::require_variant_on(ProductVariant variant, DeviceKind device) {
  if (std::ranges::count(product_variants(device), variant) > 0) return;
  throw Error(Fault::bad_input,
              fmt::format("the variant {} runs only on {}", to_string(variant),
                          device == DeviceKind::cpu ? "OpenCL; give --device opencl"
                                                    : "the CPU; give --device cpu"));
}

void detail::require_variant_for(PageRankVariant variant, DeviceKind device,
                                 bool fixed_iterations) {
  if (variant == PageRankVariant::power) return;
  detail::require(!fixed_iterations, "a fixed number of iterations needs the variant power");
  detail::require(device == DeviceKind::cpu || device == DeviceKind::hybrid,
                  "the variant gauss-seidel runs only on the CPU; give --device cpu");
}

}  // namespace skerry
