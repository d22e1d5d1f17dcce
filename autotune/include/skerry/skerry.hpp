#pragma once

// The whole library.
#include "skerry/arrays.hpp"
#include "skerry/autotune.hpp"
#include "skerry/bfs.hpp"
#include "skerry/devices.hpp"
#include "skerry/elementwise.hpp"
#include "skerry/error.hpp"
#include "skerry/graph500.hpp"
#include "skerry/io.hpp"
#include "skerry/product.hpp"
#include "skerry/runtime.hpp"
#include "skerry/summary.hpp"
#include "skerry/transpose.hpp"
#include "skerry/tuned_product.hpp"
