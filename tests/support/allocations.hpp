#pragma once

#include <cstddef>

namespace skerry::test {

/// How often this thread has called `operator new`.
std::size_t allocations();

}  // namespace skerry::test
