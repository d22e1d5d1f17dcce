// Prints how many values a processor can add and compare in a second, in its registers alone; or
// how many bytes go to a GPU and back from ordinary memory.

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
#include <omp.h>

#include <CL/opencl.hpp>
#include <algorithm>
#include <cstdio>
#include <map>
#include <stdexcept>
#include <string_view>

#include "cpu/wide_vectors.hpp"

namespace {

using namespace skerry::detail::cpu;

template <class Work>
double best_rate(Work work) {
  double best = 0;
  for (int trial = 0; trial < 7; ++trial) {
    const double start = omp_get_wtime();
    const double pairs = work();
    best = std::max(best, pairs / (omp_get_wtime() - start));
  }
  return best;
}

// Twelve chains hide the latencies, and fit the sixteen registers of AVX2.
template <class T, class W>
double spin() {
  constexpr int chains = 12;
  constexpr int steps = 1 << 23;
  volatile T unknown = 1;
  typename W::Vector least[chains];
  const typename W::Vector weight = unknown - typename W::Vector{};
  for (auto& chain : least) chain = unknown - typename W::Vector{};
  for (int step = 0; step < steps; ++step) {
#pragma GCC unroll 12
    for (auto& chain : least) W::lower(chain, chain + weight);
  }
  for (const auto& chain : least) unknown = W::least(chain);
  return 1.0 * steps * chains * W::lanes;
}

template <class T>
double on_cpu() {
  const Resources resources{1, static_cast<bool>(__builtin_cpu_supports("avx2"))};
  return best_rate([&] {
    double pairs = 0;
#pragma omp parallel reduction(+ : pairs)
    with_wide_vectors<T>(resources, [&]<class W>(W) { pairs += spin<T, W>(); });
    return pairs;
  });
}

double on_gpu() {
  constexpr std::size_t items = 1 << 22;
  const cl::Context context(CL_DEVICE_TYPE_GPU);
  const cl::Program program(context, R"(
    kernel void spin(global float* out, float weight) {
      float16 least = get_global_id(0) + (float16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
      #pragma unroll 16
      for (int step = 0; step < 4096; ++step) least = fmin(least, least + weight);
      if (any(least < 0)) *out = 1;
    })",
                            true);
  cl::CommandQueue queue(context);
  const cl::Buffer out(context, CL_MEM_WRITE_ONLY, sizeof(float));
  cl::KernelFunctor<cl::Buffer, float> kernel(program, "spin");
  return best_rate([&] {
    kernel(cl::EnqueueArgs(queue, items, 256), out, 1).wait();
    return 16.0 * 4096 * items;
  });
}

double copy_rate() {
  std::vector<char> host(std::size_t{1} << 28, 1);
  const cl::Context context(CL_DEVICE_TYPE_GPU);
  const cl::CommandQueue queue(context);
  const cl::Buffer buffer(context, CL_MEM_READ_WRITE, host.size());
  return best_rate([&] {
    queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, host.size(), host.data());
    queue.enqueueReadBuffer(buffer, CL_TRUE, 0, host.size(), host.data());
    return 2 * static_cast<double>(host.size());
  });
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const std::string_view kind = argc == 2 ? argv[1] : "";
    const std::map<std::string_view, double (*)()> rates{{"double", on_cpu<double>},
                                                         {"single", on_cpu<float>},
                                                         {"gpu", on_gpu},
                                                         {"copy", copy_rate}};
    if (!rates.contains(kind))
      throw std::invalid_argument("give double or single for the CPU, gpu, or copy");
    std::printf("%g\n", rates.at(kind)());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
