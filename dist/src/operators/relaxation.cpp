// A rank relaxes the edges of its block among its own vertices and its ghosts. The ghost of a
// target offers its value to the owner when its bucket comes up, and an owner then tells the ghosts
// of that source.

#include "skerry/relaxation.hpp"

#include <fmt/format.h>

#include "operators/ghosts.hpp"
#include "operators/withheld.hpp"
#include "skerry/detail/require.hpp"

namespace skerry::detail {

class Relaxer::State {
 public:
  State(EdgeView edges, StepCode term, Loops loops, GhostedArray& values,
        const RelaxOptions& options)
      : edges_(std::move(edges)), term_(term), values_(values) {
    require_same(engine_, term);
    require(!options.reach || edges_.weight != StepType::none, "a reach needs edges with weights");
    require(std::isnormal(options.bucket_width.value_or(1)) && options.bucket_width.value_or(1) > 0,
            fmt::format("a bucket cannot be {} wide", options.bucket_width.value_or(1)));
    const Adjacency& outgoing = edges_.outgoing();
    const bool draws_cutoff = options.reach && has_room_for_incoming(outgoing);
    const Adjacency& incoming = draws_cutoff ? edges_.incoming() : outgoing;
    if (draws_cutoff) {
      first_cutoff_ =
          cutoff_ = {options.reach, grid_.world().sum(outgoing.edges()), vertices_.is_alone};
    }
    parents_ = make_array(edges_.engine, StepType::u32);
    GhostedArray& indices = engine_.indices();
    compile_leader_first(grid_, [&] {
      offered_ = Buffer<Request>(exchange_.channels());
      labels_ = &indices;
      if (local_.side(target_side(edges_)).is_remote()) label_channels();
      kernels_ = engine_.kernels().relax_kernels(
          {term, edges_.weight, loops, vertices_, sources_, outgoing, incoming,
           local_.matrix().made_symmetric && local_.has_whole_rows(), options.bucket_width,
           offered_.size(), values, *parents_, cutoff_});
    });
    // A device would have to bring all its distances to the host for that.
    if (draws_cutoff && !vertices_.is_alone && grid_.plan().device.kind == DeviceKind::cpu)
      withheld_.emplace(local_, outgoing, source_side(edges_), exchange_);
  }

  GhostedArray& parents() const { return *parents_; }
  GhostedArray& labels() const { return *labels_; }

  void start(const Vertex& source, double value) {
    const auto own = local_.find(engine_.ids().index_of(source));
    starts_.clear();
    if (own) starts_.push_back({*own, *own, value});
    restart();
  }

  void start(const GhostedArray& values) {
    require_same(engine_, values.engine);
    grid_.world().together([&] { starts_.resize(vertices_.own); });
    {
      const auto bytes = values.values.read({0, vertices_.own * bytes_of(values.type)});
      for (LocalIndex i = 0; i < vertices_.own; ++i) {
        starts_[i] = {i, i,
                      values.type == StepType::f32 ? as<float>(bytes.data())[i]
                                                   : as<double>(bytes.data())[i]};
      }
    }
    restart();
  }

  void restart() {
    require_same(engine_, term_);
    values_.is_in_search = true;
    expand_all(term_, "from", source_side(edges_));
    expand_all(term_, "to", target_side(edges_));
    cutoff_ = first_cutoff_;
    if (withheld_) withheld_->forget();
    withholds_ = false;
    rounds_.compute("reset", [&] {
      kernels_->clear();
      kernels_->offer(starts_);
    });
    count_ = 0;
  }

  bool advance() {
    double nearest = highest<double>;
    rounds_.compute("find bucket", [&] { nearest = kernels_->nearest(); });
    if (!vertices_.is_alone) nearest = rounds_.communicate("agree", [&] { return agree(nearest); });
    if (nearest == highest<double>) {
      values_.is_in_search = false;
      finish();
      return false;
    }
    if (withheld_ && withholds_ && nearest >= cutoff_.distance()) {
      rounds_.communicate("expand", [&] { withheld_->deliver(values_); });
      withholds_ = false;
    }
    // A caller that ends the search early should not find it far ahead.
    const int most = grid_.context().trace().enabled() ? 1 : std::max(count_, 64);
    int done = 1;
    rounds_.compute("relax", [&] { done = kernels_->relax(nearest, most); });
    count_ += std::min(done, std::numeric_limits<int>::max() - count_);
    if (!vertices_.is_alone) exchange();
    rounds_.next();
    return true;
  }

  int rounds() const { return count_; }

  Index waiting() {
    double count = 0;
    rounds_.compute("count", [&] { count = kernels_->active_set().vertices; });
    return grid_.world().sum(static_cast<Index>(count));
  }

  void finish() {
    rounds_.compute("note parents", [&] {
      const auto bytes = std::as_bytes(std::span(offered_parents_));
      std::ranges::copy(
          bytes, labels_->values.write({vertices_.all * sizeof(Index), bytes.size()}).begin());
      kernels_->finish();
    });
    values_.ghosts = {};
    rounds_.wait();
  }

 private:
  struct Offer {
    double value;
    Index parent;
  };

  // Returns the nearest of all ranks. Until the cutoff is settled, they also count their edges.
  double agree(double nearest) {
    const Communicator& world = grid_.world();
    if (!cutoff_.reach()) return world.min(nearest);
    struct Standing {
      double nearest;
      std::size_t edges;
    };
    std::size_t edges = 0;
    for (const Standing rank : world.allgather(Standing{nearest, cutoff_.take_untold()})) {
      nearest = std::min(nearest, rank.nearest);
      edges += rank.edges;
    }
    cutoff_.note_of_all(edges, std::exchange(last_nearest_, nearest));
    withholds_ = cutoff_.is_drawn();
    return cutoff_.is_drawn() ? std::min<double>(nearest, cutoff_.distance()) : nearest;
  }

  bool has_room_for_incoming(const Adjacency& outgoing) const {
    if (vertices_.is_alone && local_.matrix().made_symmetric) return true;
    const std::size_t bytes = outgoing.edges() * (sizeof(LocalIndex) + bytes_of(values_.type));
    const std::size_t room = std::min(grid_.context().free_memory(), grid_.device_info().memory);
    return !grid_.world().any(4 * bytes > room);
  }

  // A parent that another rank has named is numbered by its channel, after the local vertices.
  void label_channels() {
    offered_parents_ = Buffer<Index>(exchange_.channels());
    const auto indices = std::as_bytes(std::span(vertices_.indices));
    labels_ = &own_labels_.emplace(GhostedArray{
        {{grid_.device(), indices.size() + offered_parents_.size() * sizeof(Index)}, StepType::i64},
        engine_});
    std::ranges::copy(indices, labels_->values.write({0, indices.size()}).begin());
  }

  void exchange() {
    rounds_.compute("post", [&] {
      exchange_.prepare_each(kernels_->relaxed(), [&](const Request& request) {
        if (request.vertex - sources_.offset < sources_.count) return;
        // Only the owner needs a parent, and that of a ghost is always a local vertex.
        const bool is_own = request.vertex < vertices_.own;
        const Offer offer{request.distance, is_own ? unreached : vertices_.indices[request.parent]};
        if (!is_own || !withheld_ || !withholds_)
          return exchange_.post_value(request.vertex, offer);
        withheld_->note(request.vertex, offer.value);
        exchange_.post_value(request.vertex, offer,
                             [&, cutoff = cutoff_.distance()](float lightest) {
                               return offer.value + lightest <= cutoff;
                             });
      });
    });
    std::size_t count = 0;
    rounds_.communicate("exchange", [&] {
      exchange_.exchange<Offer>([&](LocalIndex vertex, LocalIndex channel, const Offer& offer) {
        if (vertex < vertices_.own) offered_parents_[channel] = offer.parent;
        offered_[count++] = {vertex, vertices_.all + channel, offer.value};
      });
    });
    rounds_.compute("accept", [&] { kernels_->offer({offered_.data(), count}); });
  }

  EdgeView edges_;
  StepCode term_;
  GhostedArray& values_;
  GraphEngine& engine_ = *edges_.engine;
  const LocalGraph& local_ = engine_.local();
  const Grid& grid_ = local_.grid();
  const LocalVertices& vertices_ = local_.vertices();
  Rounds& rounds_ = engine_.rounds();
  Extent sources_ = local_.side(source_side(edges_)).numbers();
  GhostExchange exchange_{local_, target_side(edges_), source_side(edges_),
                          sizeof(LocalIndex) + sizeof(Offer)};
  std::vector<Request> starts_;
  Buffer<Request> offered_;
  Buffer<Index> offered_parents_;  // By channel.
  SharedArray parents_;
  std::optional<GhostedArray> own_labels_;
  GhostedArray* labels_ = nullptr;
  int count_ = 0;  // The rounds of this search.
  double last_nearest_ = 0;
  Cutoff first_cutoff_;
  Cutoff cutoff_;
  std::optional<Withheld> withheld_;
  bool withholds_ = false;  // From when the ranks draw the cutoff until the first gets there.
  std::unique_ptr<RelaxKernels> kernels_;
};

Relaxer::Relaxer(EdgeView edges, StepCode term, Loops loops, GhostedArray& values,
                 const RelaxOptions& options) {
  require_plain(*edges.engine);
  state_ = std::make_unique<State>(std::move(edges), term, loops, values, options);
}

Relaxer::~Relaxer() = default;

void Relaxer::start(const Vertex& source, double value) {
  state_->start(source, value);
}

void Relaxer::start(const GhostedArray& values) {
  state_->start(values);
}

void Relaxer::restart() {
  state_->restart();
}

bool Relaxer::advance() {
  return state_->advance();
}

int Relaxer::rounds() const {
  return state_->rounds();
}

Index Relaxer::waiting() const {
  return state_->waiting();
}

void Relaxer::finish() {
  state_->finish();
}

GhostedArray& Relaxer::parents() const {
  return state_->parents();
}

GhostedArray& Relaxer::labels() const {
  return state_->labels();
}

}  // namespace skerry::detail
