// The tiles stay on the device if they fit. Otherwise each block of a product's target goes there
// once, and the factors' tiles follow it a few terms at a time.

#include <fmt/format.h>

#include <chrono>
#include <cmath>
#include <cstring>

#include "opencl/resident_graph.hpp"
#include "skerry/detail/all_pairs_kernels.hpp"
#include "skerry/detail/parallel.hpp"

namespace skerry::detail::opencl {
namespace {

constexpr std::size_t most_terms = 8;

// How the device's memory is shared out, in tiles.
struct Room {
  bool streams;
  std::size_t side;   // The most rows, and columns, in a block of the target.
  std::size_t terms;  // Of a factor at a time. Each has its copy, and both share an inbox.

  static Room of(const OpenClDevice& device, const TileSetup& setup) {
    constexpr std::size_t reserve = 4096;
    const std::size_t free =
        (std::max(device.bytes_free(), reserve) - reserve) / setup.tile_bytes();
    const std::size_t in_one = device.info().largest_allocation / setup.tile_bytes();
    const std::size_t tiles = setup.rows * setup.columns;
    const std::size_t longer = std::max({setup.rows, setup.columns, std::size_t{1}});
    for (std::size_t terms = most_terms; terms > 0; terms /= 2) {
      if (std::max(tiles, longer * terms) <= in_one && tiles + 3 * longer * terms <= free)
        return {false, longer, terms};
    }
    std::size_t side = longer;
    const auto terms = [&] { return std::clamp<std::size_t>(side / 4, 1, most_terms); };
    while (side > 1 && (side * side > in_one || side * (side + 3 * terms()) > free)) --side;
    return {true, side, terms()};
  }
};

struct FactorCopy {
  FactorCopy(OpenClDevice& device, std::size_t count, std::size_t tile_bytes)
      : tiles(device.allocate(count * tile_bytes)),
        finite(device.allocate(count * sizeof(cl_uint))) {}

  Resident tiles;
  Resident finite;
};

class OpenClTileKernels final : public TileKernels {
 public:
  OpenClTileKernels(OpenClDevice& device, const TileSetup& setup, int threads)
      : device_(device), setup_(setup), threads_(threads) {
    if (resident_) resident_->send(setup.tiles.size());
    tallies_.write({0, 1}).front() = {};
  }

  bool streams() const override { return room_.streams; }
  DeviceMemory* memory() override { return resident_.get(); }

  void close(std::size_t tile) override {
    const TileBlock block{{tile / setup_.columns, 1}, {tile % setup_.columns, 1}};
    work_on(block, [&](const Memory* tiles, std::size_t first, std::size_t) {
      device_.launch(close_, 1, tiles, to_uint(first));
    });
  }

  void multiply(TileBlock target, TileFactor left, TileFactor right, std::size_t depth) override {
    for (const Extent rows : cut(target.rows.count)) {
      for (const Extent columns : cut(target.columns.count)) {
        multiply_block({{target.rows.offset + rows.offset, rows.count},
                        {target.columns.offset + columns.offset, columns.count}},
                       left.from(rows.offset, 0), right.from(columns.offset, 0), depth);
      }
    }
  }

  TileTallies tallies() override {
    const Tallies counted = std::exchange(tallies_.update({0, 1}).front(), {});
    return {std::uint64_t{counted.high_products} << 32 | counted.low_products, counted.fallen != 0,
            std::exchange(copy_seconds_, 0)};
  }

 private:
  struct Tallies {
    cl_uint fallen;
    cl_uint low_products;
    cl_uint high_products;
  };

  std::vector<Extent> cut(std::size_t count) const {
    const std::size_t parts = divide_up(count, room_.side);
    std::vector<Extent> extents;
    for (std::size_t i = 0; i < parts; ++i)
      extents.push_back({i * count / parts, (i + 1) * count / parts - i * count / parts});
    return extents;
  }

  void multiply_block(TileBlock block, TileFactor left, TileFactor right, std::size_t depth) {
    const std::size_t patches = tile_size / (64 * edge_ * edge_);
    work_on(block, [&](const Memory* tiles, std::size_t first, std::size_t pitch) {
      for (std::size_t done = 0; done < depth; done += room_.terms) {
        const std::size_t terms = std::min(room_.terms, depth - done);
        copy(left.from(0, done), block.rows.count, terms, left_);
        copy(right.from(0, done), block.columns.count, terms, right_);
        device_.launch(multiply_, block.rows.count * block.columns.count * patches, tiles,
                       to_uint(first), to_uint(pitch), to_uint(block.columns.count), to_uint(terms),
                       left_.tiles, left_.finite, right_.tiles, right_.finite, tallies_);
      }
    });
  }

  // Calls `work(tiles, first, pitch)` while the block is on the device.
  template <class Work>
  void work_on(TileBlock block, Work work) {
    const TileFactor own{nullptr, block.rows.offset * setup_.columns + block.columns.offset,
                         setup_.columns, 1};
    if (resident_) return work(resident_.get(), own.first, own.along);
    const std::size_t width = block.columns.count;
    send(own, block.rows.count, width, window_);
    work(static_cast<const Memory*>(window_.memory()), 0, width);
    timed([&] {
      const auto tiles = window_.read({0, block.rows.count * width * bytes_});
      parallel_tasks(threads_, block.rows.count * width, [&](std::size_t i) {
        std::memcpy(&setup_.tiles[own.at(i / width, i % width) * bytes_], &tiles[i * bytes_],
                    bytes_);
      });
    });
  }

  void copy(TileFactor factor, std::size_t lines, std::size_t terms, const FactorCopy& to) {
    const Memory* from = resident_.get();
    if (!resident_ || factor.foreign != nullptr) {
      send(factor, lines, terms, inbox_);
      factor = {nullptr, 0, terms, 1};
      from = static_cast<const Memory*>(inbox_.memory());
    }
    device_.launch(copy_, lines * terms, from, to_uint(factor.first), to_uint(factor.along),
                   to_uint(factor.deep), to_uint(terms), cl_uint{&to == &left_}, to.tiles,
                   to.finite);
  }

  void send(TileFactor factor, std::size_t lines, std::size_t terms, Bytes& to) {
    const std::byte* from = factor.foreign != nullptr ? factor.foreign : setup_.tiles.data();
    timed([&] {
      const auto tiles = to.write({0, lines * terms * bytes_});
      parallel_tasks(threads_, lines * terms, [&](std::size_t i) {
        std::memcpy(&tiles[i * bytes_], from + factor.at(i / terms, i % terms) * bytes_, bytes_);
      });
    });
  }

  template <class Copy>
  void timed(Copy copy) {
    using Clock = std::chrono::steady_clock;
    device_.drain();
    const Clock::time_point start = Clock::now();
    copy();
    device_.drain();
    copy_seconds_ += std::chrono::duration<double>(Clock::now() - start).count();
  }

  cl::Program build() const {
    const bool single = setup_.type == Type::f32;
    return build_graph_program(device_, setup_.type, {"tiles.cl"},
                               fmt::format("-DTILE={} -DEDGE={} -DSTEP={} -DValue4={}4", tile_side,
                                           edge_, single ? 16 : 8, single ? "float" : "double"),
                               edge_ * edge_);
  }

  OpenClDevice& device_;
  TileSetup setup_;
  int threads_;
  std::size_t bytes_ = setup_.tile_bytes();
  std::size_t edge_ = std::bit_floor(to_size(std::sqrt(device_.group_size())));
  cl::Program program_ = build();
  Kernel close_ = device_.kernel(program_, "close_tile");
  Kernel copy_ = device_.kernel(program_, "copy_factor");
  Kernel multiply_ = device_.kernel(program_, "multiply_tiles");
  Room room_ = Room::of(device_, setup_);
  Resident resident_ = room_.streams ? nullptr : device_.result_in(setup_.tiles);
  Bytes window_{device_, room_.streams ? room_.side* room_.side* bytes_ : 0};
  Bytes inbox_{device_, room_.side* room_.terms* bytes_};
  FactorCopy left_{device_, room_.side* room_.terms, bytes_};
  FactorCopy right_{device_, room_.side* room_.terms, bytes_};
  Array<Tallies> tallies_{device_, 1};
  double copy_seconds_ = 0;
};

}  // namespace

std::unique_ptr<TileKernels> OpenClDevice::tile_kernels(const TileSetup& setup) {
  return std::make_unique<OpenClTileKernels>(*this, setup, threads_);
}

}  // namespace skerry::detail::opencl
