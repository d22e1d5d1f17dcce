#pragma once

#include "graph/communities/ties.hpp"

namespace skerry::detail {

/// Which group each local vertex is in. A group has the address of some vertex, which need not be
/// a member. Steps know it by a *slot*: that vertex's local number, or a later one if it has none.
/// Each slot has a `fact`, such as the group's volume. All but the accessors is collective.
template <class Fact>
class Groups {
 public:
  /// Each vertex is alone, with its own fact.
  template <class Sum, class Given>
  Groups(GraphEngine& engine, Courier& courier, const WholeRows<Sum>& graph,
         const VertexArray<Given>& given)
      : of(local_array<LocalIndex>(engine, graph.all())),
        wanted(local_array<LocalIndex>(engine, graph.all())),
        facts(local_array<Fact>(engine, graph.all())),
        engine_(engine),
        courier_(courier),
        own_(graph.own),
        ghosts_(graph.ghosts.size()),
        remote_(graph.ghosts),
        news_(local_list(engine, ghosts_)) {
    map_local(engine, graph.all(), SKERRY_VERTEX((of, wanted, facts, given), {
                of[v] = wanted[v] = v;
                facts[v] = given[v];
              }));
    engine.rounds().wait();  // The host is about to follow these.
    if (!is_alone()) subscribe();
  }

  LocalIndex slots() const { return own_ + remote_.size(); }
  std::span<const Address> remote() const { return remote_.addresses(); }
  Address address_of(LocalIndex slot) const {
    return slot < own_ ? courier_.own(slot) : remote()[slot - own_];
  }

  /// Those of the own vertices' groups.
  Buffer<Address> addresses() const {
    Buffer<Address> all = courier_.room<Address>(own_);
    const auto slots = read_local(of);
    engine_.rounds().wait();
    parallel_for(engine_.grid().threads(), own_,
                 [&](std::size_t v) { all[v] = address_of(slots[v]); });
    return all;
  }

  /// Puts the own vertices into the groups at some addresses, whose facts then need room.
  void assign(std::span<const Address> addresses) {
    Buffer<Address> of_ghosts = courier_.room<Address>(ghosts_);
    courier_.read(remote().first(ghosts_), addresses.data(), of_ghosts.data());
    courier_.world().together([&] {
      const auto slots = write_local(of);
      parallel_for(is_alone() ? engine_.grid().threads() : 1, slots.size(), [&](std::size_t v) {
        slots[v] = slot_for(v < own_ ? addresses[v] : of_ghosts[v - own_]);
      });
      for (Channel& channel : channels_) channel.told = slots[channel.vertex];
    });
    map_local(engine_, own_ + ghosts_, SKERRY_VERTEX((of, wanted), { wanted[v] = of[v]; }));
  }

  /// For each ghost to bring news of one more group.
  void make_room() {
    if (!courier_.world().any(slots() + ghosts_ > size_of(facts))) return;
    const VertexArray<Fact> old =
        std::exchange(facts, local_array<Fact>(engine_, slots() + 2 * std::size_t{ghosts_}));
    map_local(engine_, size_of(old), SKERRY_VERTEX((facts, old), { facts[v] = old[v]; }));
  }

  /// Tells the ghosts what their owners have newly `wanted`, and returns those that have heard.
  const VertexList& share() {
    if (is_alone()) return news_;
    return *engine_.rounds().communicate("share", [&] { return &exchange_news(); });
  }

  /// Joins what all ranks have for each group, by slot, and gives them all the result.
  template <class T, class Join>
  void agree(T* by_slot, Join join) {
    courier_.combine(remote(), by_slot + own_, by_slot, join);
    courier_.read(remote(), by_slot, by_slot + own_);
  }

  VertexArray<LocalIndex> of;
  VertexArray<LocalIndex> wanted;  ///< The same, but for the vertices that are about to move.
  VertexArray<Fact> facts;

 private:
  // From an own vertex to one of its ghosts.
  struct Channel {
    LocalIndex vertex;
    LocalIndex told;
    Address ghost;
  };

  struct News {
    Address group;
    Fact fact;
    LocalIndex ghost;
  };

  bool is_alone() const { return courier_.world().size() == 1; }

  LocalIndex slot_for(Address group) {
    return courier_.is_own(group) ? number_in(group) : own_ + remote_.add(group);
  }

  void subscribe() {
    const auto arrived = courier_.router().send(
        ghosts_, [&](std::size_t k) { return rank_in(remote()[k]); },
        [&](std::size_t k, int) {
          return Channel{number_in(remote()[k]), number_in(remote()[k]), courier_.own(own_ + k)};
        });
    courier_.world().together([&] {
      channels_.assign(arrived.begin(), arrived.end());
      changed_.reserve(channels_.size());
    });
  }

  const VertexList& exchange_news() {
    const auto slots_wanted = update_local(wanted);
    const auto known = update_local(facts);
    changed_.clear();
    for (Channel& channel : channels_) {
      if (std::exchange(channel.told, slots_wanted[channel.vertex]) != slots_wanted[channel.vertex])
        changed_.push_back(channel);
    }
    const auto arrived = courier_.router().send(
        changed_.size(), [&](std::size_t i) { return rank_in(changed_[i].ghost); },
        [&](std::size_t i, int) {
          const LocalIndex slot = changed_[i].told;
          return News{address_of(slot), known[slot], number_in(changed_[i].ghost)};
        });
    const auto listed = news_.items.write({0, news_.count = arrived.size()});
    courier_.world().together([&] {
      for (std::size_t i = 0; i < arrived.size(); ++i) {
        const LocalIndex unknown = slots();
        const LocalIndex slot = slot_for(arrived[i].group);
        if (slot == unknown) known[slot] = arrived[i].fact;
        slots_wanted[listed[i] = arrived[i].ghost] = slot;
      }
    });
    return news_;
  }

  GraphEngine& engine_;
  Courier& courier_;
  LocalIndex own_;
  LocalIndex ghosts_;
  AddressTable remote_;  // The ghosts, and then the groups that are named after no local vertex.
  std::vector<Channel> channels_;
  std::vector<Channel> changed_;
  VertexList news_;
};

/// Collective. Makes each group's fact its *volume*: the strengths of its members together.
template <class Sum>
void add_up_volumes(Groups<Sum>& groups, const Ties<Sum>& ties) {
  const auto volumes = write_local(groups.facts);
  const auto of = read_local(groups.of);
  const auto strengths = read_local(ties.strengths);
  std::ranges::fill(volumes, 0);
  for (LocalIndex v = 0; v < ties.own; ++v) volumes[of[v]] += strengths[v];
  groups.agree(volumes.data(), std::plus());
}

}  // namespace skerry::detail
