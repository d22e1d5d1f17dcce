#pragma once

// The graph algorithms, and the operators for writing more.

#include "skerry/all_pairs.hpp"
#include "skerry/bfs.hpp"
#include "skerry/components.hpp"
#include "skerry/cores.hpp"
#include "skerry/graph500.hpp"
#include "skerry/greedy.hpp"
#include "skerry/operators.hpp"
#include "skerry/pagerank.hpp"
#include "skerry/relaxation.hpp"
#include "skerry/routes.hpp"
#include "skerry/sssp.hpp"
#include "skerry/tree_checker.hpp"
#include "skerry/triangles.hpp"
