#include "skerry/detail/parallel.hpp"

#include <omp.h>

#include <exception>
#include <numeric>
#include <vector>

namespace skerry::detail {

void parallel_team(int threads, FunctionRef<void(std::size_t, std::size_t)> work) {
  if (threads == 1) return work(0, 1);
  // GNU OpenMP ends the threads that a team leaves out, and starts new ones for the next. So they
  // stand by, until that has cost about as much as replacing them would.
  constexpr int patience = 1000;
  thread_local int pool = 0;
  thread_local int smaller_teams = 0;
  if (threads >= pool || ++smaller_teams > patience) {
    pool = threads;
    smaller_teams = 0;
  }
#pragma omp parallel num_threads(pool)
  {
    const int size = std::min(threads, omp_get_num_threads());
    if (omp_get_thread_num() < size) work(to_size(omp_get_thread_num()), to_size(size));
  }
}

void parallel_tasks(int threads, std::size_t count, FunctionRef<void(std::size_t)> task) {
  if (threads == 1 || count <= 1) {
    for (std::size_t t = 0; t < count; ++t) task(t);
    return;
  }
  std::exception_ptr failure;
  std::size_t failed_task = count;
  std::atomic<std::size_t> handed_out = 0;
  parallel_team(threads, [&](std::size_t member, std::size_t team) {
    for (std::size_t t = member; t < count; t = team + handed_out++) {
      try {
        task(t);
      } catch (...) {
#pragma omp critical(skerry_task_failure)
        if (t < failed_task) {
          failed_task = t;
          failure = std::current_exception();
        }
      }
    }
  });
  if (failure) std::rethrow_exception(failure);
}

void parallel_partial_sum(int threads, std::span<std::uint32_t> numbers) {
  const int parts = threads_for(numbers.size() / 8, threads);
  std::vector<std::uint32_t> before(to_size(parts) + 1);
  parallel_shares(parts, numbers.size(), [&](std::size_t part, std::size_t begin, std::size_t end) {
    if (parts > 1) before[part + 1] = std::reduce(numbers.data() + begin, numbers.data() + end, 0U);
  });
  std::partial_sum(before.begin(), before.end(), before.begin());
  parallel_shares(parts, numbers.size(), [&](std::size_t part, std::size_t begin, std::size_t end) {
    std::uint32_t sum = before[part];
    for (std::uint32_t& number : numbers.subspan(begin, end - begin)) number = sum += number;
  });
}

void parallel_copy(int threads, std::span<const std::byte> from, void* to) {
  parallel_shares(threads_for(from.size() / 32, threads), from.size(),
                  [&](std::size_t, std::size_t begin, std::size_t end) {
                    std::copy(from.data() + begin, from.data() + end,
                              static_cast<std::byte*>(to) + begin);
                  });
}

}  // namespace skerry::detail
