#include "opencl/team.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "skerry/detail/thin_steps.hpp"

namespace skerry::detail::opencl {

Team::Team(OpenClDevice& device)
    : device_(device),
      groups_(team_groups(device.info())),
      words_{{{device, word_count}, {device, word_count}}} {
  for (Array<cl_uint>& words : words_) std::ranges::fill(words.write({0, word_count}), 0);
}

std::string Team::options() const {
  return fmt::format("{} -DTEAM_WORDS={}", device_.waiting_options(waits()), word_count);
}

}  // namespace skerry::detail::opencl
