// A product in one process, with skerry::node alone: the cheapest way on from each of three towns.
//
//     build/bin/without_mpi [cpu|gpu|opencl]

#include <array>
#include <cstdio>
#include <exception>
#include <skerry/csr_product.hpp>

int main(int argc, char** argv) {
  const std::array offsets{0, 2, 3, 5};
  const std::array columns{1, 2, 0, 0, 1};
  const std::array fares{4.0, 9.0, 4.0, 1.0, 7.0};
  const std::array onward{20.0, 12.0, 3.0};
  std::array<double, 3> cheapest{};
  try {
    const skerry::Plan plan{.device = skerry::parse_device(argc > 1 ? argv[1] : "cpu")};
    skerry::CsrProduct<skerry::MinPlus<double>> product({3, offsets, columns}, fares, plan);
    product.multiply(onward, cheapest);
    std::printf("%g %g %g\n", cheapest[0], cheapest[1], cheapest[2]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
