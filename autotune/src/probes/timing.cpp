#include <algorithm>
#include <chrono>

#include "probes/probes.hpp"

namespace skerry::autotune {

// The figures come from MPI's clock. Under a simulator that may run far slower or faster than the
// wall's, so the time is up when it is on either.
double time_calls(const Communicator& ranks, double seconds, const std::function<void()>& work) {
  using Wall = std::chrono::steady_clock;
  constexpr std::size_t most_batches = 7;
  constexpr int most_calls = 1 << 10;
  // The slowest of many ranks starts late, which must not pass for the time of a brief call.
  constexpr double shortest_batch = 100e-6;

  const Wall::time_point begun = Wall::now();
  const double begun_by_mpi = Communicator::clock();
  const auto elapsed = [&] {
    return ranks.max(std::max(std::chrono::duration<double>(Wall::now() - begun).count(),
                              Communicator::clock() - begun_by_mpi));
  };
  work();
  double spent = elapsed();
  int calls = 1;
  std::vector<double> times;
  do {
    const double start = Communicator::clock();
    for (int call = 0; call < calls; ++call) work();
    times.push_back(ranks.max(Communicator::clock() - start) / calls);

    const double batch = elapsed() - spent;
    spent += batch;
    const bool has_time = 4 * batch < (seconds - spent) / most_batches;
    if (calls < most_calls && (has_time || times.back() * calls < shortest_batch)) {
      calls *= 4;
      times.clear();
    }
  } while (times.empty() || (times.size() < most_batches && spent < seconds));
  std::sort(times.begin(), times.end());
  return std::max(times[(times.size() - 1) / 2], 1e-10);
}

}  // namespace skerry::autotune
