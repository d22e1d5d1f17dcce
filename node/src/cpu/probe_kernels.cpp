#include "skerry/detail/probe_kernels.hpp"

#include <atomic>
#include <numeric>

#include "cpu/cpu_device.hpp"
#include "skerry/detail/parallel.hpp"

namespace skerry::detail::cpu {
namespace {

using Item = std::uint32_t;

// Cheap enough not to hide a read from the first cache, and without a stride to prefetch along.
Item scatter(Item i) {
  i *= 0x9e3779b1;
  i = (i ^ i >> 15) * 0x85ebca6b;
  return i ^ i >> 16;
}

class CpuProbes final : public ProbeKernels {
 public:
  CpuProbes(Item* zeros, int threads) : zeros_(zeros), threads_(threads) {}

  void stream(std::size_t bytes) override {
    parallel_shares(threads_, bytes / sizeof(Item), [&](auto, std::size_t begin, std::size_t end) {
      sink_ += std::accumulate(zeros_ + begin, zeros_ + end, Item{0});
    });
  }

  void chase(std::size_t bytes, std::size_t count) override {
    const Item mask = mask_of(bytes);
    const Item first = take_fresh(count);
    Item last_read = 0;
    for (Item i = 0; i < count; ++i) last_read = zeros_[(scatter(first + i) & mask) + last_read];
    sink_ += last_read;
  }

  void gather(std::size_t bytes, std::size_t count) override {
    at_random(bytes, count, [](const Item& item) { return item; });
  }

  void update(std::size_t bytes, std::size_t count) override {
    at_random(bytes, count, [zero = sink_.load()](Item& item) {
      return std::atomic_ref(item).fetch_add(zero, std::memory_order_relaxed);
    });
  }

  void launch() override {
    parallel_tasks(threads_, to_size(threads_), [](std::size_t) {});
  }

 private:
  static Item mask_of(std::size_t bytes) { return static_cast<Item>(bytes / sizeof(Item) - 1); }

  // A call must not find the words of the one before in the cache.
  Item take_fresh(std::size_t count) {
    return std::exchange(next_, next_ + static_cast<Item>(count));
  }

  template <class Visit>
  void at_random(std::size_t bytes, std::size_t count, Visit visit) {
    const Item mask = mask_of(bytes);
    const Item first = take_fresh(count);
    parallel_shares(threads_, count, [&, items = zeros_](auto, std::size_t begin, std::size_t end) {
      Item sum = 0;
      for (std::size_t i = begin; i < end; ++i) {
        sum += visit(items[scatter(first + static_cast<Item>(i)) & mask]);
      }
      sink_ += sum;
    });
  }

  Item* zeros_;
  int threads_;
  Item next_ = 0;
  std::atomic<Item> sink_ = 0;  // Stays 0, which the compiler cannot know.
};

}  // namespace

std::unique_ptr<ProbeKernels> make_probe_kernels(Array<std::uint32_t>& zeros, Resources resources) {
  return std::make_unique<CpuProbes>(zeros.data(), resources.threads);
}

}  // namespace skerry::detail::cpu
