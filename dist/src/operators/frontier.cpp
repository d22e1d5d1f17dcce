#include "skerry/frontier.hpp"

#include "operators/local_steps.hpp"

namespace skerry {

using namespace detail;

Frontier::Frontier(const Graph& graph) : Frontier(all_of(graph.engine())) {}

Frontier Frontier::all_of(const SharedEngine& engine) {
  Frontier frontier(engine, nullptr);
  frontier.size_ = engine->ids().size();
  return frontier;
}

Frontier::Frontier(SharedEngine engine, std::unique_ptr<VertexList> list)
    : engine_(std::move(engine)), list_(std::move(list)) {}

Frontier Frontier::with_room(const SharedEngine& engine) {
  Frontier frontier(engine, engine->borrow_list());
  frontier.is_borrowed_ = true;
  return frontier;
}

Frontier::Frontier(const Graph& graph, const Vertex& vertex) : Frontier(with_room(graph.engine())) {
  size_ = 1;
  if (const auto own = engine_->local().find(graph.ids().index_of(vertex)))
    list_->items.write({0, list_->count = 1}).front() = *own;
}

Frontier::Frontier(const Frontier& other) : engine_(other.engine_), size_(other.size_) {
  if (!other.list_) return;
  list_ = std::make_unique<VertexList>(local_list(*engine_, other.list_->count));
  filter_local(*engine_, *other.list_, SKERRY_VERTEX((), { return true; }), *list_);
}

Frontier& Frontier::operator=(Frontier other) noexcept {
  std::swap(engine_, other.engine_);
  std::swap(list_, other.list_);
  std::swap(is_borrowed_, other.is_borrowed_);
  size_ = other.size_;
  return *this;
}

Frontier::~Frontier() {
  if (list_ && is_borrowed_) engine_->give_back(std::move(list_));
}

Index Frontier::size() const {
  if (size_) return *size_;
  Rounds& rounds = engine_->rounds();
  std::array<Index, 2> sums{static_cast<Index>(list_->count), rounds.has_failed()};
  if (!engine_->vertices().is_alone)
    rounds.communicate("agree", [&] { engine_->grid().world().sum_each<Index>(sums); });
  if (sums[1] > 0) rounds.wait();
  return size_.emplace(sums[0]);
}

}  // namespace skerry
