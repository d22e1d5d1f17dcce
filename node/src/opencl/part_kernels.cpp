#include "opencl/part_kernels.hpp"

#include <fmt/format.h>

#include "opencl/definitions.hpp"
#include "opencl/hub_sums.hpp"
#include "skerry/detail/schedule/bands.hpp"

namespace skerry::detail::opencl {
namespace {

// As parts.cl has it.
struct Chunk {
  LocalIndex begin;
  LocalIndex end;
  LocalIndex first_row;
  LocalIndex part;
};

class OpenClPartKernels final : public PartKernels {
 public:
  OpenClPartKernels(OpenClDevice& device, const Portion& portion, const EdgePartition& partition,
                    const ProductSetup& setup)
      : device_(device),
        threads_(setup.threads),
        first_row_(portion.first_row),
        width_(portion.width),
        sums_floats_(is_float_sum(setup.code)),
        group_size_(device.group_size(setup.tuning)),
        program_(device.build(
            definitions_of(setup.code, true),
            {"values.cl", "semiring.cl", "atomic_add.cl", "once.cl", "hub_sums.cl", "parts.cl"},
            fmt::format("-DDEPTH={} -DSLICE={}", depth, slice), group_size_)),
        rows_(portion.rows().entries()),
        columns_(rows_.size()) {
    const std::vector<Extent> bands = cut_into_bands(portion.rows(), tallest_band, threads_);
    std::vector<std::vector<Chunk>> by_band(bands.size());
    EntryOrder order(rows_.size());
    constexpr std::size_t whole_rows = std::size_t{1} << 32;
    for_each_band(portion.rows(), bands, partition, whole_rows, threads_,
                  [&](std::size_t i, auto entries) {
                    by_band[i] = lay_out(portion.rows(), bands[i], entries, order);
                  });
    values_ = LaidValues(setup.code.type, portion, portion.rows(), std::move(order), threads_);
    std::vector<Chunk> chunks;
    for (const std::vector<Chunk>& own : by_band)
      chunks.insert(chunks.end(), own.begin(), own.end());
    std::ranges::stable_sort(chunks, {}, &Chunk::part);
    chunks_ = Buffer<Chunk>(chunks);
    resident_chunks_ = device.upload(chunks_);
    resident_rows_ = device.upload(rows_);
    resident_columns_ = device.upload(columns_);
    next_ticket_.write({0, 1}).front() = 0;
    if (!sums_floats_) return;
    Buffer<LocalIndex> terms(first_row_ + portion.rows().height());
    for (LocalIndex row = 0; row < portion.rows().height(); ++row)
      terms[first_row_ + row] = portion.rows().length(row);
    hub_rows_ = HubSums(device, program_, terms);
  }

  void load(BlockValues values) override {
    resident_values_.reset();
    if (values.empty()) return;
    values_.load(values, threads_);
    resident_values_ = device_.upload(values_.bytes());
  }

  void prepare_transposed() override {
    if (!sums_floats_) return;
    Buffer<LocalIndex> terms(width_);
    for (const LocalIndex column : columns_) ++terms[column];
    hub_columns_ = HubSums(device_, program_, terms);
  }

  void clear(Bytes& y, std::size_t length) override {
    launch_over(device_, clear_, length, y, cl_uint{0}, to_uint(length));
  }

  void add(Extent parts, bool queued, const ProductOperands& operands) override {
    const cl_uint first = first_chunk_of(parts.offset);
    const cl_uint count = first_chunk_of(parts.end()) - first;
    if (count == 0) return;
    const cl_uint transposed = operands.transposed ? 1 : 0;
    const auto arguments = std::tie(resident_chunks_, resident_rows_, resident_columns_,
                                    resident_values_, operands.x, operands.y, transposed);
    const auto hubs = hubs_of(operands).arguments();
    if (!queued) return device_.launch(add_chunks_, count, arguments, hubs, first);
    device_.launch(add_queued_chunks_, count, arguments, hubs, first - tickets_taken_,
                   next_ticket_);
    tickets_taken_ += count;
  }

  void finish(const ProductOperands& operands) override {
    hubs_of(operands).settle(device_, operands.y);
  }

 private:
  static constexpr LocalIndex slice = 32;
  static constexpr LocalIndex depth = 8;  // Entries for each work-item.

  // The band's entries keep their stretch of the arrays.
  std::vector<Chunk> lay_out(const Rows& rows, Extent band, std::span<const BandEntry> entries,
                             EntryOrder& order) {
    const std::size_t room = depth * group_size_;
    std::vector<Chunk> chunks;
    LocalIndex at = rows.offsets[band.offset];
    for (const auto& [part, row, entry] : entries) {
      if (chunks.empty() || chunks.back().part != part ||
          at - chunks.back().begin / slice * slice == room)
        chunks.push_back({at, at, first_row_ + to_uint(band.offset), part});
      rows_[at] = static_cast<std::uint16_t>(row);
      columns_[at] = rows.columns[entry];
      order[at] = entry;
      chunks.back().end = ++at;
    }
    return chunks;
  }

  HubSums& hubs_of(const ProductOperands& operands) {
    return operands.transposed ? hub_columns_ : hub_rows_;
  }

  cl_uint first_chunk_of(std::size_t part) const {
    return static_cast<cl_uint>(std::ranges::lower_bound(chunks_, part, {}, &Chunk::part) -
                                chunks_.begin());
  }

  OpenClDevice& device_;
  int threads_;
  cl_uint first_row_;
  LocalIndex width_;
  bool sums_floats_;
  std::size_t group_size_;
  cl::Program program_;
  Kernel clear_ = device_.kernel(program_, "clear");
  Kernel add_chunks_ = device_.kernel(program_, "add_chunks");
  Kernel add_queued_chunks_ = device_.kernel(program_, "add_queued_chunks");
  Buffer<std::uint16_t> rows_;
  Buffer<LocalIndex> columns_;
  LaidValues values_;
  Buffer<Chunk> chunks_;  // By part.
  Resident resident_chunks_;
  Resident resident_rows_;
  Resident resident_columns_;
  Resident resident_values_;
  HubSums hub_rows_;
  HubSums hub_columns_;
  Array<cl_uint> next_ticket_{device_, 1};  // It is never reset, and wraps around.
  cl_uint tickets_taken_ = 0;
};

}  // namespace

std::unique_ptr<PartKernels> make_part_kernels(OpenClDevice& device, const Portion& portion,
                                               const EdgePartition& partition,
                                               const ProductSetup& setup) {
  return std::make_unique<OpenClPartKernels>(device, portion, partition, setup);
}

}  // namespace skerry::detail::opencl
