// Runs every test on all ranks at once. Rank 0 reports, and the others speak only of failures.

#include <gtest/gtest.h>

#include <iostream>

#include "skerry/communicator.hpp"
#include "skerry/runtime.hpp"

namespace {

class FailurePrinter : public testing::EmptyTestEventListener {
 public:
  explicit FailurePrinter(int rank) : rank_(rank) {}

  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (result.failed()) std::cerr << "rank " << rank_ << ": " << result << '\n';
  }

 private:
  int rank_;
};

}  // namespace

int main(int argc, char** argv) {
  const skerry::Runtime runtime(argc, argv);
  const skerry::Communicator world(MPI_COMM_WORLD);
  testing::InitGoogleTest(&argc, argv);
  if (world.rank() != 0) {
    testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
    listeners.Append(new FailurePrinter(world.rank()));
  }
  return world.max(RUN_ALL_TESTS());
}
