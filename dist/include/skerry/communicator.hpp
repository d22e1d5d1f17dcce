#pragma once

#include <mpi.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "skerry/function_ref.hpp"
#include "skerry/index.hpp"

namespace skerry {

/// What has been sent to other ranks. An all-to-all, or an allgather that MPI does, counts as a
/// message to each partner, a broadcast as one to each rank, and a reduction as log2 P from each.
struct Traffic {
  std::uint64_t bytes = 0;
  std::uint64_t messages = 0;
};

/// A group of ranks, with typed collectives of any size. Copies share one MPI communicator,
/// and may outlive MPI. Every call is collective, except for the static ones and the plain
/// accessors. A failure of MPI itself ends the job.
class Communicator {
 public:
  /// MPI 3 counts in `int`, so longer transfers are split.
  static constexpr std::size_t default_message_limit = std::size_t{1} << 30;

  /// Works on a duplicate of `ranks`, and sends at most `message_limit` bytes of data at a time.
  explicit Communicator(MPI_Comm ranks, std::size_t message_limit = default_message_limit);

  /// This process alone. It never calls MPI, which need not be running.
  static Communicator alone();

  int rank() const { return rank_; }
  int size() const { return size_; }
  /// It stays valid for as long as a copy of this does, and must not be freed.
  MPI_Comm handle() const { return handle_ ? *handle_ : MPI_COMM_SELF; }

  /// The ranks that name the same `group`, in their present order.
  Communicator split(int group) const;

  void barrier() const;

  /// Seconds by a steady clock. Under SimGrid they are simulated.
  static double clock();

  /// Runs `work` and returns its result. If it throws on any rank, every rank throws the lowest
  /// such rank's failure, as an Error. It may communicate only within groups that fail together.
  template <class Work>
  auto together(Work&& work) const {
    if constexpr (std::is_void_v<decltype(work())>) {
      run_together([&] { work(); });
    } else {
      std::optional<decltype(work())> result;
      run_together([&] { result.emplace(work()); });
      return std::move(*result);
    }
  }

  /// Here and in the other reductions, T is `int`, `double` or an integer of 64 bits.
  template <class T>
  T sum(T value) const {
    reduce(&value, 1, datatype<T>(), MPI_SUM);
    return value;
  }
  template <class T>
  T min(T value) const {
    reduce(&value, 1, datatype<T>(), MPI_MIN);
    return value;
  }
  template <class T>
  T max(T value) const {
    reduce(&value, 1, datatype<T>(), MPI_MAX);
    return value;
  }
  bool any(bool value) const { return max(int{value}) != 0; }

  /// Replaces each of a few values by its sum over the ranks.
  template <class T>
  void sum_each(std::span<T> values) const {
    reduce(values.data(), values.size(), datatype<T>(), MPI_SUM);
  }

  /// The sum over the ranks below this one.
  template <class T>
  T sum_before(T value) const {
    sum_each_before(std::span<T>(&value, 1));
    return value;
  }
  template <class T>
  void sum_each_before(std::span<T> values) const {
    const std::vector<T> own(values.begin(), values.end());
    if (size_ > 1) {
      MPI_Exscan(own.data(), values.data(), static_cast<int>(own.size()), datatype<T>(), MPI_SUM,
                 handle());
    }
    if (rank_ == 0) std::ranges::fill(values, T{});
  }

  /// The root's value. It travels as its bytes, here and below, so it must point to nothing.
  template <class T>
  T broadcast(T value, int root) const {
    static_assert(can_travel<T>);
    broadcast_bytes(&value, sizeof value, root);
    return value;
  }
  std::string broadcast(std::string text, int root) const;

  /// Each rank's value, by rank.
  template <class T>
  std::vector<T> allgather(const T& value) const {
    static_assert(can_travel<T>);
    std::vector<T> values(static_cast<std::size_t>(size_));
    allgather_one(&value, values.data(), sizeof value);
    return values;
  }
  std::vector<std::string> allgather(const std::string& text) const;

  /// Every rank's items, joined in the order of the ranks.
  template <class T>
  std::vector<T> concatenate(std::span<const T> mine) const {
    const std::vector<Extent> parts = back_to_back(allgather(mine.size()));
    auto all = together([&] { return std::vector<T>(parts.back().end()); });
    std::copy(mine.begin(), mine.end(), all.data() + parts[static_cast<std::size_t>(rank_)].offset);
    allgather(all.data(), parts);
    return all;
  }

  // For the library's own exchanges; not promised.

  std::size_t message_limit() const { return message_limit_; }
  /// Counted over this communicator and all that were split from it.
  Traffic& traffic() const { return *traffic_; }
  /// As `together`, with work for rank 0 alone. The others sleep, and leave it their processors.
  void on_first_rank(FunctionRef<void()> work) const;
  /// The ranks that share this rank's memory.
  Communicator split_by_node() const;
  /// Looks whether all nodes have equally many consecutive ranks, given this rank's `node`.
  void survey_nodes(const Communicator& node);
  /// That number, or 1 if it is not known to be so.
  int ranks_per_node() const { return ranks_per_node_; }

  /// Rank r has filled `parts[r]` of `items`; afterwards every rank has all the parts.
  template <class T>
  void allgather(T* items, std::span<const Extent> parts) const {
    allgather_parts(items, parts, sizeof(T));
  }

  /// Tells each rank r that `sent[r]` is coming. Returns where to put what comes from each, back
  /// to back.
  std::vector<Extent> announce(std::span<const Extent> sent) const;

  /// Sends `sent[r]` of `outgoing` to each rank r, and fills `received[r]` of `incoming` from it.
  template <class T>
  void all_to_all(const T* outgoing, std::span<const Extent> sent, T* incoming,
                  std::span<const Extent> received) const {
    all_to_all_parts(outgoing, sent, incoming, received, sizeof(T));
  }

  /// Sends to the next rank, around the ring, and receives from the one before.
  template <class T>
  void rotate(std::span<const T> outgoing, std::span<T> incoming) const {
    rotate_bytes(std::as_bytes(outgoing), std::as_writable_bytes(incoming));
  }

  /// Stretches of the given lengths, one after the other from 0.
  static std::vector<Extent> back_to_back(std::span<const std::size_t> counts);

 private:
  // A literal or a view of text would arrive as another rank's address.
  template <class T>
  static constexpr bool can_travel = std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> &&
                                     !std::is_same_v<T, std::string_view>;

  template <class T>
  static MPI_Datatype datatype() {
    if constexpr (std::is_same_v<T, double>) {
      return MPI_DOUBLE;
    } else if constexpr (std::is_same_v<T, int>) {
      return MPI_INT;
    } else {
      static_assert(std::is_integral_v<T> && sizeof(T) == 8);
      return std::is_signed_v<T> ? MPI_INT64_T : MPI_UINT64_T;
    }
  }

  Communicator() = default;

  void adopt(MPI_Comm handle);
  void count_to_each(std::size_t bytes) const;
  void run_together(FunctionRef<void()> work) const;
  void reduce(void* values, std::size_t count, MPI_Datatype type, MPI_Op operation) const;
  void broadcast_bytes(void* data, std::size_t bytes, int root) const;
  void allgather_one(const void* mine, void* all, std::size_t bytes) const;
  void allgather_by_doubling(std::byte* items, std::span<const Extent> parts,
                             std::size_t item_bytes) const;
  void allgather_parts(void* items, std::span<const Extent> parts, std::size_t item_bytes) const;
  void all_to_all_parts(const void* outgoing, std::span<const Extent> sent, void* incoming,
                        std::span<const Extent> received, std::size_t item_bytes) const;
  void rotate_bytes(std::span<const std::byte> outgoing, std::span<std::byte> incoming) const;

  std::shared_ptr<MPI_Comm> handle_;
  std::shared_ptr<Traffic> traffic_ = std::make_shared<Traffic>();
  std::shared_ptr<std::vector<std::byte>> scratch_ = std::make_shared<std::vector<std::byte>>();
  std::size_t message_limit_ = default_message_limit;
  int rank_ = 0;
  int size_ = 1;
  int ranks_per_node_ = 1;
};

}  // namespace skerry
