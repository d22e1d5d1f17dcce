#include "opencl/row_kernels.hpp"

#include <bit>

#include "opencl/resident_graph.hpp"
#include "opencl/step_program.hpp"

namespace skerry::detail::opencl {
namespace {

constexpr std::size_t short_item = 16;
constexpr std::size_t medium_item = 256;
constexpr std::size_t slot_bytes = 3 * sizeof(cl_uint);

const Array<std::byte>* array_in(const VertexData* data) {
  return data != nullptr ? &data->values : nullptr;
}

auto arrays_in(const RowData& rows) {
  return std::tuple(array_in(rows.starts), array_in(rows.lengths), array_in(rows.neighbors),
                    array_in(rows.weights));
}

std::size_t slots_for(std::size_t keys) {
  return std::bit_floor(3 * std::max<std::size_t>(keys, 1));
}

std::size_t largest_key_group(const OpenClDevice& device) {
  return speaks_ptx(device.info()) ? 512 : device.group_size();
}

}  // namespace

RowKernels::Kernels& RowKernels::prepare(const KeyCall& call) {
  const std::string key = call.key();
  if (const auto known = kernels_.find(key); known != kernels_.end()) return known->second;
  StepProgram program(device_, call.sum, StepType::none);
  program.add_edge_step(call.key_of);
  if (call.score) program.add_key_step(*call.score);
  program.define("MERGES", call.score ? "0" : "1");
  program.define("SHORT", std::to_string(short_item));
  program.define("MEDIUM", std::to_string(medium_item));
  program.define("LARGEST_GROUP", std::to_string(largest_key_group(device_)));
  const cl::Program built = program.build({"keys.cl"});
  const Kernels kernels{device_.kernel(built, "fill_words"), device_.kernel(built, "sum_short"),
                        device_.kernel(built, "sum_long")};
  return kernels_.emplace(key, kernels).first->second;
}

RowKernels::Kernels& RowKernels::prepare(const TriangleCall& call) {
  if (const auto known = kernels_.find(call.key()); known != kernels_.end()) return known->second;
  const cl::Program built =
      build_graph_program(device_, Type::f32, {"triangles.cl"},
                          call.weights != nullptr ? "-DWEIGHTED=1" : "-DWEIGHTED=0");
  const Kernels kernels{device_.kernel(built, "fill_words"), device_.kernel(built, "close_short"),
                        device_.kernel(built, "close_long")};
  return kernels_.emplace(call.key(), kernels).first->second;
}

void RowKernels::start_lists(Kernels& kernels, std::size_t items) {
  if (!list_lengths_) list_lengths_ = device_.allocate(sizeof(cl_uint2));
  if (!listed_ || listed_->size() < items * sizeof(cl_uint2))
    listed_ = device_.allocate(2 * items * sizeof(cl_uint2));
  device_.launch(kernels.fill, 1, list_lengths_, cl_uint{2}, cl_uint{0});
}

std::size_t RowKernels::make_tables(Kernels& kernels, const KeyCall& call) {
  const std::size_t affordable =
      std::min({call.rows.room() / 2, device_.info().largest_allocation / slot_bytes / 2,
                std::size_t{1} << 26});
  const std::size_t slots = std::max(slots_for(call.keys), affordable);
  if (!tables_ || tables_->size() < slots * slot_bytes) {
    tables_.reset();
    tables_ = device_.allocate(slots * slot_bytes);
    const std::size_t words = tables_->size() / sizeof(cl_uint);
    launch_over(device_, kernels.fill, words, tables_, to_uint(words), cl_uint{0});
  }
  return tables_->size() / slot_bytes;
}

// The longer the items, the larger and the fewer are the groups and their tables.
void RowKernels::run(const KeyCall& call) {
  Kernels& kernels = prepare(call);
  if (call.count == 0) return;
  start_lists(kernels, call.count);
  const std::size_t slots = make_tables(kernels, call);
  const auto launch = [&](const auto&... results) {
    const auto items = std::tuple(arrays_in(call.rows), to_uint(call.count), listed_.get(),
                                  list_lengths_.get(), results..., arguments_of(call.key_of));
    launch_over(device_, kernels.short_rows, call.count, items);
    for (std::size_t least = short_item, most = medium_item; least < no_key;) {
      const bool is_medium = least == short_item;
      if (!is_medium && most >= call.keys) most = no_key;
      const std::size_t capacity = slots_for(std::min<std::size_t>(most, call.keys));
      if (device_.info().gpu) {
        kernels.long_rows.group_size = is_medium              ? 32
                                       : least == medium_item ? device_.group_size()
                                                              : largest_key_group(device_);
      }
      const std::size_t groups =
          std::min({device_.resident_groups() * (is_medium ? 4 : 1), slots / capacity, call.count});
      device_.launch(kernels.long_rows, groups, to_uint(least), to_uint(most), call.keys, tables_,
                     to_uint(capacity), items);
      least = std::exchange(most, 8 * most);
    }
  };
  if (call.score) return launch(call.list, array_in(call.best), arguments_of(*call.score));
  launch(array_in(call.members), array_in(call.member_starts), arrays_in(call.merged));
}

void RowKernels::run(const TriangleCall& call) {
  Kernels& kernels = prepare(call);
  if (call.count == 0) return;
  start_lists(kernels, call.count);
  const auto arguments =
      std::tuple(arrays_in(call.rows), arrays_in(call.others), call.count, listed_.get(),
                 list_lengths_.get(), array_in(call.triangles), array_in(call.weights));
  launch_over(device_, kernels.short_rows, call.count, arguments);
  device_.launch(kernels.long_rows,
                 std::min<std::size_t>(16 * device_.resident_groups(), call.count), arguments);
}

}  // namespace skerry::detail::opencl
