#include <bit>

#include "files/ids/id_piece.hpp"

namespace skerry {

std::vector<std::size_t> IdTable::leading_names(std::string_view text) const {
  std::vector<std::size_t> lengths;
  if (!has_names()) return lengths;
  const detail::NameList& names = piece_->names;
  std::size_t first = 0;  // Of the names that are not below `start`.
  for (std::size_t length = 1; length <= text.size(); ++length) {
    const std::string_view start = text.substr(0, length);
    for (std::size_t step = std::bit_floor(names.size()); step > 0; step /= 2) {
      if (first + step <= names.size() && names[first + step - 1] < start) first += step;
    }
    if (first == names.size() || !names[first].starts_with(start)) break;
    if (names[first] == start) lengths.push_back(length);
  }
  return context_.world().concatenate<std::size_t>(lengths);
}

}  // namespace skerry
