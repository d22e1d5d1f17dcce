#include "skerry/detail/rcm.hpp"

namespace skerry::detail {
namespace {

class CuthillMcKee {
 public:
  CuthillMcKee(const Pattern& pattern, std::size_t size)
      : pattern_(pattern), degrees_(size), order_(size), seen_(size) {
    pattern.stored.for_each([&](LocalIndex row, LocalIndex slot) {
      degrees_[row] = static_cast<LocalIndex>(pattern.row_at(slot).size());
    });
  }

  Buffer<LocalIndex> order() && {
    for (LocalIndex vertex = 0; vertex < seen_.size(); ++vertex) {
      if (seen_[vertex]) continue;
      // A search ends on the rim of its component, from where the next has narrower levels.
      const std::size_t begin = done_;
      search_from(vertex);
      for (int again = 0; again < 2; ++again) {
        const LocalIndex farthest = order_[done_ - 1];
        while (done_ > begin) seen_[order_[--done_]] = false;
        search_from(farthest);
      }
    }
    return std::move(order_);
  }

 private:
  void visit(LocalIndex vertex) {
    if (!std::exchange(seen_[vertex], true)) order_[done_++] = vertex;
  }

  // Breadth-first, taking each vertex's new neighbours by rising degree.
  void search_from(LocalIndex root) {
    std::size_t next = done_;
    for (visit(root); next < done_; ++next) {
      if (degrees_[order_[next]] == 0) continue;
      const std::size_t first_new = done_;
      for (const LocalIndex neighbor : pattern_.row_at(pattern_.stored.slot(order_[next])))
        visit(neighbor);
      std::sort(&order_[first_new], &order_[done_], [&](LocalIndex a, LocalIndex b) {
        return std::pair(degrees_[a], a) < std::pair(degrees_[b], b);
      });
    }
  }

  const Pattern& pattern_;
  Buffer<LocalIndex> degrees_;
  Buffer<LocalIndex> order_;
  Buffer<bool> seen_;
  std::size_t done_ = 0;
};

}  // namespace

Buffer<LocalIndex> reverse_cuthill_mckee(const Pattern& pattern, std::size_t size) {
  Buffer<LocalIndex> order = CuthillMcKee(pattern, size).order();
  std::ranges::reverse(order);
  return order;
}

}  // namespace skerry::detail
