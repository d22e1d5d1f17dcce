#include "opencl/dense_rows.hpp"

#include <fmt/format.h>

#include <bit>
#include <numeric>

#include "opencl/definitions.hpp"
#include "opencl/resident_side.hpp"

namespace skerry::detail::opencl {

void multiply_rows(OpenClDevice& device, const SemiringCode& code, const ResidentMatrix& a,
                   SideInput x, std::size_t width, SideOutput y) {
  constexpr std::size_t widest_load = 16;
  const std::size_t bytes = bytes_of(code.type);
  const std::size_t pack = std::gcd(width, widest_load / bytes);
  const std::size_t lanes = width / pack;
  const std::size_t height = y.items->size() / (width * bytes);
  const cl::Program program = device.build(
      definitions_of(code, false), {"values.cl", "semiring.cl", "strip.cl", "dense_rows.cl"},
      fmt::format("-DPACK={} -DVALUE_BYTES={} -DSUMS={:d} -DNUMBERED={:d}", pack, bytes,
                  x.items == nullptr, x.numbers != nullptr),
      device.group_size());
  Kernel find_tile_ends = device.kernel(program, "find_tile_ends");
  Kernel by_tiles = device.kernel(program, "multiply_tiles");
  Kernel by_rows = device.kernel(program, "multiply_rows");
  const ResidentSide factors(device, x);
  const ResidentSide sums(device, y);
  for (const Strip& strip : a.strips()) {
    const std::size_t rows = strip.rows().count;
    const std::size_t ways =
        width > 1 ? 1
                  : std::min<std::size_t>(std::bit_floor(strip.entries / (rows + 1) / 4 | 1), 32);
    const std::size_t room =
        std::min({device.info().largest_allocation, device.bytes_free() / 2, std::size_t{1} << 30});
    const std::size_t tile =
        std::max(std::max<std::size_t>(64, 16 * ways),
                 strip.entries / std::max<std::size_t>(room / (width * bytes), 1) + 1);
    const std::size_t tiles = divide_up<std::size_t>(strip.entries, tile);
    const Resident ends = device.allocate(tiles * sizeof(cl_uint));
    const Resident tile_sums = device.allocate(tiles * width * bytes);
    const std::tuple terms(strip.arguments(), factors.arguments(), to_uint(lanes), to_uint(tile));
    launch_over(device, find_tile_ends, tiles, strip.arguments(), to_uint(tile), to_uint(tiles),
                ends);
    launch_over(device, by_tiles, tiles * lanes, terms, to_uint(tiles), ends, tile_sums);
    launch_over(device, by_rows, rows * lanes * ways, terms, tile_sums, to_uint(ways),
                sums.arguments(), to_uint(height));
  }
  if (y.numbers == nullptr)
    clear_values(device, code, *y.items, a.strips().back().rows().end() * width);
}

void multiply_columns(OpenClDevice& device, const SemiringCode& code, const ResidentMatrix& a,
                      SideInput x, SideOutput y) {
  Kernel scatter = device.kernel(
      device.build(definitions_of(code, true),
                   {"values.cl", "semiring.cl", "atomic_add.cl", "strip.cl", "dense_columns.cl"},
                   "", device.group_size()),
      "multiply_columns");
  const ResidentSide factors(device, x);
  const ResidentSide sums(device, y);
  clear_values(device, code, *y.items, 0);
  for (const Strip& strip : a.strips())
    launch_over(device, scatter, strip.entries, strip.arguments(), factors.arguments(),
                sums.arguments());
}

void clear_values(OpenClDevice& device, const SemiringCode& code, Bytes& y, std::size_t first) {
  const std::size_t count = y.size() / bytes_of(code.type);
  if (first >= count) return;
  Kernel clear = device.kernel(device.build(definitions_of(code, false),
                                            {"values.cl", "semiring.cl"}, "", device.group_size()),
                               "clear");
  launch_over(device, clear, count - first, y, to_uint(first), to_uint(count - first));
}

}  // namespace skerry::detail::opencl
