#include "skerry/detail/parallel.hpp"

#include <omp.h>

#include <exception>

namespace skerry::detail {

void parallel_tasks(int threads, std::size_t count, FunctionRef<void(std::size_t)> task) {
  if (threads == 1 || count <= 1) {
    for (std::size_t t = 0; t < count; ++t) task(t);
    return;
  }
  std::exception_ptr failure;
  std::size_t failed_task = count;
  std::atomic<std::size_t> handed_out = 0;
#pragma omp parallel num_threads(threads)
  {
    const std::size_t team = to_size(omp_get_num_threads());
    for (std::size_t t = to_size(omp_get_thread_num()); t < count; t = team + handed_out++) {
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
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace skerry::detail
