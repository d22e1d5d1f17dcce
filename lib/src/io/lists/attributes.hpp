#pragma once

#include <string_view>
#include <vector>

// The dictionary that NetworkX writes after an edge's ends, as in `0 1 {'weight': 4}`.
namespace skerry::detail {

struct Attribute {
  std::string_view key;
  std::string_view value;
};

/// Takes the dictionary off the end of a line, if it has one.
std::string_view take_attributes(std::string_view& line);

std::vector<Attribute> attributes_in(std::string_view dictionary);

}  // namespace skerry::detail
