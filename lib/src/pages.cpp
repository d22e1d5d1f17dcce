#include "skerry/detail/pages.hpp"

#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <memory>
#include <new>
#include <utility>

#include "skerry/detail/arithmetic.hpp"

namespace skerry::detail {
namespace {

constexpr std::size_t page = 4096;
constexpr std::size_t huge_page = std::size_t{2} << 20;

std::size_t checked_bytes(std::size_t count, std::size_t item_bytes) {
  if (count > std::numeric_limits<std::size_t>::max() / 2 / item_bytes) throw std::bad_alloc();
  return count * item_bytes;
}

// Maps a little too much and trims it, since huge pages need an aligned range.
void* map_aligned(std::size_t bytes) {
  void* raw = mmap(nullptr, bytes + huge_page, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (raw == MAP_FAILED) throw std::bad_alloc();  // NOLINT(performance-no-int-to-ptr)
  const auto address = reinterpret_cast<std::uintptr_t>(raw);
  const std::size_t lead = round_up(address, huge_page) - address;
  char* start = static_cast<char*>(raw) + lead;
  if (lead > 0) munmap(raw, lead);
  munmap(start + bytes, huge_page - lead);
  prefer_huge_pages(start, bytes);
  return start;
}

}  // namespace

void prefer_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (std::align(page, huge_page, start, bytes) != nullptr)
    madvise(start, bytes / page * page, MADV_HUGEPAGE);
#endif
}

Pages::Pages(std::size_t count, std::size_t item_bytes) {
  const std::size_t bytes = round_up(checked_bytes(count, item_bytes), slack) + slack;
  if (bytes >= huge_page / 2) {
    mapped_ = round_up(bytes, huge_page);
    data_ = map_aligned(mapped_);
    return;
  }
  if (posix_memalign(&data_, page, bytes) != 0) throw std::bad_alloc();
  std::memset(data_, 0, bytes);
}

Pages& Pages::operator=(Pages&& other) noexcept {
  Pages(std::move(other)).swap(*this);
  return *this;
}

Pages::~Pages() {
  if (mapped_ > 0) {
    munmap(data_, mapped_);
  } else {
    std::free(data_);
  }
}

bool Pages::extend(std::size_t count, std::size_t item_bytes) {
  if (mapped_ == 0) return false;
  const std::size_t size = round_up(checked_bytes(count, item_bytes) + 2 * slack, huge_page);
  if (size <= mapped_) return true;
  void* target = map_aligned(size);
  if (mremap(data_, mapped_, size, MREMAP_MAYMOVE | MREMAP_FIXED, target) != target) {
    munmap(target, size);
    return false;
  }
  data_ = target;
  mapped_ = size;
  return true;
}

void Pages::release_front(std::size_t bytes) {
  const std::size_t end = bytes / huge_page * huge_page;
  if (mapped_ == 0 || end <= released_) return;
  madvise(static_cast<char*>(data_) + released_, end - released_, MADV_DONTNEED);
  released_ = end;
}

void Pages::release_from(std::size_t bytes) {
  const std::size_t kept = round_up(bytes + 2 * slack, page);
  if (kept < mapped_ && munmap(static_cast<char*>(data_) + kept, mapped_ - kept) == 0)
    mapped_ = kept;
}

void Pages::swap(Pages& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(mapped_, other.mapped_);
  std::swap(released_, other.released_);
}

}  // namespace skerry::detail
