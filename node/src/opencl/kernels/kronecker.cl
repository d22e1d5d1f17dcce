// The host's generator `kronecker`, edge by edge. graph.cl comes before.

#define GOLDEN 0x9e3779b97f4a7c15ul

ulong next_bits(ulong* state) {
  return mix_bits(*state += GOLDEN);
}

ulong scramble_by(ulong label, ulong key, uint scale) {
  label = (label + (key >> 16)) * (key | 1) & ((1ul << scale) - 1);
  return label ^ label >> (scale / 2 + 1);
}

// `weights` are the bits of 64-bit reals, which this may have no arithmetic for.
kernel void kronecker(uint count, uint scale, ulong origin, ulong key_0, ulong key_1, ulong key_2,
                      global uint* tuples, global ulong* weights) {
  const ulong edge = get_global_id(0);
  if (edge >= count) return;
  ulong state = mix_bits(origin + edge * GOLDEN);
  ulong row = 0;
  ulong column = 0;
  uint levels = 0;
  for (; levels < scale; levels += 6) {
    ulong fraction = next_bits(&state);
    for (uint k = 0; k < 6; ++k) {
      const uint digit = mul_hi(fraction, 100ul);
      fraction *= 100;
      row = 2 * row + (digit >= 57 + 19);
      column = 2 * column + ((digit >= 57 && digit < 57 + 19) || digit >= 57 + 19 + 19);
    }
  }
  row >>= levels - scale;
  column >>= levels - scale;
  row = scramble_by(scramble_by(scramble_by(row, key_0, scale), key_1, scale), key_2, scale);
  column = scramble_by(scramble_by(scramble_by(column, key_0, scale), key_1, scale), key_2, scale);
  vstore3((uint3)((uint)row, (uint)column, 0u), edge, tuples);
  if (!weights) return;
  const uint narrow = as_uint((uint)(next_bits(&state) >> 40) * 0x1p-24f);
  weights[edge] = narrow == 0 ? 0 : ((ulong)narrow << 29) + ((1023ul - 127) << 52);
}
