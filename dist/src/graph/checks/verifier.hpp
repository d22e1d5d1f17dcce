#pragma once

#include <mutex>

#include "algebra/verdicts.hpp"
#include "skerry/detail/require.hpp"
#include "skerry/vertex_values.hpp"

namespace skerry::detail {

/// Takes news to the owners of vertices.
template <class News>
class Mailbox {
 public:
  Mailbox(const Context& context, const Partition& partition)
      : world_(context.world()), partition_(partition), router_(world_, context.threads()) {}

  void post(Index vertex, const News& news) { posted_.push_back({vertex, news}); }
  std::size_t size() const { return posted_.size(); }

  /// Collective. Calls `hear(position, news)` for each, which may post more. False if no rank had
  /// any.
  template <class Hear>
  bool deliver(Hear&& hear) {
    if (!world_.any(!posted_.empty())) return false;
    const auto arrived = router_.send(
        posted_.size(), [&](std::size_t i) { return partition_.owner(posted_[i].vertex); },
        [&](std::size_t i, int) { return posted_[i]; });
    posted_.clear();
    world_.together([&] {
      for (const auto& [vertex, news] : arrived)
        hear(partition_.position(vertex, world_.rank()), news);
    });
    return true;
  }

 private:
  Communicator world_;
  const Partition& partition_;
  Router router_;
  std::vector<VertexValue<News>> posted_;
};

/// What the verifiers of the analytics share. The tuples stay where they are, and each rank asks
/// the owners what it needs to know of their ends. All but `complain` is collective.
class Verifier {
 public:
  /// Throws an Error unless a result with pieces of these sizes fits the graph.
  Verifier(const Entries& edges, const Partition& partition,
           std::initializer_list<std::size_t> sizes)
      : context_(edges.context), partition_(partition) {
    world().together([&] {
      const bool fits = partition.pieces() == world().size() && partition.size() == edges.rows &&
                        edges.rows == edges.columns;
      require(fits && std::min(sizes) == size() && std::max(sizes) == size(),
              "a result to check needs a value for each of the graph's vertices");
    });
  }

  const Communicator& world() const { return context_.world(); }
  std::size_t size() const { return partition_.piece_size(world().rank()); }
  Index vertex_at(std::size_t position) const { return partition_.index(world().rank(), position); }

  /// Zeros for this rank's vertices.
  template <class T>
  Buffer<T> piece() const {
    return world().together([&] { return Buffer<T>(size()); });
  }

  template <class... Facts>
  [[gnu::cold]] void complain(fmt::format_string<Facts&...> reason, Facts... facts) {
    const std::lock_guard lock(mutex_);
    if (!complaint_) complaint_ = fmt::format(reason, facts...);
  }
  Verdict verdict() const { return agree(world(), complaint_); }

  /// The values of `count` vertices.
  template <class Values, class VertexOf, class T = std::ranges::range_value_t<Values>>
  Buffer<T> fetch(const Values& values, std::size_t count, VertexOf&& vertex) {
    auto fetched = world().together([&] { return Buffer<T>(count); });
    in_batches(world(), context_.threads(), count, [&](std::size_t first, std::size_t length) {
      router_.fetch(
          partition_, values.data(), [&](std::size_t i) { return vertex(first + i); },
          std::span(&fetched[first], length));
    });
    return fetched;
  }

  /// Calls `visit(i, at_row, at_column, tell)` for each tuple on many threads, with the values of
  /// its ends. Where that calls `tell(vertex, news)`, the vertex's owner calls `hear(position,
  /// news)`, on one thread. Returns how many of this rank's visits have returned true, if they
  /// return at all.
  template <class News = Index, class Values, class Visit, class Hear,
            class T = std::ranges::range_value_t<Values>>
  Index for_each(std::span<const Tuple> tuples, const Values& values, Visit&& visit, Hear&& hear) {
    const int threads = context_.threads();
    std::vector<T> ends;
    std::vector<std::vector<VertexValue<News>>> told(to_size(threads));
    std::atomic<Index> counted = 0;
    in_batches(world(), threads, tuples.size(), [&](std::size_t first, std::size_t count) {
      world().together([&] { ends.resize(2 * count); });
      const auto end_at = [&](std::size_t i) {
        return i % 2 == 0 ? tuples[first + i / 2].row() : tuples[first + i / 2].column();
      };
      router_.fetch(partition_, values.data(), end_at, std::span(ends));
      const auto visit_share = [&](std::size_t part, std::size_t begin, std::size_t end) {
        std::vector<VertexValue<News>> own = std::move(told[part]);
        const auto tell = [&](Index vertex, News news) { own.push_back({vertex, news}); };
        Index own_count = 0;
        for (std::size_t i = begin; i < end; ++i) {
          const auto call = [&] { return visit(first + i, ends[2 * i], ends[2 * i + 1], tell); };
          if constexpr (std::is_void_v<decltype(call())>) {
            call();
          } else {
            own_count += call();
          }
        }
        counted += own_count;
        told[part] = std::move(own);
      };
      auto& all = told.front();
      world().together([&] {
        parallel_shares(threads_for(count, threads), count, visit_share);
        for (auto& part : std::span(told).subspan(1))
          all.insert(all.end(), part.begin(), part.end());
      });
      const auto arrived = router_.send(
          all.size(), [&](std::size_t i) { return partition_.owner(all[i].vertex); },
          [&](std::size_t i, int) { return all[i]; });
      for (const auto& [vertex, news] : arrived)
        hear(partition_.position(vertex, world().rank()), news);
      for (auto& part : told) part.clear();
    });
    return counted;
  }

  /// The same without any news.
  template <class Values, class Visit, class T = std::ranges::range_value_t<Values>>
  void for_each(std::span<const Tuple> tuples, const Values& values, Visit&& visit) {
    for_each(
        tuples, values, [&](std::size_t i, T row, T column, auto&) { visit(i, row, column); },
        [](LocalIndex, Index) {});
  }

 private:
  const Context& context_;
  const Partition& partition_;
  Router router_{world(), context_.threads()};
  std::mutex mutex_;
  Verdict complaint_;
};

}  // namespace skerry::detail
