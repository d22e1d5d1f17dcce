// One diagonal of the host's ChainTable. With SATURATES, costs stop at TOO_COSTLY.

#define TOO_COSTLY ((ulong)1 << 63)

ulong add_costs(ulong a, ulong b) {
  return SATURATES && a >= TOO_COSTLY - b ? TOO_COSTLY : a + b;
}

ulong multiply_costs(ulong a, ulong b) {
  if (!SATURATES) return a * b;
  return mul_hi(a, b) != 0 ? TOO_COSTLY : min(a * b, TOO_COSTLY);
}

// A cell's splits are shared among `lanes` work-items, a power of two.
GROUP_KERNEL fill_diagonal(global ulong* cells, global const ulong* dimensions, uint factors,
                           uint span, uint lanes) {
  local ulong scratch[GROUP];
  const uint id = get_local_id(0);
  const uint lane = id & (lanes - 1);
  const size_t first = get_global_id(0) / lanes;
  const size_t last = first + span;
  ulong least = span == 0 ? 0 : TOO_COSTLY;
  if (last < factors) {
    global const ulong* lefts = cells + first * factors;
    global const ulong* rights = cells + last * factors + 1;
    const ulong outer = multiply_costs(dimensions[first], dimensions[last + 1]);
    for (uint split = first + lane; split < last; split += lanes) {
      least = min(least, add_costs(add_costs(lefts[split], rights[split]),
                                   multiply_costs(outer, dimensions[split + 1])));
    }
  }
  for (uint apart = lanes / 2; apart > 0; apart /= 2) {
    scratch[id] = least;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < apart) least = min(least, scratch[id + apart]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (lane == 0 && last < factors)
    cells[first * factors + last] = cells[last * factors + first] = least;
}
