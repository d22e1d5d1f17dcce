#pragma once

// The whole library, but for the bridge in skerry/combblas.hpp.
#include "skerry/algorithms.hpp"
#include "skerry/arrays.hpp"
#include "skerry/autotune.hpp"
#include "skerry/chain.hpp"
#include "skerry/devices.hpp"
#include "skerry/elementwise.hpp"
#include "skerry/error.hpp"
#include "skerry/io.hpp"
#include "skerry/matrix_product.hpp"
#include "skerry/product.hpp"
#include "skerry/runtime.hpp"
#include "skerry/summary.hpp"
#include "skerry/transpose.hpp"
#include "skerry/triangular_solver.hpp"
#include "skerry/tuned_product.hpp"
#include "skerry/warm_up.hpp"
