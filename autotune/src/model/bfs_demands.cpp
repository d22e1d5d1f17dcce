#include "model/bfs_demands.hpp"

namespace skerry::autotune {

const BfsDemands cpu_bfs_demands{
    .source = {.operations = 6.4, .graph = 2.8},
    .push = {.operations = 0.15, .bytes = 2.2, .bitmap = 0.19},
    .claim = {.operations = 2.1, .vertex = 0.58},
    .word = {.operations = 1.2},
    .probe = {.operations = 0.1, .bytes = 2.5, .bitmap = 0.12},
    .open = {.operations = 12, .graph = 0.36},
    .scan = {.bytes = 4.1, .bitmap = 0.31},
    .busy_word = {.operations = 3.4, .graph = 0.46},
    .shared_claim = {.atomics = 3.6},
    .rescan_row = {.operations = 1.9, .graph = 0.78, .stalls = 0.41},
    .rescan = {.operations = 0.58, .vertex = 0.44},
    .stencil_vertex = {.operations = 0.43, .vertex = 0.35},
    .stencil_edge = {.operations = 0.78},
    .thin_level = {},
    .thin_edge = {},
    .kernel = {.operations = 18, .stalls = 0.48},
    .pass = {.operations = 0.88},
    .unpack = {.operations = 1.2, .bitmap = 0.62},
    .accept = {.operations = 1.7, .vertex = 1.3},
    .finish = {.operations = 0.079, .bytes = 2.3},
    .reorder = {.operations = 0.08},
};

const BfsDemands device_bfs_demands{
    .source = {.operations = 50, .graph = 6},
    .push = {.operations = 4, .bytes = 4, .bitmap = 1},
    .claim = {.vertex = 2, .atomics = 1},
    .word = {.operations = 20},
    .probe = {.operations = 1, .bytes = 8, .bitmap = 0.5},
    .open = {.operations = 8, .graph = 1},
    .scan = {.bytes = 4, .bitmap = 0.6},
    .busy_word = {.operations = 20, .graph = 1},
    .shared_claim = {},
    .rescan_row = {.operations = 10, .graph = 2},
    .rescan = {.operations = 3, .vertex = 1},
    .stencil_vertex = {.operations = 2, .vertex = 2},
    .stencil_edge = {.operations = 1},
    .thin_level = {.stalls = 10},
    .thin_edge = {.operations = 400},
    .kernel = {.stalls = 8},
    .pass = {.operations = 2},
    .unpack = {.operations = 3, .bitmap = 1},
    .accept = {.vertex = 1, .atomics = 1},
    .finish = {.operations = 0.5, .bytes = 16},
    .reorder = {.operations = 1},
};

}  // namespace skerry::autotune
