#pragma once

#include <array>
#include <charconv>
#include <span>
#include <string>
#include <vector>

#include "files/ids/id_piece.hpp"
#include "skerry/detail/router.hpp"

namespace skerry::detail {

/// Appends the shortest text that reads back as `number`.
template <class Number>
void append_number(Number number, std::string& text) {
  std::array<char, 32> digits;
  const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr;
  text.append(digits.data(), to_size(end - digits.data()));
}

/// The ids or names of one batch of indices at a time.
class Labels {
 public:
  explicit Labels(IdTable ids);

  /// Collective. The indices must outlive the batch, and may be `unreached`, whose label is -1.
  void fetch(std::span<const Index> indices);

  std::int64_t number(std::size_t i) const {
    if (indices_[i] == unreached) return unreached;
    return ids_.piece() == nullptr ? ids_.first() + indices_[i] : numbers_[i];
  }
  std::string_view name(std::size_t i) const {
    return indices_[i] == unreached ? "-1" : names_[name_places_[i]];
  }

  void append(std::size_t i, std::string& text) const {
    if (kind_ == IdKind::names) {
      text += name(i);
    } else if (kind_ == IdKind::unsigned_numbers && indices_[i] != unreached) {
      append_number(static_cast<std::uint64_t>(number(i)), text);
    } else {
      append_number(number(i), text);
    }
  }

 private:
  Index reached_or_first(std::size_t i) const { return indices_[i] == unreached ? 0 : indices_[i]; }
  void fetch_names(const IdPiece& piece);

  IdTable ids_;
  IdKind kind_;
  Router router_;
  std::span<const Index> indices_;
  std::vector<std::int64_t> numbers_;
  NameList names_;  // Grouped by their owners.
  std::vector<std::size_t> name_places_;
};

}  // namespace skerry::detail
