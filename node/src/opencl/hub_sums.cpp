#include "opencl/hub_sums.hpp"

#include "skerry/detail/schedule/bands.hpp"

namespace skerry::detail::opencl {

HubSums::HubSums(OpenClDevice& device, const cl::Program& program,
                 std::span<const LocalIndex> terms) {
  Buffer<Word> members(words_for(terms.size()));
  for (std::size_t i = 0; i < terms.size(); ++i) {
    if (terms[i] > hub_length) set_bit(members.data(), i);
  }
  hubs_ = IndexSet(std::move(members));
  if (hubs_.size() == 0) return;
  list_ = hubs_.list();
  settle_ = device.kernel(program, "settle_hubs");
  members_ = device.upload(hubs_.members());
  before_ = device.upload(hubs_.before());
  resident_list_ = device.upload(list_);
  remainders_ = device.allocate(list_.size() * sizeof(float));
  Kernel clear = device.kernel(program, "clear");
  launch_over(device, clear, list_.size(), remainders_, cl_uint{0}, to_uint(list_.size()));
}

void HubSums::settle(OpenClDevice& device, Bytes& y) {
  launch_over(device, settle_, list_.size(), resident_list_, to_uint(list_.size()), remainders_, y);
}

}  // namespace skerry::detail::opencl
