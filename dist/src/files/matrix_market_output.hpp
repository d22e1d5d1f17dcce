#pragma once

#include "files/text_output.hpp"
#include "skerry/entries.hpp"

// Writes Matrix Market. All but `append_value` is collective.
namespace skerry::detail {

/// Appends the value of tuple i, or else that of its mirror image.
void append_value(const Entries& entries, std::size_t i, bool mirrored, char separator,
                  std::string& text);

/// For `count` entries that are like these.
void append_coordinate_head(const Entries& some, std::size_t count, TextOutput& output);
void append_coordinates(const Entries& entries, TextOutput& output);

void write_coordinates(const Entries& entries, const Output& destination);

}  // namespace skerry::detail
