#include "graph/all_pairs/tiled_matrix.hpp"

#include <cmath>
#include <cstring>

#include "communication/leader_first.hpp"
#include "communication/transfers.hpp"
#include "skerry/detail/router.hpp"

namespace skerry::detail {
namespace {

// The terms of a product that travel together.
constexpr std::size_t stage_depth = 8;

// Those of some tiles that fall to a rank of a line of the grid, by its own numbers.
Extent own_part(Extent tiles, int rank, int ranks) {
  const auto before = [&](std::size_t end) {
    return (end + to_size(ranks - 1 - rank)) / to_size(ranks);
  };
  return {before(tiles.offset), before(tiles.end()) - before(tiles.offset)};
}

Extent own_part(Extent tiles, const Communicator& line) {
  return own_part(tiles, line.rank(), line.size());
}

}  // namespace

TiledMatrix::TiledMatrix(const PairProblem& problem)
    : problem_(problem),
      side_(divide_up(problem.size(), tile_side)),
      rows_(own_part({0, side_}, down_).count),
      columns_(own_part({0, side_}, across_).count) {
  grid_.world().together([&] {
    tiles_ = Buffer<std::byte>(rows_ * columns_ * tile_bytes_);
    left_panel_ = Buffer<std::byte>(across_.size() > 1 ? rows_ * stage_depth * tile_bytes_ : 0);
    right_panel_ = Buffer<std::byte>(down_.size() > 1 ? columns_ * stage_depth * tile_bytes_ : 0);
  });
  with_real(problem.type, [&]<class T>(T) { fill<T>(); });
  compile_leader_first(grid_, [&] {
    kernels_ = grid_.device().tile_kernels({problem.type, rows_, columns_, tiles_});
  });
}

double TiledMatrix::bytes_for(const PairProblem& problem) {
  const Extent all{0, divide_up(problem.size(), tile_side)};
  const auto rows = static_cast<double>(own_part(all, problem.grid().along_column()).count);
  const auto columns = static_cast<double>(own_part(all, problem.grid().along_row()).count);
  const auto depth = static_cast<double>(std::min(stage_depth, all.count));
  const double panels = problem.grid().world().size() > 1 ? 2 : 1;
  const auto tile_bytes = static_cast<double>(tile_size * bytes_of(problem.type));
  const double tiles = rows * columns * tile_bytes;
  // Blocks that are streamed through a device pass through the host's memory too.
  const DeviceInfo& device = problem.grid().device_info();
  const auto window = static_cast<double>(std::min(device.memory, device.largest_allocation));
  const bool may_stream = problem.grid().plan().device.kind != DeviceKind::cpu && window < tiles;
  return tiles + panels * depth * (rows + columns) * tile_bytes + (may_stream ? window : 0);
}

template <class T>
void TiledMatrix::fill() {
  struct Arc {
    LocalIndex from;
    LocalIndex to;
    T weight;
  };
  const std::size_t height = to_size(down_.size());
  const std::size_t width = to_size(across_.size());
  const auto rank_of = [&](const Arc& arc) {
    return static_cast<int>(arc.from / tile_side % height * width + arc.to / tile_side % width);
  };
  T* tiles = as<T>(tiles_.data());
  const auto place = [&](const Arc& arc) {
    const std::size_t tile =
        static_cast<LocalIndex>(arc.from / tile_side) / static_cast<LocalIndex>(height) * columns_ +
        arc.to / tile_side / width;
    tiles[tile * tile_size + arc.from % tile_side * tile_side + arc.to % tile_side] = arc.weight;
  };
  const LocalVertices& vertices = problem_.graph.vertices();
  const Adjacency incoming = problem_.graph.incoming(Type::f64);
  const auto for_each_into = [&](LocalIndex vertex, auto&& visit) {
    const auto* weights = incoming.weights<double>(vertex);
    for (const LocalIndex from : incoming.neighbors(vertex)) {
      visit(Arc{static_cast<LocalIndex>(vertices.indices[from]),
                static_cast<LocalIndex>(vertices.indices[vertex]),
                static_cast<T>(problem_.shifted(from, vertex, weights ? *weights++ : 1))});
    }
  };

  const Communicator& world = grid_.world();
  parallel_for(grid_.threads(), rows_ * columns_ * tile_size,
               [&](std::size_t i) { tiles[i] = highest<T>; });
  if (vertices.is_alone) {
    parallel_chunks(grid_.threads(), vertices.own, tile_side,
                    [&](std::size_t first, std::size_t end) {
                      for (; first < end; ++first) for_each_into(vertices.places[first], place);
                    });
  }
  Router router(world, grid_.threads());
  std::vector<Arc> batch;
  for (LocalIndex next = 0; !vertices.is_alone && world.any(next < vertices.targets);
       batch.clear()) {
    world.together([&] {
      while (next < vertices.targets && batch.size() < 1 << 18)
        for_each_into(next++, [&](const Arc& arc) { batch.push_back(arc); });
    });
    std::ranges::for_each(router.send(
                              batch.size(), [&](std::size_t i) { return rank_of(batch[i]); },
                              [&](std::size_t i, int) { return batch[i]; }),
                          place);
  }
  for (LocalIndex vertex = 0; vertex < side_ * tile_side; ++vertex) {
    if (const Arc stay{vertex, vertex, 0}; rank_of(stay) == world.rank()) place(stay);
  }
}

void TiledMatrix::close(std::size_t tile) {
  const Extent row = own_part({tile, 1}, down_);
  const Extent column = own_part({tile, 1}, across_);
  if (row.count > 0 && column.count > 0)
    rounds_.compute("close tile", [&] { kernels_->close(row.offset * columns_ + column.offset); });
}

void TiledMatrix::multiply(Extent rows, Extent inner, Extent columns) {
  if (rows.count == 0 || columns.count == 0) return;
  const TileBlock target{own_part(rows, down_), own_part(columns, across_)};
  const std::size_t step = grid_.world().size() == 1 ? inner.count : stage_depth;
  for (std::size_t first = inner.offset; first < inner.end(); first += step) {
    const Extent stage{first, std::min(step, inner.end() - first)};
    const TileFactor left = share(across_, {nullptr, target.rows.offset * columns_, columns_, 1},
                                  target.rows.count, stage, left_panel_);
    const TileFactor right = share(down_, {nullptr, target.columns.offset, 1, columns_},
                                   target.columns.count, stage, right_panel_);
    rounds_.compute("multiply", [&] { kernels_->multiply(target, left, right, stage.count); });
    rounds_.next();
  }
  // A closure or a squaring has a product for each triple of tiles.
  products_done_ += static_cast<double>(rows.count * inner.count * columns.count);
  grid_.context().progress("multiplying tiles", std::fmod(products_done_ / std::pow(side_, 3), 1));
}

// Each term's owner gives its `count` tiles to the others of a line of the grid.
TileFactor TiledMatrix::share(const Communicator& line, TileFactor own, std::size_t count,
                              Extent inner, Buffer<std::byte>& panel) {
  if (line.size() == 1) return own.from(0, inner.offset);
  rounds_.communicate("share tiles", [&] {
    Transfers transfers(line);
    for (std::size_t term = inner.offset; term < inner.end(); ++term) {
      const std::span<std::byte> strip(&panel[(term - inner.offset) * count * tile_bytes_],
                                       count * tile_bytes_);
      const auto owner = static_cast<int>(term % to_size(line.size()));
      if (owner != line.rank()) {
        transfers.receive(owner, strip);
        continue;
      }
      for (std::size_t i = 0; i < count; ++i) {
        const Extent bytes{own.at(i, term / to_size(line.size())) * tile_bytes_, tile_bytes_};
        const HostView<const std::byte> tile(tiles_.data(), kernels_->memory(), bytes,
                                             Access::read);
        std::ranges::copy(tile, &strip[i * tile_bytes_]);
      }
      for (int ahead = 1; ahead < line.size(); ++ahead)
        transfers.send((owner + ahead) % line.size(), strip);
    }
    transfers.wait();
  });
  return {panel.data(), 0, 1, count};
}

TileTallies TiledMatrix::tallies() {
  TileTallies own;
  rounds_.compute("count", [&] { own = kernels_->tallies(); });
  rounds_.wait();
  const Communicator& world = grid_.world();
  return {world.sum(own.products), world.any(own.has_fallen), world.max(own.copy_seconds)};
}

void TiledMatrix::move_into(DistanceRows& rows) && {
  rounds_.compute("fetch", [&] {
    const HostView<const std::byte> fetched(tiles_.data(), kernels_->memory(), {0, tiles_.size()},
                                            Access::read);
  });
  rounds_.wait();
  kernels_.reset();
  for (std::size_t band = 0; band < divide_up(side_, to_size(down_.size())); ++band) {
    move_band(band, rows);
    tiles_.release_front(std::min(band + 1, rows_) * columns_ * tile_bytes_);
  }
}

// A band is one of the rank's rows of tiles. Each line of a tile goes to the owner of its row.
void TiledMatrix::move_band(std::size_t band, DistanceRows& rows) {
  const std::size_t size = problem_.size();
  const std::size_t width = to_size(across_.size());
  const std::size_t value = bytes_of(problem_.type);
  const std::size_t line = tile_side * value;
  const std::size_t top = (band * to_size(down_.size()) + to_size(down_.rank())) * tile_side;
  const Extent sources{top, std::min(top + tile_side, std::max(size, top)) - top};
  const auto source_at = [&](std::size_t i, std::size_t rank) {
    return (own_part(sources, static_cast<int>(rank), across_.size()).offset + i) * width + rank;
  };
  const auto line_of = [&](std::size_t source, std::size_t tile) {
    return &tiles_[(band * columns_ + tile) * tile_bytes_ + (source - top) * line];
  };

  const std::size_t own = own_part(sources, across_).count;
  std::vector<std::size_t> giving(width);
  std::vector<std::size_t> getting(width);
  for (int rank = 0; rank < across_.size() && width > 1; ++rank) {
    giving[to_size(rank)] = own_part(sources, rank, across_.size()).count * columns_;
    getting[to_size(rank)] = own * own_part({0, side_}, rank, across_.size()).count;
  }
  const auto sent = in_bytes(Communicator::back_to_back(giving), line);
  const auto received = in_bytes(Communicator::back_to_back(getting), line);
  Buffer<std::byte> outgoing;
  Buffer<std::byte> incoming;
  grid_.world().together([&] {
    outgoing = Buffer<std::byte>(sent.back().end());
    incoming = Buffer<std::byte>(received.back().end());
  });
  for (std::size_t rank = 0; rank < width; ++rank) {
    for (std::size_t i = 0; i < giving[rank]; ++i) {
      std::memcpy(&outgoing[sent[rank].offset + i * line],
                  line_of(source_at(i / columns_, rank), i % columns_), line);
    }
  }
  across_.all_to_all(outgoing.data(), sent, incoming.data(), received);

  parallel_tasks(grid_.threads(), own, [&](std::size_t i) {
    const std::size_t source = source_at(i, to_size(across_.rank()));
    std::byte* row = &rows.distances[start_of(rows, static_cast<Index>(source)) * value];
    for (std::size_t tile = 0; tile < side_; ++tile) {
      const Extent part = received[tile % width];
      const std::byte* from =
          width == 1 ? line_of(source, tile)
                     : &incoming[part.offset + i * (part.count / own) + tile / width * line];
      std::memcpy(row + tile * line, from, std::min(line, size * value - tile * line));
    }
  });
}

}  // namespace skerry::detail
