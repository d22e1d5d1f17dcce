#include "skerry/communicator.hpp"

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstring>
#include <new>

#include "communication/transfers.hpp"
#include "skerry/detail/arithmetic.hpp"
#include "skerry/error.hpp"

namespace skerry {
namespace {

using detail::to_size;

Error as_error(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {Fault::resources, "out of memory"};
  } catch (const std::exception& error) {
    return {Fault::resources, error.what()};
  } catch (...) {
    return {Fault::resources, "an exception of unknown type"};
  }
}

template <class Byte>
std::span<Byte> bytes_of(Byte* items, Extent part, std::size_t item_bytes) {
  return {items + part.offset * item_bytes, part.count * item_bytes};
}

}  // namespace

Communicator::Communicator(MPI_Comm ranks, std::size_t message_limit)
    : message_limit_(std::clamp<std::size_t>(message_limit, 1, default_message_limit)) {
  MPI_Comm duplicate = MPI_COMM_NULL;
  MPI_Comm_dup(ranks, &duplicate);
  // No call checks MPI's return codes, so a broken network must end the job.
  MPI_Comm_set_errhandler(duplicate, MPI_ERRORS_ARE_FATAL);
  adopt(duplicate);
}

Communicator Communicator::alone() {
  return {};
}

double Communicator::clock() {
#ifdef SMPI_H
  return MPI_Wtime();  // Simulated time.
#else
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
#endif
}

void Communicator::adopt(MPI_Comm handle) {
  handle_.reset(new MPI_Comm(handle), [](MPI_Comm* owned) {
    int finished = 0;
    MPI_Finalized(&finished);
    if (finished == 0) MPI_Comm_free(owned);
    delete owned;
  });
  MPI_Comm_rank(handle, &rank_);
  MPI_Comm_size(handle, &size_);
  ranks_per_node_ = 1;
}

Communicator Communicator::split(int group) const {
  if (!handle_) return *this;
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(handle(), group, rank_, &part);
  Communicator result = *this;
  result.adopt(part);
  return result;
}

Communicator Communicator::split_by_node() const {
  if (!handle_) return *this;
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split_type(handle(), MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &part);
  Communicator result = *this;
  result.adopt(part);
  return result;
}

void Communicator::survey_nodes(const Communicator& node) {
  const int most = max(node.size());
  const bool is_in_line = node.min(rank_) == rank_ / most * most && node.size() == most;
  ranks_per_node_ = any(!is_in_line) ? 1 : most;
}

void Communicator::barrier() const {
  if (size_ > 1) MPI_Barrier(handle());
}

void Communicator::count_to_each(std::size_t bytes) const {
  if (bytes == 0) return;
  traffic_->bytes += bytes * to_size(size_ - 1);
  traffic_->messages += to_size(size_ - 1);
}

void Communicator::run_together(FunctionRef<void()> work) const {
  std::exception_ptr failure;
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  const int first_failed = min(failure ? rank_ : size_);
  if (first_failed == size_) return;
  const Error mine = failure ? as_error(failure) : Error(Fault::resources, "");
  const Fault fault = broadcast(mine.fault(), first_failed);
  throw Error(fault, broadcast(std::string(mine.what()), first_failed));
}

void Communicator::on_first_rank(FunctionRef<void()> work) const {
  std::exception_ptr failure;
  try {
    if (rank_ == 0) work();
  } catch (...) {
    failure = std::current_exception();
  }
  if (size_ > 1) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(handle(), &request);
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;) usleep(1000);
  }
  run_together([&] {
    if (failure) std::rethrow_exception(failure);
  });
}

void Communicator::reduce(void* values, std::size_t count, MPI_Datatype type,
                          MPI_Op operation) const {
  if (size_ == 1) return;
  MPI_Allreduce(MPI_IN_PLACE, values, static_cast<int>(count), type, operation, handle());
  int item_bytes = 0;
  MPI_Type_size(type, &item_bytes);
  const std::size_t rounds = to_size(std::bit_width(to_size(size_ - 1)));
  traffic_->bytes += rounds * count * to_size(item_bytes);
  traffic_->messages += rounds;
}

void Communicator::broadcast_bytes(void* data, std::size_t bytes, int root) const {
  if (size_ == 1) return;
  for (std::size_t done = 0; done < bytes; done += message_limit_) {
    const auto length = static_cast<int>(std::min(message_limit_, bytes - done));
    MPI_Bcast(static_cast<std::byte*>(data) + done, length, MPI_BYTE, root, handle());
    if (rank_ == root) count_to_each(to_size(length));
  }
}

std::string Communicator::broadcast(std::string text, int root) const {
  text.resize(broadcast(text.size(), root));
  broadcast_bytes(text.data(), text.size(), root);
  return text;
}

void Communicator::allgather_one(const void* mine, void* all, std::size_t bytes) const {
  if (size_ == 1) return void(std::memcpy(all, mine, bytes));
  const auto length = static_cast<int>(bytes);
  MPI_Allgather(mine, length, MPI_BYTE, all, length, MPI_BYTE, handle());
  count_to_each(bytes);
}

std::vector<std::string> Communicator::allgather(const std::string& text) const {
  const std::vector<char> joined = concatenate<char>(text);
  std::vector<std::string> texts;
  for (const Extent part : back_to_back(allgather(text.size()))) {
    texts.emplace_back(joined.data() + part.offset, joined.data() + part.end());
  }
  return texts;
}

// In log P steps (Bruck et al., 1997), each of which doubles the run of parts that a rank has from
// its own on.
void Communicator::allgather_by_doubling(std::byte* items, std::span<const Extent> parts,
                                         std::size_t item_bytes) const {
  const auto part_at = [&](std::size_t distance) {
    return bytes_of(items, parts[(to_size(rank_) + distance) % parts.size()], item_bytes);
  };
  std::vector<std::size_t> before(parts.size() + 1);
  for (std::size_t i = 0; i < parts.size(); ++i) before[i + 1] = before[i] + part_at(i).size();
  scratch_->resize(std::max(scratch_->size(), before.back()));
  std::byte* run = scratch_->data();
  std::ranges::copy(part_at(0), run);
  detail::Transfers transfers(*this);
  for (int have = 1; have < size_; have *= 2) {
    const std::size_t more = to_size(std::min(have, size_ - have));
    transfers.receive((rank_ + have) % size_,
                      {run + before[to_size(have)], run + before[to_size(have) + more]});
    transfers.send((rank_ + size_ - have) % size_, {run, before[more]});
    transfers.wait();
  }
  for (std::size_t i = 1; i < parts.size(); ++i)
    std::copy(run + before[i], run + before[i + 1], part_at(i).begin());
}

void Communicator::allgather_parts(void* items, std::span<const Extent> parts,
                                   std::size_t item_bytes) const {
  if (size_ == 1) return;
  // MPI libraries tend to pass uneven parts around a ring, whose P steps only long parts repay.
  constexpr std::size_t short_part = 16 << 10;
  constexpr std::size_t most_copied = 4 << 20;
  std::size_t total = 0;
  for (const Extent part : parts) total += part.count * item_bytes;
  if (total <= std::min(short_part * (parts.size() - 2), most_copied))
    return allgather_by_doubling(static_cast<std::byte*>(items), parts, item_bytes);
  const bool fits = std::all_of(parts.begin(), parts.end(), [&](Extent part) {
    return part.end() * item_bytes <= message_limit_;
  });
  if (fits) {
    std::vector<int> counts;
    std::vector<int> offsets;
    for (const Extent part : parts) {
      counts.push_back(static_cast<int>(part.count * item_bytes));
      offsets.push_back(static_cast<int>(part.offset * item_bytes));
    }
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, items, counts.data(), offsets.data(), MPI_BYTE,
                   handle());
    count_to_each(parts[to_size(rank_)].count * item_bytes);
    return;
  }
  // Past what an int can address, the parts go around the ring.
  const auto part_from = [&](int ranks_back) {
    const Extent part = parts[to_size((rank_ + size_ - ranks_back) % size_)];
    return bytes_of(static_cast<std::byte*>(items), part, item_bytes);
  };
  for (int step = 0; step + 1 < size_; ++step) rotate_bytes(part_from(step), part_from(step + 1));
}

std::vector<Extent> Communicator::announce(std::span<const Extent> sent) const {
  std::vector<std::size_t> mine;
  for (const Extent part : sent) mine.push_back(part.count);
  if (size_ == 1) return back_to_back(mine);
  std::vector<std::size_t> theirs(mine.size());
  constexpr int length = sizeof(std::size_t);
  MPI_Alltoall(mine.data(), length, MPI_BYTE, theirs.data(), length, MPI_BYTE, handle());
  count_to_each(length);
  return back_to_back(theirs);
}

void Communicator::all_to_all_parts(const void* outgoing, std::span<const Extent> sent,
                                    void* incoming, std::span<const Extent> received,
                                    std::size_t item_bytes) const {
  detail::Transfers transfers(*this);
  transfers.all_to_all(outgoing, sent, incoming, received, item_bytes, /*paced=*/true);
  transfers.wait();
}

void Communicator::rotate_bytes(std::span<const std::byte> outgoing,
                                std::span<std::byte> incoming) const {
  if (size_ == 1) return void(std::ranges::copy(outgoing, incoming.begin()));
  detail::Transfers transfers(*this);
  transfers.receive((rank_ + size_ - 1) % size_, incoming);
  transfers.send((rank_ + 1) % size_, outgoing);
  transfers.wait();
}

std::vector<Extent> Communicator::back_to_back(std::span<const std::size_t> counts) {
  std::vector<Extent> parts;
  parts.reserve(counts.size());
  std::size_t offset = 0;
  for (const std::size_t count : counts) {
    parts.push_back({offset, count});
    offset += count;
  }
  return parts;
}

}  // namespace skerry
