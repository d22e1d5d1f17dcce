#include "model/bfs_demands.hpp"

namespace skerry::autotune {

const BfsDemands cpu_bfs_demands{
    .source = {.operations = 20, .graph = 4},
    .push = {.operations = 0.5, .bytes = 4, .bitmap = 1},
    .claim = {.operations = 6, .vertex = 2},
    .word = {.operations = 3},
    .probe = {.operations = 0.5, .bytes = 8, .bitmap = 1},
    .open = {.operations = 8, .graph = 2},
    .scan = {.bytes = 4, .bitmap = 0.6},
    .shared_claim = {.atomics = 1},
    .rescan_row = {.operations = 10, .graph = 2, .stalls = 0.5},
    .rescan = {.operations = 3, .vertex = 1},
    .stencil_vertex = {.operations = 2, .vertex = 2},
    .stencil_edge = {.operations = 1},
    .thin_level = {},
    .thin_edge = {},
    .kernel = {.operations = 200, .stalls = 1},
    .pass = {.operations = 1},
    .unpack = {.operations = 3, .bitmap = 1},
    .accept = {.operations = 4, .vertex = 1},
    .finish = {.operations = 0.5, .bytes = 16},
    .reorder = {.operations = 0.5},
};

const BfsDemands device_bfs_demands{
    .source = {.operations = 50, .graph = 6},
    .push = {.operations = 4, .bytes = 4, .bitmap = 1},
    .claim = {.vertex = 2, .atomics = 1},
    .word = {.operations = 20},
    .probe = {.operations = 1, .bytes = 8, .bitmap = 0.5},
    .open = {.operations = 8, .graph = 1},
    .scan = {.bytes = 4, .bitmap = 0.6},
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
