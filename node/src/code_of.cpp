#include "skerry/detail/code_of.hpp"

#include <algorithm>
#include <array>

namespace skerry::detail {

bool has_arithmetic(std::string_view source) {
  constexpr std::array signs{"+", "-", "*", "/", "%", "<<", ">>", "abs", "plus", "times"};
  return std::ranges::any_of(signs,
                             [&](const char* sign) { return source.find(sign) != source.npos; });
}

}  // namespace skerry::detail
