#pragma once

#include "hybrid/shared_memory.hpp"
#include "skerry/detail/bitmap.hpp"
#include "skerry/detail/parallel.hpp"

namespace skerry::detail::hybrid {

/// Copies single items between the two copies of an array, where memory is not unified. So a search
/// that has found little on one side need not move all that it knows.
class SparseCopy {
 public:
  /// For arrays of so many items.
  SparseCopy(opencl::OpenClDevice& device, std::size_t items);

  /// Chooses the items to carry: `in_word(w)` has a bit for each of the 64 from 64 × w on.
  template <class InWord>
  void choose(int threads, InWord in_word);

  /// Brings those to a side. The array ends up with it, and keeps the rest of its copy there.
  template <class T>
  void carry(Side to, Array<T>& array, std::size_t item_bytes = sizeof(T)) {
    give_blank(Side::device, array);
    for (std::size_t done = 0; done < count_; done += places_.size()) {
      const std::span batch(&chosen_[done], std::min(places_.size(), count_ - done));
      carry(to, memory_of(array), reinterpret_cast<std::byte*>(array.data()), item_bytes, batch);
    }
    give_blank(to, array);
  }

 private:
  void carry(Side to, const opencl::Memory& memory, std::byte* host, std::size_t item_bytes,
             std::span<const LocalIndex> places);

  opencl::OpenClDevice& device_;
  opencl::Kernel kernel_;
  Buffer<Word> words_;
  Buffer<LocalIndex> chosen_;
  std::size_t count_ = 0;
  Array<LocalIndex> places_;
  Array<std::byte> packed_;
};

template <class InWord>
void SparseCopy::choose(int threads, InWord in_word) {
  parallel_for(threads, words_.size(), [&](std::size_t word) { words_[word] = in_word(word); });
  count_ = 0;
  for (std::size_t word = 0; word < words_.size(); ++word) {
    for_each_bit(words_[word], [&](LocalIndex bit) {
      chosen_[count_++] = static_cast<LocalIndex>(word * word_bits + bit);
    });
  }
}

}  // namespace skerry::detail::hybrid
