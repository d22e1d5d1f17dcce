#include "opencl/resident_matrix.hpp"

#include "skerry/detail/parallel.hpp"

namespace skerry::detail::opencl {
namespace {

// A shard with the empty rows before it, and the last with all that follow.
Panel panel_of(const Block<std::byte>& block, std::size_t number, int threads) {
  const Pattern& pattern = block.pattern;
  const Shard& shard = pattern.shards[number];
  const LocalIndex first_row = number == 0 ? 0 : pattern.shards[number - 1].end_row;
  const LocalIndex end = number + 1 == pattern.shards.size() ? pattern.rows.size() : shard.end_row;
  Panel panel = Panel::empty({first_row, end - first_row}, pattern.columns.size());
  parallel_for(threads, panel.offsets.size(), [&](std::size_t i) {
    const auto row = static_cast<LocalIndex>(first_row + i);
    panel.offsets[i] = row < shard.end_row
                           ? shard.offsets[pattern.stored.slot(row) - shard.first_slot]
                           : shard.offsets.end()[-1];
  });
  panel.columns = shard.columns.data();
  if (!block.values.empty()) panel.values = block.values[number].data();
  return panel;
}

}  // namespace

Strip::Strip(OpenClDevice& device, Extent range, LocalIndex width)
    : panel(Panel::empty(range, width)), arrays(range, device.result_in(panel.offsets)) {}

Strip::Strip(OpenClDevice& device, Panel whole, Type type)
    : panel(std::move(whole)),
      arrays(panel.row_range(), device.upload(panel.offsets)),
      entries(panel.rows().entries()) {
  arrays.columns = device.upload(panel.columns, entries * sizeof(LocalIndex));
  if (panel.values == nullptr) return;
  // Kernels may give it new values.
  const std::size_t bytes = entries * bytes_of(type);
  arrays.values = std::make_shared<Memory>(device, const_cast<std::byte*>(panel.values), bytes,
                                           CL_MEM_READ_WRITE);
  arrays.values->send(bytes);
}

void Strip::make_room(OpenClDevice& device, std::size_t count, std::size_t value_bytes) {
  panel.make_room(count, value_bytes);
  arrays.columns = device.result_in(panel.own_columns);
  arrays.values = device.result_in(panel.own_values);
  entries = to_uint(count);
}

void Strip::bring() const {
  arrays.offsets->bring(panel.offsets.size() * sizeof(cl_uint));
  arrays.columns->bring(entries * sizeof(cl_uint));
  arrays.values->bring(panel.own_values.size());
}

Strip Strip::part(OpenClDevice& device, Extent range, std::size_t value_bytes) const {
  Strip copy(device, range, panel.width);
  const std::size_t skipped = range.offset - arrays.first_row;
  LocalIndex first = 0;
  LocalIndex count = 0;
  {
    const HostView<const LocalIndex> old(panel.offsets.data(), arrays.offsets.get(),
                                         {skipped, range.count + 1}, Access::read);
    const HostView<LocalIndex> moved(copy.panel.offsets.data(), copy.arrays.offsets.get(),
                                     {0, old.size()}, Access::write);
    first = old.front();
    count = old.back() - first;
    std::ranges::transform(old, moved.begin(), [&](LocalIndex at) { return at - first; });
  }
  copy.make_room(device, count, value_bytes);
  device.copy(*arrays.columns, {first * sizeof(cl_uint), count * sizeof(cl_uint)},
              *copy.arrays.columns);
  if (arrays.values)
    device.copy(*arrays.values, {first * value_bytes, count * value_bytes}, *copy.arrays.values);
  return copy;
}

std::shared_ptr<const ResidentMatrix> ResidentMatrix::of(OpenClDevice& device,
                                                         const LocalMatrix& block) {
  if (!block.device_copy()) {
    const Block<std::byte>& host = block.on_host();
    std::vector<Strip> strips;
    for (std::size_t i = 0; i < host.pattern.shards.size(); ++i)
      strips.push_back(upload_shard(device, block, i));
    if (strips.empty()) {
      Panel none = Panel::empty({0, host.pattern.rows.size()}, host.pattern.columns.size());
      none.make_room(0, 1);
      strips.emplace_back(device, std::move(none), block.shape().type);
    }
    block.set_device_copy(std::make_shared<ResidentMatrix>(device, block, std::move(strips)));
  }
  return std::static_pointer_cast<const ResidentMatrix>(block.device_copy());
}

Strip ResidentMatrix::upload_shard(OpenClDevice& device, const LocalMatrix& block,
                                   std::size_t number) {
  return {device, panel_of(block.on_host(), number, device.threads()), block.shape().type};
}

SharedBlock ResidentMatrix::adopt(OpenClDevice& device, Type type, Axis rows, Axis columns,
                                  std::vector<Strip> strips) {
  std::size_t entries = 0;
  for (const Strip& strip : strips) entries += strip.entries;
  auto block = std::make_shared<LocalMatrix>(
      LocalMatrix::Shape{type, rows, columns, entries, strips.size()});
  block->set_device_copy(std::make_shared<ResidentMatrix>(device, *block, std::move(strips)));
  return block;
}

ResidentMatrix::ResidentMatrix(OpenClDevice& device, const LocalMatrix& owner,
                               std::vector<Strip> strips)
    : device_(device), owner_(owner), strips_(std::move(strips)) {
  std::size_t bytes = 0;
  for (const Strip& strip : strips_) {
    bytes += strip.arrays.offsets->size() + strip.arrays.columns->size() +
             (strip.arrays.values ? strip.arrays.values->size() : 0);
  }
  device_.blocks()[&owner_] = bytes;
}

ResidentMatrix::~ResidentMatrix() {
  device_.blocks().erase(&owner_);
}

// A block drops its empty rows from the offsets, so it gets a copy of those.
Block<std::byte> ResidentMatrix::bring() {
  std::vector<Panel> panels;
  for (Strip& strip : strips_) {
    if (strip.entries == 0) continue;
    strip.bring();
    if (device_.failed()) break;
    Panel& panel = panels.emplace_back(Panel::empty(strip.rows(), strip.panel.width));
    std::ranges::copy(strip.panel.offsets, panel.offsets.begin());
    panel.own_columns = std::move(strip.panel.own_columns);
    panel.own_values = std::move(strip.panel.own_values);
  }
  Block<std::byte> block = block_of(std::move(panels), owner_.shape().rows, Axis(), nullptr, 1);
  block.pattern.columns = owner_.shape().columns;
  return block;
}

void ResidentMatrix::bring_values() {
  for (const Strip& strip : strips_)
    strip.arrays.values->bring(strip.entries * bytes_of(owner_.shape().type));
}

}  // namespace skerry::detail::opencl
