#pragma once

#include "graph/communities/groups.hpp"

namespace skerry::detail {

/// What Leiden and Louvain do on one level. Vertices take random *turns*, and all of one turn
/// choose before any of them moves (Gottesbüren and Hamann, 2022). Weights are whole numbers. So no
/// thread's timing shows in the result. Every call is collective.
template <class Sum>
class LeidenLevel {
 public:
  LeidenLevel(GraphEngine& engine, Courier& courier, const Ties<Sum>& ties, float price)
      : engine_(engine), courier_(courier), ties_(ties), price_(price) {
    if (world().any(ties.all() >= LocalIndex{1} << 29))
      throw Error(Fault::resources, "a rank would meet 2^29 vertices or more; use more ranks");
  }

  /// Only a vertex on a border can move, and it looks again only if a neighbour has moved
  /// elsewhere. Unless the communities `have_begun`, each vertex is alone. It ends when only the
  /// `settled` share of them has moved in a sweep.
  void move(Groups<Sum>& groups, std::uint64_t salt, bool have_begun, double settled) {
    const auto& of = groups.of;
    map_local(engine_, ties_.all(),
              SKERRY_VERTEX((is_due_, has_moved_, start_, length_, neighbor_, of, have_begun), {
                uint at = start_[v];
                const uint end = at + length_[v];
                while (have_begun && at < end && of[neighbor_[at]] == of[v]) ++at;
                is_due_[v] = at < end;
                has_moved_[v] = false;
              }));
    for (int sweep = 0; sweep < most_sweeps; ++sweep) {
      if (sweep > 0 && world().size() > 1) catch_up(groups);
      salt = mix(salt + to_size(world().rank()));
      std::size_t moves = 0;
      for (LocalIndex turn = 0; turn < turns_; ++turn) {
        filter_local(
            engine_, ties_.own,
            SKERRY_VERTEX(
                (is_due_, salt, turn, turns_),
                { return is_due_[v] & (((uint)scramble(salt + v) & (turns_ - 1)) == turn); }),
            choosing_);
        choose(groups, SKERRY_EDGE((of), { return from != to ? of[from] : ~0U; }));
        moves += carry_out(groups, true);
      }
      moves = world().sum(moves);
      if (static_cast<double>(moves) <= settled * static_cast<double>(vertices_)) break;
    }
  }

  /// No vertex follows a neighbour of its own turn, which might leave at the same time. Each
  /// vertex's *zone* has its community and then its turn, so that one look tells both.
  Groups<Sum> refine(const Groups<Sum>& communities, std::uint64_t salt) {
    const auto& strength = ties_.strengths;
    const auto& community = communities.of;
    auto zone = local_array<LocalIndex>(engine_, ties_.all());
    salt = mix(salt + to_size(world().rank()));
    map_local(engine_, ties_.own, SKERRY_VERTEX((zone, salt, turns_), {
                zone[v] = (uint)scramble(salt + v) & (turns_ - 1);
              }));
    ties_.spread(courier_, zone);
    map_local(engine_, ties_.all(),
              SKERRY_VERTEX((zone, community, turns_), { zone[v] += community[v] * turns_; }));

    Groups<Sum> parts(engine_, courier_, ties_, strength);
    parts.make_room();
    const auto& part = parts.of;
    const auto& volume = parts.facts;
    for (LocalIndex turn = 0; turn < turns_; ++turn) {
      filter_local(engine_, ties_.own,
                   SKERRY_VERTEX(
                       (zone, volume, strength, turn, turns_),
                       { return ((zone[v] & (turns_ - 1)) == turn) & (volume[v] == strength[v]); }),
                   choosing_);
      choose(parts, SKERRY_EDGE((zone, part, turns_), {
               return part[from] | (0U - ((zone[from] ^ zone[to]) - 1 >= turns_ - 1));
             }));
      carry_out(parts, false);
    }
    return parts;
  }

  /// Of each own vertex, the least that it reaches within its community and its rank.
  Buffer<Address> connected_pieces(const Groups<Sum>& communities) {
    const auto& of = communities.of;
    auto parent = local_array<LocalIndex>(engine_, ties_.own);
    map_local(engine_, ties_.own, SKERRY_VERTEX((parent), { parent[v] = v; }));
    map_local(engine_, ties_.own, SKERRY_VERTEX((parent, of, start_, length_, neighbor_), {
                for (uint at = start_[v], end = at + length_[v]; at < end; ++at) {
                  if (neighbor_[at] < v && of[neighbor_[at]] == of[v])
                    unite(parent, v, neighbor_[at]);
                }
              }));
    auto root = local_array<LocalIndex>(engine_, ties_.own);
    map_local(engine_, ties_.own,
              SKERRY_VERTEX((parent, root), { root[v] = find_root(parent, v); }));
    engine_.rounds().wait();
    Buffer<Address> pieces = courier_.room<Address>(ties_.own);
    std::ranges::transform(read_local(root), pieces.begin(),
                           [&](LocalIndex v) { return courier_.own(v); });
    return pieces;
  }

 private:
  static constexpr int most_sweeps = 20;

  const Communicator& world() const { return courier_.world(); }

  // A vertex stays unless it gains more than rounding could account for.
  template <class KeyOf>
  void choose(Groups<Sum>& groups, const KeyOf& key_of) {
    const auto& strength = ties_.strengths;
    const auto& of = groups.of;
    const auto& volume = groups.facts;
    const auto gain = SKERRY_KEY((of, volume, strength, price_), {
      const bool stays = key == of[v];
      const float by_chance =
          (float)strength[v] * price_ * (float)(volume[key] - strength[v] * stays);
      return (float)value - by_chance + ((float)value + by_chance + 1) * 1e-6F * (float)stays;
    });
    choose_by_key(engine_, ties_.rows, choosing_, groups.slots(), key_of, gain, groups.wanted);
  }

  // Returns how many own vertices have moved.
  std::size_t carry_out(Groups<Sum>& groups, bool wakes) {
    const auto& strength = ties_.strengths;
    const auto& wanted = groups.wanted;
    auto& of = groups.of;
    auto& volume = groups.facts;
    const VertexList& ghosts = groups.share();
    filter_local(engine_, choosing_,
                 SKERRY_VERTEX((of, wanted, is_due_),
                               {
                                 is_due_[v] = false;
                                 return wanted[v] != of[v];
                               }),
                 moving_);
    const auto moves = SKERRY_VERTEX((of, wanted, volume, strength, has_moved_), {
      atomic_add(volume[of[v]], 0 - strength[v]);
      atomic_add(volume[wanted[v]], strength[v]);
      of[v] = wanted[v];
      has_moved_[v] = true;
    });
    map_local(engine_, moving_, moves);
    map_local(engine_, ghosts, moves);
    if (wakes) wake_neighbors(groups);
    engine_.rounds().next();
    return moving_.count;
  }

  // The others get a mark that no one reads, which costs less than a branch. A hub wakes none,
  // since all would wait for it; they look again on the next level.
  void wake_neighbors(const Groups<Sum>& groups) {
    const auto& of = groups.of;
    const LocalIndex all = ties_.all();
    map_local(engine_, moving_, SKERRY_VERTEX((start_, length_, neighbor_, of, is_due_, all), {
                const uint own = of[v];
                if (length_[v] > 4096) return;
                for (uint at = start_[v], end = at + length_[v]; at < end; ++at) {
                  const uint other = neighbor_[at];
                  poke(is_due_[other + (of[other] == own) * (all + v - other)], true);
                }
              }));
  }

  // A rank sees only the moves of its ghosts, and has no rows for those.
  void catch_up(Groups<Sum>& groups) {
    const auto& of = groups.of;
    const LocalIndex own = ties_.own;
    map_local(engine_, own,
              SKERRY_VERTEX((start_, length_, neighbor_, of, is_due_, has_moved_, own), {
                for (uint at = start_[v], end = at + length_[v]; at < end && !is_due_[v]; ++at) {
                  const uint other = neighbor_[at];
                  if (other >= own && has_moved_[other] && of[other] != of[v]) is_due_[v] = true;
                }
              }));
    map_local(engine_, ties_.all(), SKERRY_VERTEX((has_moved_), { has_moved_[v] = false; }));
    groups.make_room();
    add_up_volumes(groups, ties_);
  }

  GraphEngine& engine_;
  Courier& courier_;
  const Ties<Sum>& ties_;
  const VertexArray<LocalIndex>& start_ = ties_.rows.starts;
  const VertexArray<LocalIndex>& length_ = ties_.rows.lengths;
  const VertexArray<LocalIndex>& neighbor_ = ties_.rows.neighbors;
  float price_;  // The resolution over the strength of all vertices.
  std::size_t vertices_ = world().sum(std::size_t{ties_.own});
  // A power of two. The fewer the vertices, the more it matters that they see each other's moves.
  LocalIndex turns_ = vertices_ > 20'000 ? 4 : 16;
  VertexArray<bool> is_due_ = local_array<bool>(engine_, 2 * std::size_t{ties_.all()});
  VertexArray<bool> has_moved_ = local_array<bool>(engine_, ties_.all());
  VertexList choosing_ = local_list(engine_, ties_.own);
  VertexList moving_ = local_list(engine_, ties_.own);
};

}  // namespace skerry::detail
