// Moves items of so many `words` between some places of an array and a packed.
kernel void carry(global uint* array, global const uint* places, uint count, uint words,
                  global uint* packed, uint unpacks) {
  const size_t i = get_global_id(0);
  if (i >= count) return;
  global uint* item = array + (size_t)places[i] * words;
  for (uint word = 0; word < words; ++word) {
    if (unpacks) {
      item[word] = packed[i * words + word];
    } else {
      packed[i * words + word] = item[word];
    }
  }
}
