#include "files/output_stream.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "communication/transfers.hpp"
#include "skerry/detail/arithmetic.hpp"
#include "skerry/detail/io/file.hpp"

namespace skerry::detail {
namespace {

// Returns 0 or an error code.
int write_in_order(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t put = ::write(descriptor, bytes.data(), bytes.size());
    if (put >= 0) {
      bytes.remove_prefix(to_size(put));
    } else if (errno == EAGAIN) {
      pollfd room{descriptor, POLLOUT, 0};
      poll(&room, 1, -1);
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

}  // namespace

void OutputStream::require_writable(const Communicator& world, const Output& output) {
  world.together([&] {
    if (world.rank() != 0) return;
    if (output.descriptor) {
      const int flags = fcntl(*output.descriptor, F_GETFL);
      if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY)
        throw file_error("write", output.name, EBADF);
    } else if (access(output.place.c_str(), W_OK) != 0) {
      throw file_error("write", output.name, errno);
    }
  });
}

OutputStream::OutputStream(Communicator world, Output output)
    : world_(std::move(world)), output_(std::move(output)) {
  world_.together([&] {
    if (world_.rank() != 0) return;
    // What the program has printed comes first.
    if (output_.is_standard_output()) std::fflush(stdout);
    descriptor_ = output_.descriptor ? fcntl(*output_.descriptor, F_DUPFD_CLOEXEC, 0)
                                     : open(output_.place.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor_ < 0) throw file_error("write", output_.name, errno);
  });
}

OutputStream::~OutputStream() {
  if (descriptor_ < 0) return;
  // Open MPI 5's launcher drops whatever follows the last line feed.
  if (!ends_with_line_ && output_.is_standard_output() && std::getenv("PRTE_LAUNCHED") != nullptr)
    write("\n");
  close(descriptor_);
}

void OutputStream::append(std::string_view bytes) {
  if (!is_read_) return;
  const int failure = world_.broadcast(relay(bytes), 0);
  is_read_ = failure != EPIPE || !output_.is_standard_output();
  if (failure != 0 && is_read_) throw file_error("write", output_.name, failure);
}

int OutputStream::write(std::string_view bytes) {
  if (!bytes.empty()) ends_with_line_ = bytes.back() == '\n';
  return write_in_order(descriptor_, bytes);
}

int OutputStream::relay(std::string_view bytes) {
  constexpr std::size_t batch_bytes = 1 << 20;
  const std::vector<std::size_t> sizes = world_.allgather(bytes.size());
  Transfers transfers(world_);
  if (world_.rank() != 0) {
    for (std::size_t sent = 0; sent < bytes.size(); sent += batch_bytes) {
      transfers.send(0, std::as_bytes(std::span(bytes.substr(sent, batch_bytes))));
      transfers.wait();
    }
    return 0;
  }
  int failure = write(bytes);
  std::string batch;
  for (int rank = 1; rank < world_.size(); ++rank) {
    // After a failure the rest is still received, or its senders would wait for ever.
    for (std::size_t left = sizes[to_size(rank)]; left > 0; left -= batch.size()) {
      batch.resize(std::min(left, batch_bytes));
      transfers.receive(rank, std::as_writable_bytes(std::span(batch)));
      transfers.wait();
      if (failure == 0) failure = write(batch);
    }
  }
  return failure;
}

}  // namespace skerry::detail
