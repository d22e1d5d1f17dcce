// Tarjan's search (1972), with one word for each vertex (Pearce, 2016), through each rank's own
// vertices. What it finds is contracted, and signatures then join what has cycles across the ranks.

#include "graph/strong/method.hpp"

namespace skerry::detail {
namespace {

class DepthFirst final : public StrongComponents::Method {
 public:
  explicit DepthFirst(const Graph& graph) : Method(graph), graph_(graph) {}

  int run() override {
    engine_.rounds().compute("search", [&] { search(); });
    engine_.rounds().wait();
    const int rounds = vertices_.is_alone ? 1 : 1 + join_ranks();
    labels.keep(SKERRY_VERTEX((mark_, name_, done), { return name_[mark_[v] - done]; }));
    return rounds;
  }

 private:
  // A vertex's mark is 0, then its place on the stack from 1, and at last this plus the number of
  // its component. So the least mark among its neighbours is of one that is still open.
  static constexpr LocalIndex done = LocalIndex{1} << 31;

  struct Visit {
    const LocalIndex* next;
    const LocalIndex* end;
    LocalIndex mark;
    LocalIndex low;
  };

  void search() {
    marks_ = write_local(mark_).data();
    std::fill_n(marks_, vertices_.own, 0);
    std::fill(marks_ + vertices_.own, marks_ + vertices_.all, done);
    height_ = found_ = entered_ = 0;
    spare_ = lists_.data();
    const LocalIndex* const marks = marks_;
    for (LocalIndex root = 0; root < vertices_.own; ++root) {
      if (marks[root] != 0) continue;
      Visit* path = path_.data();
      for (Visit visit = enter(root);;) {
        while (visit.next != visit.end) {
          const LocalIndex other = *visit.next++;
          if (marks[other] != 0) {
            visit.low = std::min(visit.low, marks[other]);
          } else {
            *path++ = std::exchange(visit, enter(other));
          }
        }
        if (visit.low == visit.mark) complete(visit.mark);
        if (path == path_.data()) break;
        const LocalIndex low = std::exchange(visit, *--path).low;
        visit.low = std::min(visit.low, low);
      }
    }
  }

  void push(LocalIndex vertex) {
    stack_[height_++] = vertex;
    marks_[vertex] = height_;
  }

  [[gnu::always_inline]] Visit enter(LocalIndex vertex) {
    const auto row = rows_.neighbors(vertex);
    push(vertex);
    const Visit visit{row.data(), row.data() + row.size(), height_, height_};
    return ++entered_ % 256 == 0 ? flood(visit) : visit;
  }

  // A depth-first search waits for memory at each step. So now and then a breadth-first one takes
  // in the neighbours that have an edge back to the stack, and theirs in turn: on roads, nearly
  // all. Returns a visit to those that it has left.
  Visit flood(Visit visit) {
    constexpr std::size_t ahead = 8;
    constexpr std::size_t longest = 32;  // A row may be tried from each of its edges.
    if (entered_ % (1 << 18) == 0)
      graph_.context().progress("searching", static_cast<double>(entered_) / vertices_.own);
    LocalIndex* const list = spare_;
    std::size_t end = to_size(std::copy(visit.next, visit.end, list) - list);
    for (std::size_t i = 0; i < end; ++i) {
      prefetch(rows_.bounds_of(list[std::min(i + 2 * ahead, end - 1)]));
      prefetch(rows_.neighbors(list[std::min(i + ahead, end - 1)]).data());
      const LocalIndex vertex = list[i];
      if (marks_[vertex] != 0) {
        visit.low = std::min(visit.low, marks_[vertex]);
        continue;
      }
      const auto row = rows_.neighbors(vertex);
      LocalIndex below_low = done;
      std::size_t longer = end;
      for (const LocalIndex other : row.first(row.size() <= longest ? row.size() : 0)) {
        below_low = std::min(below_low, marks_[other] - 1);
        list[longer] = other;
        longer += marks_[other] == 0;
      }
      if (below_low + 1 >= done) {
        *spare_++ = vertex;
        continue;
      }
      push(vertex);
      visit.low = std::min(visit.low, below_low + 1);
      end = longer;
    }
    return {list, spare_, visit.mark, visit.low};
  }

  void complete(LocalIndex mark) {
    Index least = max_dimension;
    for (const LocalIndex member : std::span(&stack_[mark - 1], &stack_[height_])) {
      marks_[member] = done + found_;
      least = std::min(least, vertices_.indices[member]);
    }
    height_ = mark - 1;
    write_local(name_)[found_++] = least;
  }

  // With a vertex for each of the ranks' components, numbered by `pieces`.
  Entries contracted(const Partition& pieces) {
    const Communicator& world = courier_.world();
    const auto marks = read_local(mark_);
    Buffer<std::uint64_t> numbers = courier_.room<std::uint64_t>(vertices_.all);
    for (LocalIndex v = 0; v < vertices_.own; ++v)
      numbers[v] = to_size(pieces.index(world.rank(), marks[v] - done));
    engine_.local().spread(numbers);
    Entries edges{graph_.context(), pieces.size(), pieces.size()};
    world.together([&] {
      std::vector<Tuple> kept;
      std::vector<Tuple> recent(1024, {0, 0});  // Most edges repeat a few.
      for (LocalIndex to = 0; to < vertices_.targets; ++to) {
        for (const LocalIndex from : rows_.neighbors(to)) {
          if (numbers[from] == numbers[to]) continue;
          const Tuple edge(static_cast<Index>(numbers[from]), static_cast<Index>(numbers[to]));
          Tuple& last = recent[(numbers[from] * 33 + numbers[to]) % 1024];
          if (std::exchange(last, edge) != edge) kept.push_back(edge);
        }
      }
      edges.tuples = Buffer<Tuple>(std::span<const Tuple>(kept));
    });
    return edges;
  }

  int join_ranks() {
    const Communicator& world = courier_.world();
    const Partition pieces = Partition::of_lengths(world.allgather(std::size_t{found_}));
    Plan plan = graph_.plan();
    plan.order = Order::natural;
    const auto rest = strong_by_signatures(Graph(contracted(pieces), plan));
    const int rounds = rest->run();
    const VertexValues<Index> joined = rest->labels.take();
    Buffer<Index> leaders = courier_.room<Index>(found_);
    courier_.router().fetch(
        joined.partition, joined.piece.data(),
        [&](std::size_t i) { return pieces.index(world.rank(), i); }, std::span<Index>(leaders));
    Buffer<Address> addresses = courier_.room<Address>(found_);
    std::ranges::transform(leaders, addresses.begin(), [&](Index leader) {
      return address_of(pieces.owner(leader), pieces.position(leader, pieces.owner(leader)));
    });
    take_least(courier_, addresses, found_, update_local(name_).data());
    return rounds;
  }

  Graph graph_;
  GraphEngine& engine_ = *graph_.engine();
  const LocalVertices& vertices_ = engine_.vertices();
  Courier courier_{graph_.grid()};
  const Adjacency& rows_ = edges_at_hand(graph_).view().incoming();
  VertexArray<LocalIndex> mark_ = local_array<LocalIndex>(engine_, vertices_.all);
  VertexArray<Index> name_ = local_array<Index>(engine_, vertices_.own);  // By component.
  Buffer<LocalIndex> stack_ = courier_.room<LocalIndex>(vertices_.own);
  Buffer<Visit> path_ = courier_.room<Visit>(vertices_.own);
  Buffer<LocalIndex> lists_ = courier_.room<LocalIndex>(rows_.edges() + 64);  // Of the floods.
  LocalIndex* spare_ = nullptr;
  LocalIndex* marks_ = nullptr;
  LocalIndex height_ = 0;
  LocalIndex entered_ = 0;
  LocalIndex found_ = 0;
};

}  // namespace

std::unique_ptr<StrongComponents::Method> strong_by_depth(const Graph& graph) {
  return std::make_unique<DepthFirst>(graph);
}

}  // namespace skerry::detail
