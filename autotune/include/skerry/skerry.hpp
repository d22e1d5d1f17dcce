#pragma once

// The whole library.
#include "skerry/arrays.hpp"
#include "skerry/autotune.hpp"
#include "skerry/bfs.hpp"
#include "skerry/devices.hpp"
#include "skerry/error.hpp"
#include "skerry/graph500.hpp"
#include "skerry/io.hpp"
#include "skerry/runtime.hpp"
#include "skerry/summary.hpp"
