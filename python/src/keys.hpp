#pragma once

#include <algorithm>
#include <string_view>

#include "array.hpp"
#include "skerry/buffer.hpp"

namespace skerry::python {

/// Of one of Arrow's arrays, its bytes and the offsets of its strings. Without offsets it has
/// 64-bit integers.
using Chunk = std::pair<Input, std::optional<Input>>;

/// The ids of some chunks as bytes, in rows that count through all of them.
class Keys {
 public:
  /// The rows of one chunk, from `first` on.
  struct Part {
    std::size_t first;
    std::size_t end;
    const char* text;
    const Index* offsets;

    std::string_view operator[](std::size_t row) const {
      const std::size_t at = row - first;
      if (offsets == nullptr) return {text + at * sizeof(Index), sizeof(Index)};
      return {text + offsets[at], text + offsets[at + 1]};
    }
  };

  Keys(const std::vector<Chunk>& chunks, bool is_signed) : is_signed_(is_signed) {
    for (const auto& [bytes, offsets] : chunks) {
      const auto text = items_of<const std::uint8_t>(bytes);
      const auto ends = offsets ? items_of<const Index>(*offsets) : std::span<const Index>();
      require(!offsets || (!ends.empty() && ends.front() >= 0 && ends.back() <= std::ssize(text) &&
                           std::ranges::is_sorted(ends)),
              "the offsets of an array of strings must rise within its bytes");
      const std::size_t rows = offsets ? ends.size() - 1 : text.size() / sizeof(Index);
      parts_.push_back(
          {size(), size() + rows, reinterpret_cast<const char*>(text.data()), ends.data()});
    }
  }

  std::size_t size() const { return parts_.empty() ? 0 : parts_.back().end; }
  bool is_signed() const { return is_signed_; }

  // Without a branch, since the rows that are asked for lie anywhere.
  const Part& part_of(std::size_t row) const {
    const Part* part = parts_.data();
    for (std::size_t count = parts_.size(); count > 1; count -= count / 2)
      part += part[count / 2].first <= row ? count / 2 : 0;
    return *part;
  }
  std::string_view operator[](std::size_t row) const { return part_of(row)[row]; }

 private:
  std::vector<Part> parts_;
  bool is_signed_;
};

/// The places in `rows` by ascending key: strings by their bytes, and integers by value.
Buffer<std::uint32_t> sorting_order(const Keys& keys, std::span<const std::uint32_t> rows,
                                    int threads);

}  // namespace skerry::python
