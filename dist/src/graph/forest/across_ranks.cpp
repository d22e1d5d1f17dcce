// Borůvka's rounds again, where the trees' roots are spread over the ranks. Each root hooks onto
// the far end of its lightest link, and of two that choose each other the lesser stays a root.

#include "graph/forest/across_ranks.hpp"

#include <limits>
#include <tuple>

namespace skerry::detail {
namespace {

struct LightestLink {
  double weight = std::numeric_limits<double>::infinity();
  Tuple edge{max_dimension - 1, max_dimension - 1};
  Address link = nowhere;  // Its rank, and its place in that one's list.
  Address far_end = nowhere;

  bool operator<(const LightestLink& other) const {
    if (weight != other.weight) return weight < other.weight;
    return std::tuple(edge.row(), edge.column(), link) <
           std::tuple(other.edge.row(), other.edge.column(), other.link);
  }
};

class LinkContraction {
 public:
  LinkContraction(Courier& courier, LocalIndex own, std::vector<TreeLink> links)
      : courier_(courier),
        links_(std::move(links)),
        parents_(courier.room<Address>(own)),
        lightest_(courier.room<LightestLink>(own)) {
    for (LocalIndex v = 0; v < own; ++v) parents_[v] = courier.own(v);
    std::ranges::fill(lightest_, LightestLink{});
    world_.together([&] { needless_.reserve(links_.size()); });
  }

  std::vector<LocalIndex> run() {
    for (bool is_first = true; world_.any(!links_.empty()); is_first = false) {
      Buffer<Address> ends = courier_.room<Address>(2 * links_.size());
      for (std::size_t i = 0; i < ends.size(); ++i) ends[i] = links_[i / 2].ends[i % 2];
      offer(ends);
      if (is_first) list_roots();
      const Buffer<bool> is_chosen = hook();
      Buffer<Address> roots = courier_.room<Address>(ends.size());
      courier_.read(ends, parents_.data(), roots.data());
      for (std::size_t i = 0; i < ends.size(); ++i) links_[i / 2].ends[i % 2] = roots[i];
      const auto is_inner = [](const TreeLink& link) { return link.ends[0] == link.ends[1]; };
      for (std::size_t i = 0; i < links_.size(); ++i) {
        if (is_inner(links_[i]) && !is_chosen[i]) needless_.push_back(links_[i].number);
      }
      std::erase_if(links_, is_inner);
    }
    return std::move(needless_);
  }

 private:
  void offer(const Buffer<Address>& ends) {
    Buffer<LightestLink> offers = courier_.room<LightestLink>(ends.size());
    for (std::size_t i = 0; i < ends.size(); ++i)
      offers[i] = {links_[i / 2].weight, links_[i / 2].edge, courier_.own(i / 2), ends[i ^ 1]};
    courier_.combine(ends, offers.data(), lightest_.data(), lesser);
  }

  void list_roots() {
    world_.together([&] {
      for (LocalIndex v = 0; v < lightest_.size(); ++v) {
        if (lightest_[v].link != nowhere) roots_.push_back(v);
      }
    });
  }

  // Leaves each old root with a new one for its parent. Returns which links they have taken.
  Buffer<bool> hook() {
    std::erase_if(roots_, [&](LocalIndex root) { return lightest_[root].link == nowhere; });
    Buffer<Address> above = courier_.room<Address>(roots_.size());
    Buffer<Address> next = courier_.room<Address>(roots_.size());
    for (std::size_t i = 0; i < roots_.size(); ++i)
      above[i] = parents_[roots_[i]] = lightest_[roots_[i]].far_end;
    courier_.read(above, parents_.data(), next.data());
    Buffer<Address> taken = courier_.room<Address>(roots_.size());
    for (std::size_t i = 0; i < roots_.size(); ++i) {
      const Address own = courier_.own(roots_[i]);
      const bool stays = next[i] == own && own < above[i];
      if (stays) above[i] = parents_[roots_[i]] = own;
      taken[i] = stays ? nowhere : lightest_[roots_[i]].link;
      lightest_[roots_[i]] = {};
    }
    for (bool has_moved = true; world_.any(has_moved); std::swap(above, next)) {
      courier_.read(above, parents_.data(), next.data());
      has_moved = !std::ranges::equal(above, next);
      for (std::size_t i = 0; i < roots_.size(); ++i) parents_[roots_[i]] = next[i];
    }
    Buffer<bool> yes = courier_.room<bool>(taken.size());
    Buffer<bool> is_chosen = courier_.room<bool>(links_.size());
    std::ranges::fill(yes, true);
    courier_.combine(taken, yes.data(), is_chosen.data(), std::logical_or());
    return is_chosen;
  }

  Courier& courier_;
  const Communicator& world_ = courier_.world();
  std::vector<TreeLink> links_;
  Buffer<Address> parents_;
  Buffer<LightestLink> lightest_;
  std::vector<LocalIndex> roots_;  // With some that no longer are.
  std::vector<LocalIndex> needless_;
};

}  // namespace

std::vector<LocalIndex> needless_links(Courier& courier, LocalIndex own,
                                       std::vector<TreeLink> links) {
  return LinkContraction(courier, own, std::move(links)).run();
}

}  // namespace skerry::detail
