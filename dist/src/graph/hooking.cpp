// A set's name is also its parent in the forest: a set that is named after one of its own vertices
// is a root. A round hooks each root that has a link to a lesser one under the least of those, and
// then shortcuts until every hooked set names a root. A root that nothing hooks onto in one round
// is hooked itself in the next, so two rounds halve the roots that have links.

#include "graph/hooking.hpp"

#include "layout/holders.hpp"

namespace skerry::detail {

void Hooking::join(Rounds& rounds, std::span<const LocalIndex> roots, std::span<Index> names,
                   LocalIndex largest) {
  roots_ = roots;
  names_ = names;
  hooked_.clear();
  Links links = world_.together([&] { return links_of_ghosts(largest); });
  for (const GhostSide* side : {&graph_.targets(), &graph_.sources()}) {
    if (side->owners.size() > 1)
      rounds.communicate("tell owners", [&] { add_links_of_largest(*side, largest, links); });
  }
  while (true) {
    rounds.communicate("find roots", [&] { climb(links); });
    drop_needless(links);
    if (!world_.any(!links.empty())) return;
    rounds.communicate("hook", [&] { hook(links); });
    rounds.communicate("shortcut", [&] { shortcut(); });
    rounds.next();
  }
}

// A ghost that is alone in its set links nothing.
Hooking::Links Hooking::links_of_ghosts(LocalIndex largest) const {
  Links links;
  for (LocalIndex ghost = vertices_.own; ghost < vertices_.all; ++ghost) {
    const LocalIndex root = roots_[ghost];
    // Either holds at random, so two branches would be mispredicted.
    if (std::min(root ^ largest, root ^ ghost) == 0) continue;
    links.push_back(names_[root]);
    links.push_back(vertices_.indices[ghost]);
  }
  return links;
}

// The largest set's ghosts go to their owners as bits. Most are in one set there too, which takes
// one link.
void Hooking::add_links_of_largest(const GhostSide& side, LocalIndex largest, Links& links) const {
  const Axis& axis = side.axis;
  const std::size_t words = axis.words_of(0).count;
  std::vector<Extent> sent;
  std::vector<Extent> received;
  Buffer<Word> ghosts;
  Buffer<Word> places;
  world_.together([&] {
    for (int piece = 0; piece < axis.pieces; ++piece) {
      sent.push_back(axis.words_of(piece));
      received.push_back({to_size(piece) * words, words});
    }
    ghosts = Buffer<Word>(axis.words());
    places = Buffer<Word>(received.back().end());
    const Buffer<Word>& touched = side.touched.members();
    const LocalIndex* root = roots_.data() + side.first;
    for (std::size_t at = 0; at < touched.size(); ++at) {
      Word word = 0;
      for_each_bit(touched[at], [&](LocalIndex bit) { word |= Word{*root++ == largest} << bit; });
      ghosts[at] = word;
    }
  });
  side.owners.all_to_all(ghosts.data(), sent, places.data(), received);
  const std::vector<Index> names = side.owners.allgather(names_.empty() ? 0 : names_[largest]);
  world_.together([&] {
    for (std::size_t piece = 0; piece < names.size(); ++piece) {
      LocalIndex last = vertices_.all;
      for (std::size_t at = 0; at < words; ++at) {
        for_each_bit(places[piece * words + at], [&](LocalIndex bit) {
          const LocalIndex root = roots_[at * word_bits + bit];
          if (std::exchange(last, root) != root)
            links.insert(links.end(), {names[piece], names_[root]});
        });
      }
    }
  });
}

// Most links start at one set, so a vertex is asked for only if the link before has another.
void Hooking::climb(std::span<Index> vertices) {
  const auto is_repeat = [&](std::size_t i) { return i >= 2 && vertices[i] == vertices[i - 2]; };
  std::vector<Index> asked = world_.together([&] {
    std::vector<Index> distinct;
    for (std::size_t i = 0; i < vertices.size(); ++i) {
      if (!is_repeat(i)) distinct.push_back(vertices[i]);
    }
    return distinct;
  });
  const auto positions = send_to_holders(router_, graph_.distribution(), asked.size(),
                                         [&](std::size_t i) { return asked[i]; });
  router_.reply([&](std::size_t k) { return names_[roots_[vertices_.places[positions[k]]]]; },
                [&](std::size_t i, Index name) { asked[i] = name; });
  std::array<Index, 2> before{unreached, unreached};
  const Index* answer = asked.data();
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    const bool repeats = std::exchange(before[i % 2], vertices[i]) == vertices[i];
    vertices[i] = repeats ? vertices[i - 2] : *answer++;
  }
}

void Hooking::drop_needless(Links& links) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < links.size(); i += 2) {
    const Index greater = std::max(links[i], links[i + 1]);
    const Index lesser = std::min(links[i], links[i + 1]);
    if (greater == lesser || (kept > 0 && links[kept - 2] == greater && links[kept - 1] == lesser))
      continue;
    links[kept++] = greater;
    links[kept++] = lesser;
  }
  links.resize(kept);
}

void Hooking::hook(const Links& links) {
  struct Hook {
    LocalIndex position;
    Index lesser;
  };
  const auto arrived = send_to_holders(
      router_, graph_.distribution(), links.size() / 2, [&](std::size_t i) { return links[2 * i]; },
      [&](std::size_t i, LocalIndex position) {
        return Hook{position, links[2 * i + 1]};
      });
  world_.together([&] {
    for (const Hook hook : arrived) {
      const LocalIndex vertex = vertices_.places[hook.position];
      const LocalIndex root = roots_[vertex];
      if (names_[root] == vertices_.indices[vertex]) hooked_.push_back(root);
      names_[root] = std::min(names_[root], hook.lesser);
    }
  });
}

void Hooking::shortcut() {
  auto above = world_.together([&] { return std::vector<Index>(hooked_.size()); });
  for (bool has_moved = true; world_.any(has_moved);) {
    std::ranges::transform(hooked_, above.begin(), [&](LocalIndex root) { return names_[root]; });
    climb(above);
    has_moved = false;
    for (std::size_t i = 0; i < above.size(); ++i)
      has_moved |= std::exchange(names_[hooked_[i]], above[i]) != above[i];
  }
}

}  // namespace skerry::detail
