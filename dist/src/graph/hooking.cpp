// A set's name is also its parent in the forest: a set that is named after one of its own vertices
// is a root. A round hooks each root that has a link to a lesser one under the least of those, and
// then shortcuts until every hooked set names a root. A root that nothing hooks onto in one round
// is hooked itself in the next, so two rounds halve the roots that have links. Once the links are
// few, every rank takes them all, and finishes alone.

#include "graph/hooking.hpp"

#include <unordered_map>

#include "layout/holders.hpp"

namespace skerry::detail {
namespace {

constexpr std::size_t few_links = 2048;

// Remembers something for each of the last few keys.
template <class T>
class Recent {
 public:
  T& operator[](Index key) { return slots_[mix(to_size(key)) % slots_.size()]; }

 private:
  std::array<T, 1024> slots_{};
};

}  // namespace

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
    if (world_.sum(links.size()) <= 2 * few_links)
      return rounds.communicate("finish", [&] { finish(links); });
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
    Buffer<Word> own(words);
    for (std::size_t place = 0; place < std::min<std::size_t>(vertices_.own, axis.places); ++place)
      own[place / word_bits] |= Word{roots_[place] == largest} << place % word_bits;
    for (std::size_t piece = 0; piece < names.size(); ++piece) {
      const auto link_to = [&](LocalIndex root) {
        links.insert(links.end(), {names[piece], names_[root]});
      };
      Word shared = 0;
      for (std::size_t at = 0; at < words; ++at) {
        shared |= places[piece * words + at] & own[at];
        for_each_bit(places[piece * words + at] & ~own[at],
                     [&](LocalIndex bit) { link_to(roots_[at * word_bits + bit]); });
      }
      if (shared != 0) link_to(largest);
    }
  });
}

// Most links lead to a few sets, whose owners would be flooded if each link asked.
void Hooking::climb(std::span<Index> vertices) {
  std::vector<Index> asked;
  world_.together([&] {
    Recent<LocalIndex> numbers;
    for (Index& vertex : vertices) {
      LocalIndex& number = numbers[vertex];
      if (asked.empty() || asked[number] != vertex) {
        number = static_cast<LocalIndex>(asked.size());
        asked.push_back(vertex);
      }
      vertex = number;
    }
  });
  const auto positions = send_to_holders(router_, graph_.distribution(), asked.size(),
                                         [&](std::size_t i) { return asked[i]; });
  router_.reply([&](std::size_t k) { return names_[roots_[vertices_.places[positions[k]]]]; },
                [&](std::size_t i, Index name) { asked[i] = name; });
  for (Index& vertex : vertices) vertex = asked[to_size(vertex)];
}

void Hooking::drop_needless(Links& links) {
  Recent<std::pair<Index, Index>> recent;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < links.size(); i += 2) {
    const std::pair<Index, Index> link = std::minmax(links[i], links[i + 1]);
    if (link.first == link.second ||
        std::exchange(recent[3 * link.first + link.second], link) == link)
      continue;
    links[kept++] = link.second;
    links[kept++] = link.first;
  }
  links.resize(kept);
}

// The links are between roots, and every set that is no root names one.
void Hooking::finish(const Links& own) {
  const Links links = world_.concatenate<Index>(own);
  world_.together([&] {
    std::unordered_map<Index, Index> parents;
    const auto root_of = [&](Index name) {
      Index root = name;
      for (auto above = parents.find(root); above != parents.end(); above = parents.find(root))
        root = above->second;
      while (name != root) name = std::exchange(parents[name], root);
      return root;
    };
    for (std::size_t i = 0; i < links.size(); i += 2) {
      const std::pair<Index, Index> roots = std::minmax({root_of(links[i]), root_of(links[i + 1])});
      if (roots.first != roots.second) parents[roots.second] = roots.first;
    }
    for (const LocalIndex root : hooked_) names_[root] = root_of(names_[root]);
    for (const auto& [name, parent] : parents) {
      if (const auto vertex = graph_.find(name)) names_[roots_[*vertex]] = root_of(name);
    }
  });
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
