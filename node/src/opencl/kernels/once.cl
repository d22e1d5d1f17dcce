// These read what is needed just once, and should not push x out of the caches.

#if PTX
uint once_uint(global const uint* from) {
  uint word;
  asm("ld.global.cs.u32 %0, [%1];" : "=r"(word) : "l"(from));
  return word;
}
ulong once_ulong(global const ulong* from) {
  ulong word;
  asm("ld.global.cs.u64 %0, [%1];" : "=l"(word) : "l"(from));
  return word;
}

Value once(global const Value* from) {
  union {
    Value value;
    ulong wide;
    uint narrow;
  } read;
  if (sizeof(Value) == 8) {
    read.wide = once_ulong((global const ulong*)from);
  } else if (sizeof(Value) == 4) {
    read.narrow = once_uint((global const uint*)from);
  } else {
    read.value = *from;
  }
  return read.value;
}
uint once_ushort(global const ushort* from) {
  uint word;
  asm("ld.global.cs.u16 %0, [%1];" : "=r"(word) : "l"(from));
  return word;
}
#else
Value once(global const Value* from) {
  return *from;
}
ulong once_ulong(global const ulong* from) {
  return *from;
}

uint once_uint(global const uint* from) {
  return *from;
}
uint once_ushort(global const ushort* from) {
  return *from;
}
#endif
