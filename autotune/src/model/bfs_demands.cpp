#include "model/bfs_demands.hpp"

namespace skerry::autotune {

const BfsDemands cpu_bfs_demands{
    .source = {.operations = 10, .graph = 3.2},
    .push = {.operations = 0.064, .bytes = 13, .bitmap = 0.069},
    .claim = {.operations = 1.7, .vertex = 2.2},
    .word = {.operations = 1.2},
    .probe = {.operations = 0.11, .bytes = 2.9, .bitmap = 0.13},
    .open = {.operations = 15, .graph = 0.36},
    .scan = {.bytes = 9.1, .bitmap = 0.25},
    .busy_word = {.operations = 3.5, .graph = 0.67},
    .shared_claim = {.atomics = 1.6},
    .merged_word = {.operations = 1.8, .atomics = 0.19},
    .member = {.atomics = 260},
    .rescan_row = {.operations = 3.6, .graph = 2.1, .stalls = 0.26},
    .rescan = {.operations = 0.69, .vertex = 0.87},
    .stencil_vertex = {.operations = 0.34, .vertex = 0.33},
    .stencil_edge = {.operations = 1.1},
    .thin_level = {},
    .thin_edge = {},
    .kernel = {.operations = 21, .stalls = 0.55},
    .pass = {.operations = 1.3},
    .unpack = {.operations = 0.29, .bitmap = 0.23},
    .accept = {.operations = 0.93, .vertex = 0.58},
    .finish = {.operations = 0.084, .bytes = 2},
    .reorder = {.operations = 0.094},
};

const BfsDemands device_bfs_demands{
    .source = {.operations = 55, .graph = 5.6},
    .push = {.operations = 6.1, .bytes = 4.3, .bitmap = 0.93},
    .claim = {.vertex = 1.9, .atomics = 0.97},
    .word = {.operations = 18},
    .probe = {.operations = 0.92, .bytes = 6.7, .bitmap = 0.42},
    .open = {.operations = 7.4, .graph = 0.72},
    .scan = {.bytes = 5.4, .bitmap = 0.4},
    .busy_word = {.operations = 19, .graph = 0.92},
    .shared_claim = {},
    .merged_word = {},
    .member = {},
    .rescan_row = {.operations = 10, .graph = 2},
    .rescan = {.operations = 27, .vertex = 0.9},
    .stencil_vertex = {.operations = 2, .vertex = 2},
    .stencil_edge = {.operations = 1},
    .thin_level = {.stalls = 30},
    .thin_edge = {.operations = 450},
    .kernel = {.stalls = 2.7},
    .pass = {.operations = 1.9},
    .unpack = {.operations = 3, .bitmap = 1},
    .accept = {.vertex = 1, .atomics = 1},
    .finish = {.operations = 0.47, .bytes = 11},
    .reorder = {.operations = 0.95},
};

}  // namespace skerry::autotune
