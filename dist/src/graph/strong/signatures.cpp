// Strong components by signatures (after Alabandi, Sands, Biros and Burtscher, 2023).
//
// Each vertex has a random key, and finds the highest key *above* it, among those that reach it,
// and the highest *below* it. All members of a component find the same two. Where those are one
// key, its vertex is a member too, and the component is complete. The other vertices are split into
// parts by their two keys, and start again within those. As in quicksort, about log n such phases
// suffice.
//
// A key can be turned back into its vertex, whose own keys then pass on at once. So a chain takes
// few rounds.

#include "graph/strong/method.hpp"

namespace skerry::detail {
namespace {

class Signatures final : public StrongComponents::Method {
 public:
  explicit Signatures(const Graph& graph) : Method(graph), graph_(graph) {}

  int run() override {
    engine_.rounds().restart();
    part_.fill(1);
    const auto vertices = static_cast<double>(graph_.vertices());
    std::uint64_t salt = 0;
    for (Index left = graph_.vertices(); left > 0; left = split(salt)) {
      graph_.context().progress("splitting", 1 - static_cast<double>(left) / vertices);
      draw_keys(salt = mix(salt + 1));
      while (spread_keys(salt)) continue;
    }
    const int rounds = engine_.rounds().count();
    name_components();
    return rounds;
  }

 private:
  // The one undoes a multiplication by the other.
  static constexpr std::uint64_t spin = 0x9e3779b97f4a7c15;
  static constexpr std::uint64_t unspin = 0xf1de83e19937733d;
  static_assert(spin * unspin == 1);

  void draw_keys(std::uint64_t salt) {
    vertex_map(graph_, SKERRY_VERTEX((part_, above_, below_, seen_, first_, salt, spin), {
                 if (part_[v] == 0) return;
                 above_[v] = below_[v] = ((first_ + v) ^ salt) * spin;
                 seen_[v] = 2 * above_[v];
               }));
    sync(part_);
    sync(above_);
    sync(below_);
  }

  // Returns whether any key has risen. Asking that costs more than a local round.
  bool spread_keys(std::uint64_t salt) {
    constexpr int local_rounds = 3;
    for (int round = 0; round < local_rounds; ++round) {
      visit_edges(edges_,
                  SKERRY_EDGE((part_, above_, below_),
                              {
                                if (part_[from] != part_[to]) return;
                                atomic_max(above_[to], peek(above_[from]));
                                atomic_max(below_[from], peek(below_[to]));
                              }),
                  SKERRY_VERTEX((part_), { return part_[v] != 0; }));
      map_local(engine_, own_, SKERRY_VERTEX((part_, above_, below_, first_, own_, salt, unspin), {
                  if (part_[v] == 0) return;
                  const ulong up = (peek(above_[v]) * unspin ^ salt) - first_;
                  const ulong down = (peek(below_[v]) * unspin ^ salt) - first_;
                  if (up < own_) atomic_max(above_[v], peek(above_[up]));
                  if (down < own_) atomic_max(below_[v], peek(below_[down]));
                  if (up < own_) atomic_max(below_[up], peek(below_[v]));
                  if (down < own_) atomic_max(above_[down], peek(above_[v]));
                }));
      engine_.rounds().next();
    }
    for (VertexArray<std::uint64_t>* keys : {&above_, &below_}) {
      if (!engine_.vertices().is_alone) jump_across_ranks(*keys, salt);
      sync<Reduction::max>(*keys);
    }
    const auto& above = above_;
    const auto& below = below_;
    return reduce<Reduction::max>(graph_, SKERRY_VERTEX((part_, above, below, seen_), {
                                    if (part_[v] == 0 || seen_[v] == above[v] + below[v]) return 0;
                                    seen_[v] = above[v] + below[v];
                                    return 1;
                                  })) > 0;
  }

  void jump_across_ranks(VertexArray<std::uint64_t>& array, std::uint64_t salt) {
    engine_.rounds().wait();
    const auto keys = update_local(array);
    const auto parts = read_local(part_);
    Buffer<Address> addresses = courier_.room<Address>(own_);
    Buffer<std::uint64_t> theirs = courier_.room<std::uint64_t>(own_);
    for (LocalIndex v = 0; v < own_; ++v)
      addresses[v] = parts[v] != 0 ? keys[v] * unspin ^ salt : nowhere;
    engine_.rounds().communicate("jump",
                                 [&] { courier_.read(addresses, keys.data(), theirs.data()); });
    for (LocalIndex v = 0; v < own_; ++v) keys[v] = std::max(keys[v], theirs[v]);
  }

  // Two parts that get one number by chance lose nothing but time. Returns how many vertices are
  // left, and leaves each of the others with the address of a member of its component.
  Index split(std::uint64_t salt) {
    return reduce<Reduction::sum>(
        graph_, SKERRY_VERTEX((part_, above_, below_, seen_, salt, unspin), {
          if (part_[v] == 0) return 0;
          const bool is_complete = above_[v] == below_[v];
          part_[v] = is_complete ? 0 : (uint)scramble(scramble(above_[v]) + below_[v]) | 1;
          seen_[v] = above_[v] * unspin ^ salt;
          return is_complete ? 0 : 1;
        }));
  }

  void name_components() {
    if (engine_.vertices().is_alone) {
      part_.fill(no_key);
      map_local(engine_, own_, SKERRY_VERTEX((part_, seen_, position_), {
                  atomic_min(part_[seen_[v]], position_[v]);
                }));
      return labels.keep(SKERRY_VERTEX((part_, seen_), { return part_[seen_[v]]; }));
    }
    {
      const auto pivots = read_local(seen_);
      const auto names = write_local(name_);
      engine_.rounds().wait();
      std::copy_n(engine_.vertices().indices.begin(), own_, names.begin());
      take_least(courier_, pivots.first(own_), own_, names.data());
    }
    labels.keep(SKERRY_VERTEX((name_), { return name_[v]; }));
  }

  Graph graph_;
  GraphEngine& engine_ = *graph_.engine();
  Courier courier_{graph_.grid()};
  Edges<> edges_ = edges_at_hand(graph_);
  LocalIndex own_ = engine_.vertices().own;
  Address first_ = courier_.own(0);
  VertexArray<LocalIndex> part_{graph_};  // 0 once its component is complete.
  VertexArray<std::uint64_t> above_{graph_};
  VertexArray<std::uint64_t> below_{graph_};
  VertexArray<std::uint64_t> seen_{graph_};  // The sum of those two when they were last looked at.
  const VertexArray<LocalIndex> position_ = positions_of(engine_);
  VertexArray<Index> name_ = local_array<Index>(engine_, engine_.vertices().is_alone ? 0 : own_);
};

}  // namespace

std::unique_ptr<StrongComponents::Method> strong_by_signatures(const Graph& graph) {
  return std::make_unique<Signatures>(graph);
}

}  // namespace skerry::detail
