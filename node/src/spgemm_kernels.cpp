#include "skerry/detail/spgemm_kernels.hpp"

#include <fmt/format.h>

#include "skerry/error.hpp"

namespace skerry::detail {

void require_room(std::size_t entries, std::size_t room) {
  if (entries <= room) return;
  throw Error(Fault::resources,
              fmt::format("not enough memory: there are more than the {} entries that a rank "
                          "has room for; raise --memory, or use more nodes",
                          room));
}

}  // namespace skerry::detail
