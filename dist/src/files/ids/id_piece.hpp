#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "skerry/buffer.hpp"
#include "skerry/ids.hpp"
#include "skerry/partition.hpp"

namespace skerry::detail {

enum class IdKind { signed_numbers, unsigned_numbers, names };

/// Turns an id into a key that sorts as the ids do, and a key back into its id.
constexpr std::uint64_t sort_key(std::uint64_t id, IdKind kind) {
  return kind == IdKind::signed_numbers ? id ^ std::uint64_t{1} << 63 : id;
}

/// Names that lie back to back, each followed by a line feed.
class NameList {
 public:
  NameList() = default;
  explicit NameList(Buffer<char> text);

  std::size_t size() const { return starts_.size() - 1; }
  std::string_view text() const { return {text_.data(), text_.size()}; }
  std::string_view operator[](std::size_t i) const {
    return {text_.data() + starts_[i], starts_[i + 1] - starts_[i] - 1};
  }

 private:
  Buffer<char> text_;
  std::vector<std::size_t> starts_{0};
};

/// One rank's part of an IdTable: the ids or the names of a range of indices, ascending.
struct IdPiece {
  IdKind kind;
  Partition partition;
  Buffer<std::int64_t> numbers{};
  NameList names{};
};

/// Collective. The ranges of indices when this rank holds the next `count`.
Partition ranges_of(const Communicator& ranks, std::size_t count);

/// The ranges in which a table's ids lie, or would if they were not consecutive.
Partition ranges_of(const IdTable& ids);

/// As the readers make no-break spaces.
std::string with_plain_spaces(std::string_view name);

/// Collective. Sends each rank its lines, and returns those that arrive, in the order of the ranks.
NameList exchange_names(const Communicator& ranks, const std::vector<std::string>& lines_for_rank);

}  // namespace skerry::detail
