// The variant `sssp`.
//
// The graph stays on its grid. Each rank settles all batches of a wave within its block, the
// vertices that have fallen tell their other copies, and that goes on until none falls. A rank then
// has the wave's distances to its own vertices, which it sends to the owners of the rows.

#include "graph/all_pairs/waves.hpp"

#include "communication/leader_first.hpp"
#include "graph/all_pairs/clusters.hpp"
#include "operators/ghost_exchange.hpp"
#include "operators/rounds.hpp"

namespace skerry::detail {
namespace {

template <class T>
class WavesOf final : public Waves {
 public:
  WavesOf(const PairProblem& problem, bool with_parents) : problem_(problem) {
    outgoing_ = shifted(graph_.outgoing(Type::f64), false);
    if (!on_cpu_) incoming_ = shifted(graph_.incoming(Type::f64), true);
    order_ = world_.concatenate<Index>(
        world_.together([&] { return in_clusters(vertices_, outgoing_, batch_lanes); }));
    batches_ = batches_that_fit();
    const double width = choose_bucket_width(graph_);
    compile_leader_first(grid_, [&] {
      Device& device = grid_.device();
      const std::size_t lanes = batches_ * vertices_.all * batch_lanes;
      distances_ = std::make_unique<Bytes>(device, lanes * sizeof(T));
      if (with_parents) parents_ = std::make_unique<Array<LocalIndex>>(device, lanes);
      marks_ = std::make_unique<Array<LocalIndex>>(device, lanes / batch_lanes);
      kernels_ = device.batch_kernels({vertices_, outgoing_, incoming_, problem.type, width,
                                       batches_, *distances_, parents_.get(), *marks_});
    });
  }

  std::size_t count() const override { return divide_up(order_.size(), batches_ * batch_lanes); }

  std::span<const Index> sources(std::size_t wave) const override {
    const auto rest = std::span(order_).subspan(wave * batches_ * batch_lanes);
    return rest.first(std::min(rest.size(), batches_ * batch_lanes));
  }

  void run(std::size_t wave, DistanceRows& rows) override {
    Rounds rounds(grid_);
    rounds.compute("start", [&] {
      std::vector<LocalIndex> own(batches_ * batch_lanes, no_vertex);
      std::ranges::transform(sources(wave), own.begin(),
                             [&](Index source) { return graph_.find(source).value_or(no_vertex); });
      kernels_->start(own);
    });
    for (bool goes_on = true; goes_on; rounds.next()) {
      rounds.compute("settle", [&] { kernels_->settle(); });
      rounds.wait();
      goes_on = !vertices_.is_alone && rounds.communicate("exchange", [&] { return exchange(); });
    }
    rounds.communicate("deliver", [&] {
      deliver(as<T>(distances_->read({0, distances_->size()}).data()), wave, rows,
              as<T>(rows.distances.data()));
      if (parents_)
        deliver(parents_->read({0, parents_->size()}).data(), wave, rows,
                reinterpret_cast<LocalIndex*>(rows.predecessors.data()));
    });
    rounds.wait();
  }

 private:
  struct News {
    std::array<T, batch_lanes> distances;
    std::array<LocalIndex, batch_lanes> parents;
  };

  Adjacency shifted(Adjacency edges, bool by_target) const {
    return world_.together([&] {
      return reweighed<T>(std::move(edges), grid_.threads(),
                          [&](std::size_t own, std::size_t other, double weight) {
                            return static_cast<T>(by_target ? problem_.shifted(other, own, weight)
                                                            : problem_.shifted(own, other, weight));
                          });
    });
  }

  // The CPU's should stay in the cache, and a device needs many to fill it.
  std::size_t batches_that_fit() const {
    const DeviceInfo& device = grid_.device_info();
    const std::size_t lanes = (vertices_.all + std::size_t{1}) * batch_lanes;
    // With the device's second copy, or with the buffers and the rows on their way.
    const std::size_t bytes = 3 * (sizeof(T) + sizeof(LocalIndex)) * lanes;
    const std::size_t row_bytes =
        2 * (sizeof(T) + sizeof(LocalIndex)) * batch_lanes * problem_.size();
    grid_.context().require_memory(static_cast<double>(bytes + row_bytes), "a batch of sources");
    std::size_t most = std::min(grid_.context().free_memory() / 4 / (bytes + row_bytes),
                                divide_up(order_.size(), batch_lanes));
    if (on_cpu_) {
      most = std::min(most, 4 * to_size(grid_.threads()));
    } else {
      most = std::min({most, (std::size_t{1} << 26) / lanes, device.memory / 2 / bytes,
                       device.largest_allocation / sizeof(T) / lanes});
    }
    return std::max<std::size_t>(world_.min(most), 1);
  }

  // Returns whether a distance has fallen on any rank.
  bool exchange() {
    const HostView<std::byte> bytes = distances_->update({0, distances_->size()});
    const HostView<LocalIndex> marks = marks_->update({0, marks_->size()});
    const HostView<LocalIndex> parents =
        parents_ ? parents_->update({0, parents_->size()})
                 : HostView<LocalIndex>(nullptr, nullptr, {}, Access::read);
    T* distances = as<T>(bytes.data());
    bool has_fallen = false;
    for (std::size_t batch = 0; batch < batches_; ++batch) {
      const std::size_t first = batch * vertices_.all;
      for (LocalIndex vertex = 0; vertex < vertices_.targets; ++vertex) {
        if (std::exchange(marks[first + vertex], 0) == 0) continue;
        News news{};
        const std::size_t at = (first + vertex) * batch_lanes;
        std::copy_n(distances + at, batch_lanes, news.distances.begin());
        if (parents_) std::copy_n(&parents[at], batch_lanes, news.parents.begin());
        exchange_.post_value(vertex, news);
      }
      exchange_.exchange<News>([&](LocalIndex vertex, LocalIndex, const News& news) {
        for (std::size_t lane = 0; lane < batch_lanes; ++lane) {
          const std::size_t at = (first + vertex) * batch_lanes + lane;
          if (news.distances[lane] >= distances[at]) continue;
          distances[at] = news.distances[lane];
          if (parents_) parents[at] = news.parents[lane];
          marks[first + vertex] = BatchSetup::waits | BatchSetup::fell;
          has_fallen = true;
        }
      });
    }
    return world_.any(has_fallen);
  }

  // Gives each source's values at the own vertices, by position, to its `pieces`.
  template <class Value>
  void unzip(const Value* lanes, std::span<Value* const> pieces) const {
    constexpr std::size_t stretch = 256;
    parallel_chunks(grid_.threads(), pieces.size(), batch_lanes,
                    [&](std::size_t first, std::size_t end) {
                      const Value* batch = lanes + first * vertices_.all;
                      for (std::size_t done = 0; done < vertices_.own; done += stretch) {
                        for (std::size_t source = first; source < end; ++source) {
                          Value* piece = pieces[source];
                          for (std::size_t i = done;
                               i < std::min<std::size_t>(done + stretch, vertices_.own); ++i)
                            piece[i] = batch[vertices_.places[i] * batch_lanes + source - first];
                        }
                      }
                    });
  }

  template <class Value>
  void deliver(const Value* lanes, std::size_t wave, const DistanceRows& rows,
               Value* result) const {
    const std::span<const Index> all = sources(wave);
    std::vector<Value*> pieces(all.size());
    std::vector<Value*> own_rows;
    std::vector<std::size_t> giving(to_size(world_.size()));
    for (const Index source : all) {
      giving[to_size(problem_.owner_of(source))] += vertices_.own;
      if (problem_.owner_of(source) == world_.rank())
        own_rows.push_back(result + start_of(rows, source));
    }
    if (vertices_.is_alone) return unzip<Value>(lanes, own_rows);

    const Partition& partition = graph_.partition();
    const std::vector<Extent> sent = Communicator::back_to_back(giving);
    const std::vector<Extent> received = world_.announce(sent);
    auto buffers = world_.together([&] {
      return std::pair(Buffer<Value>(sent.back().end()), Buffer<Value>(received.back().end()));
    });
    for (std::size_t i = all.size(); i-- > 0;) {
      const std::size_t owner = to_size(problem_.owner_of(all[i]));
      pieces[i] = buffers.first.data() + sent[owner].offset + (giving[owner] -= vertices_.own);
    }
    unzip<Value>(lanes, pieces);
    world_.all_to_all(buffers.first.data(), sent, buffers.second.data(), received);
    parallel_tasks(grid_.threads(), own_rows.size(), [&](std::size_t row) {
      for (int rank = 0; rank < world_.size(); ++rank) {
        const std::size_t length = partition.piece_size(rank);
        const Value* piece = buffers.second.data() + received[to_size(rank)].offset + row * length;
        for (std::size_t i = 0; i < length; ++i) own_rows[row][partition.index(rank, i)] = piece[i];
      }
    });
  }

  const PairProblem& problem_;
  const LocalGraph& graph_ = problem_.graph;
  const Grid& grid_ = graph_.grid();
  const Communicator& world_ = grid_.world();
  const LocalVertices& vertices_ = graph_.vertices();
  bool on_cpu_ = grid_.plan().device.kind == DeviceKind::cpu;
  GhostExchange exchange_{graph_, BlockSide::rows, BlockSide::columns,
                          sizeof(LocalIndex) + sizeof(News)};
  Adjacency outgoing_;
  Adjacency incoming_;
  std::vector<Index> order_;
  std::size_t batches_ = 1;
  std::unique_ptr<Bytes> distances_;
  std::unique_ptr<Array<LocalIndex>> parents_;
  std::unique_ptr<Array<LocalIndex>> marks_;
  std::unique_ptr<BatchKernels> kernels_;
};

}  // namespace

std::unique_ptr<Waves> Waves::of(const PairProblem& problem, bool with_parents) {
  return with_real(problem.type, [&]<class T>(T) -> std::unique_ptr<Waves> {
    return std::make_unique<WavesOf<T>>(problem, with_parents);
  });
}

}  // namespace skerry::detail
