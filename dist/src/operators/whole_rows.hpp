#pragma once

#include "operators/addresses.hpp"
#include "operators/row_arrays.hpp"

namespace skerry::detail {

/// A graph that an algorithm has made for itself, in which each rank has the whole rows of its own
/// vertices, whatever the grid. A neighbour may repeat. The ghosts follow the own vertices in the
/// order of their addresses, and their rows are empty.
template <class Sum>
struct WholeRows {
  LocalIndex own;
  AddressTable ghosts;
  RowArrays<Sum> rows;

  LocalIndex all() const { return own + ghosts.size(); }

  /// Collective. Gives each ghost its owner's value.
  template <class T>
  void spread(Courier& courier, VertexArray<T>& array) const {
    if (courier.world().size() == 1) return;
    const auto values = update_local(array);
    courier.read(ghosts.addresses(), values.data(), values.data() + own);
  }

  /// Collective. Adds each ghost's value to its owner's.
  template <class T>
  void collect(Courier& courier, VertexArray<T>& array) const {
    if (courier.world().size() == 1) return;
    const auto values = update_local(array);
    courier.combine(ghosts.addresses(), values.data() + own, values.data(), std::plus());
  }
};

/// Collective. Those of the local vertices of a graph's block, unless the rank is alone.
inline Buffer<Address> addresses_of(const LocalGraph& graph, const Courier& courier) {
  if (graph.vertices().is_alone) return {};
  Buffer<Address> addresses = courier.room<Address>(graph.vertices().all);
  parallel_for(graph.grid().threads(), graph.vertices().own,
               [&](std::size_t v) { addresses[v] = courier.own(v); });
  graph.spread(addresses);
  return addresses;
}

/// Brings parts of rows to their owners. A rank has parts for some vertices, which it numbers as
/// it likes, and whose `addresses` it knows; it has at most one part for each of its own. On one
/// rank, the parts must be the vertices.
/// `entries(part, visit)` calls `visit(neighbor, weight)` for each entry of one, on any thread.
/// Those that weigh 0 are left out, without a branch.
template <class Sum, class Entries>
class RowGatherer {
 public:
  RowGatherer(GraphEngine& engine, Courier& courier, std::span<const Address> addresses,
              Entries entries)
      : engine_(engine), courier_(courier), addresses_(addresses), entries_(entries) {}

  /// Collective. For a rank that has so many `own` vertices.
  WholeRows<Sum> gather(LocalIndex own, bool has_weights) {
    Buffer<LocalIndex> lengths = courier_.room<LocalIndex>(is_alone_ ? own : addresses_.size());
    for_each_part(lengths.size(), [&](LocalIndex part) {
      LocalIndex length = 0;
      entries_(part, [&](LocalIndex, Sum weight) { length += weight != 0; });
      lengths[part] = length;
    });
    own_ = own;
    if (!is_alone_) {
      send_remote_parts(lengths);
      courier_.world().together([&] { number_parts(); });
    }
    std::size_t entries = arrived_.size();
    for (LocalIndex part = 0; part < lengths.size(); ++part)
      entries += is_own(part) ? lengths[part] : 0;
    RowArrays<Sum> rows(engine_, own + ghosts_.size(), entries, has_weights);
    fill(rows, lengths);
    return {own, std::move(ghosts_), std::move(rows)};
  }

 private:
  struct Arrival {
    Address neighbor;
    Sum weight;
    LocalIndex row;
  };

  bool is_own(LocalIndex part) const { return is_alone_ || courier_.is_own(addresses_[part]); }
  LocalIndex number_of(LocalIndex part) const { return is_alone_ ? part : numbers_[part]; }
  LocalIndex number_at(Address address) const {
    return courier_.is_own(address) ? number_in(address) : own_ + ghosts_.find(address);
  }

  template <class Visit>
  void for_each_part(std::size_t parts, Visit visit) const {
    parallel_chunks(engine_.grid().threads(), parts, 1024, [&](std::size_t begin, std::size_t end) {
      for (auto part = static_cast<LocalIndex>(begin); part < end; ++part) visit(part);
    });
  }

  // A row has its own part, and then what has arrived.
  void fill(RowArrays<Sum>& rows, const Buffer<LocalIndex>& of_parts) {
    const auto starts = write_local(rows.starts);
    const auto lengths = write_local(rows.lengths);
    const auto neighbors = write_local(rows.neighbors);
    std::optional<HostView<Sum>> weights;
    if (rows.weights) weights.emplace(write_local(*rows.weights));
    const auto put = [to = neighbors.data(), weighed = weights ? weights->data() : nullptr](
                         LocalIndex at, LocalIndex neighbor, Sum weight) {
      to[at] = neighbor;
      if (weighed != nullptr) weighed[at] = weight;
    };
    std::ranges::fill(lengths, 0);
    for (LocalIndex part = 0; part < of_parts.size(); ++part) {
      if (is_own(part)) lengths[number_of(part)] = of_parts[part];
    }
    std::ranges::copy(lengths, starts.begin());
    for (const Arrival& entry : arrived_) ++starts[entry.row];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), LocalIndex{0});
    for_each_part(of_parts.size(), [&](LocalIndex part) {
      if (!is_own(part)) return;
      LocalIndex at = starts[number_of(part)];
      const LocalIndex end = at + of_parts[part];
      entries_(part, [&](LocalIndex other, Sum weight) {
        if (at < end) put(at, number_of(other), weight);
        at += weight != 0;
      });
    });
    for (const Arrival& entry : arrived_)
      put(starts[entry.row] + lengths[entry.row]++, number_at(entry.neighbor), entry.weight);
  }

  void send_remote_parts(const Buffer<LocalIndex>& lengths) {
    constexpr std::size_t batch = 1 << 18;
    const Communicator& world = courier_.world();
    std::size_t remote = 0;
    for (std::size_t part = 0; part < lengths.size(); ++part)
      remote += courier_.is_own(addresses_[part]) ? 0 : lengths[part];
    engine_.grid().context().require_memory(static_cast<double>(remote * sizeof(Arrival)),
                                            "gathering whole rows");
    std::vector<Arrival> outgoing;
    std::vector<int> owners;
    for (LocalIndex part = 0; world.any(part < lengths.size());) {
      world.together([&] {
        outgoing.clear();
        owners.clear();
        for (; part < lengths.size() && outgoing.size() < batch; ++part) {
          const Address row = addresses_[part];
          if (courier_.is_own(row)) continue;
          entries_(part, [&](LocalIndex other, Sum weight) {
            if (weight != 0) outgoing.push_back({addresses_[other], weight, number_in(row)});
          });
          owners.resize(outgoing.size(), rank_in(row));
        }
      });
      const auto arrived = courier_.router().send(
          outgoing.size(), [&](std::size_t i) { return owners[i]; },
          [&](std::size_t i, int) { return outgoing[i]; });
      world.together([&] { arrived_.insert(arrived_.end(), arrived.begin(), arrived.end()); });
    }
  }

  void number_parts() {
    Buffer<bool> is_used(addresses_.size());
    for (LocalIndex part = 0; part < addresses_.size(); ++part) {
      if (courier_.is_own(addresses_[part]))
        entries_(part, [&](LocalIndex other, Sum weight) { is_used[other] |= weight != 0; });
    }
    for (std::size_t part = 0; part < addresses_.size(); ++part) {
      if (is_used[part] && !courier_.is_own(addresses_[part])) ghosts_.add(addresses_[part]);
    }
    for (const Arrival& entry : arrived_) {
      if (!courier_.is_own(entry.neighbor)) ghosts_.add(entry.neighbor);
    }
    ghosts_.sort();
    numbers_ = Buffer<LocalIndex>(addresses_.size());
    for_each_part(numbers_.size(),
                  [&](LocalIndex part) { numbers_[part] = number_at(addresses_[part]); });
  }

  GraphEngine& engine_;
  Courier& courier_;
  std::span<const Address> addresses_;
  Entries entries_;
  bool is_alone_ = courier_.world().size() == 1;
  LocalIndex own_ = 0;
  std::vector<Arrival> arrived_;
  AddressTable ghosts_;
  Buffer<LocalIndex> numbers_;  // Of the parts.
};

template <class Sum, class Entries>
WholeRows<Sum> gather_rows(GraphEngine& engine, Courier& courier,
                           std::span<const Address> addresses, LocalIndex own, bool has_weights,
                           Entries entries) {
  return RowGatherer<Sum, Entries>(engine, courier, addresses, entries).gather(own, has_weights);
}

}  // namespace skerry::detail
