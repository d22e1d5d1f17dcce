// A product of two matrices on OpenCL. `two-pass` counts each row, and then finds its columns again
// to write them. `progressive` gives each row a little room in a pool, and grows the pool for those
// that overflow. Either way the values follow. Rows that do not fit the device go in batches.

#include "skerry/detail/spgemm_kernels.hpp"

#include "opencl/binned_rows.hpp"

namespace skerry::detail::opencl {
namespace {

// Room for columns, which can grow.
class Pool {
 public:
  Pool(OpenClDevice& device, std::size_t size, Growth growth)
      : device_(device),
        growth_(growth),
        size_(size),
        host_(growth == Growth::in_place ? size : 0),
        memory_(growth == Growth::in_place ? device.result_in(host_)
                                           : device.allocate(size * sizeof(cl_uint))) {}

  void grow(std::size_t size) {
    const std::size_t bytes = std::exchange(size_, size) * sizeof(cl_uint);
    if (growth_ == Growth::in_place) {
      memory_->bring(bytes);
      memory_.reset();
      host_.grow(size);
      memory_ = device_.result_in(host_);
    } else {
      Resident larger = device_.allocate(size * sizeof(cl_uint));
      device_.copy(*memory_, {0, bytes}, *larger);
      memory_ = std::move(larger);
    }
  }

  const Memory* memory() const { return memory_.get(); }

 private:
  OpenClDevice& device_;
  Growth growth_;
  std::size_t size_;
  Buffer<cl_uint> host_;
  Resident memory_;
};

// A panel while kernels make it.
struct Draft {
  Draft(OpenClDevice& device, Extent rows, LocalIndex width)
      : panel(Panel::empty(rows, width)), offsets(device.result_in(panel.offsets)) {}

  void make_room(OpenClDevice& device, std::size_t entries, std::size_t value_bytes) {
    panel.make_room(entries, value_bytes);
    columns = device.result_in(panel.own_columns);
    values = device.result_in(panel.own_values);
  }

  Panel finish() && {
    offsets->bring(panel.offsets.size() * sizeof(cl_uint));
    columns->bring(panel.own_columns.size() * sizeof(cl_uint));
    values->bring(panel.own_values.size());
    return std::move(panel);
  }

  Panel panel;
  Resident offsets;
  Resident columns;
  Resident values;
};

class OpenClSpgemmKernels final : public SpgemmKernels {
 public:
  OpenClSpgemmKernels(OpenClDevice& device, const SpgemmSetup& setup)
      : device_(device), setup_(setup), rows_(device, setup.code) {}

  void load(const Panel& a, const Panel& b) override {
    a_.emplace(device_, a, setup_.code.type);
    b_.emplace(device_, b, setup_.code.type, &*a_);
    width_ = b.width;
  }

  void unload() override {
    a_.reset();
    b_.reset();
  }

  RowsMade multiply(const RowsWanted& wanted) override {
    drop();
    made_ = {};
    in_batches(wanted, wanted.rows);
    device_.wait();
    return made_;
  }

  std::vector<Panel> take() override {
    finish_draft();
    device_.wait();
    return std::move(finished_);
  }

  void drop() override {
    draft_.reset();
    finished_.clear();
  }

  void add_to(const Panel& c, std::byte* values, bool /*has_all*/) override {
    if (rows_.survey(a_.value(), b_.value(), c.row_range()) == 0) return device_.wait();
    const std::size_t bytes = c.rows().entries() * bytes_;
    const ResidentPanel structure(device_, c, setup_.code.type);
    Memory sums(device_, values, bytes, CL_MEM_READ_WRITE);
    sums.send(bytes);
    rows_.add(*structure.offsets, *structure.columns, sums);
    sums.bring(bytes);
    device_.wait();
  }

  std::size_t count_terms(const Panel& mask) override {
    rows_.survey(a_.value(), b_.value(), mask.row_range());
    const ResidentPanel resident(device_, mask, setup_.code.type, &*a_);
    rows_.count_terms(resident);
    const std::size_t count = rows_.lay_out(rows_.lengths(), numbers_for(mask.rows().height()));
    device_.wait();
    return count;
  }

 private:
  Resident numbers_for(std::size_t rows) { return device_.allocate((rows + 1) * sizeof(cl_uint)); }

  void finish_draft() {
    if (draft_) finished_.push_back(std::move(*draft_).finish());
    draft_.reset();
  }

  void in_batches(const RowsWanted& wanted, Extent rows) {
    finish_draft();
    const std::size_t parts = std::min(try_batch(wanted, rows), rows.count);
    for (std::size_t part = 0; part < parts; ++part) {
      const std::size_t begin = rows.count * part / parts;
      in_batches(wanted, {rows.offset + begin, rows.count * (part + 1) / parts - begin});
    }
  }

  // Returns 0 once the rows are made, or else into how many parts they should be cut.
  std::size_t try_batch(const RowsWanted& wanted, Extent rows) {
    constexpr std::size_t bytes_per_row = 64;
    const std::size_t free = device_.bytes_free();
    const auto parts_for = [&](std::size_t count, std::size_t most) {
      return count < most || rows.count == 1 ? 0
                                             : 3 * count / std::max<std::size_t>(2 * most, 1) + 1;
    };
    const std::size_t one_array = device_.info().largest_allocation;
    if (const auto parts = parts_for(rows.count, std::min(free / 4, one_array) / bytes_per_row + 1))
      return parts;
    const std::size_t most =
        std::min(wanted.panel_limit, free / 2 / (bytes_ + 3 * sizeof(cl_uint)));

    std::optional<Panel> some_of_mask;
    std::optional<ResidentPanel> resident_mask;
    if (wanted.mask != nullptr) {
      resident_mask.emplace(device_,
                            rows.count == wanted.rows.count
                                ? *wanted.mask
                                : some_of_mask.emplace(wanted.mask->structure_of(rows)),
                            setup_.code.type, &a_.value());
    }
    const BinnedRows::Mask mask{resident_mask ? &*resident_mask : nullptr, wanted.complement};
    const std::size_t terms = rows_.survey(a_.value(), b_.value(), rows);
    Draft draft(device_, rows, width_);
    const auto fits = [&](std::size_t entries) {
      require_room(made_.entries + entries, wanted.room);
      if (parts_for(entries, most) > 0) return false;
      draft.make_room(device_, entries, bytes_);
      return true;
    };
    const std::size_t first_room =
        std::min(5 * wanted.expected / (4 * wanted.rows.count + 1), most / (rows.count + 1)) + 1;
    const std::size_t entries = setup_.variant == SpgemmVariant::two_pass
                                    ? in_two_passes(mask, draft, fits)
                                    : progressively(mask, first_room, draft, fits);
    if (!draft.columns) return parts_for(entries, most);

    rows_.clear(draft.values, entries);
    rows_.add(*draft.offsets, *draft.columns, *draft.values);
    made_ = {made_.terms + terms, made_.entries + entries};
    draft_.emplace(std::move(draft));
    return 0;
  }

  // Both return the entries, and write the columns if `fits` has made room for so many.
  template <class Fits>
  std::size_t in_two_passes(BinnedRows::Mask mask, Draft& draft, Fits&& fits) {
    rows_.find(mask, nullptr, 0, nullptr);
    const std::size_t entries = rows_.lay_out(rows_.lengths(), draft.offsets);
    if (fits(entries)) rows_.find(mask, draft.offsets.get(), 0, draft.columns.get());
    return entries;
  }

  template <class Fits>
  std::size_t progressively(BinnedRows::Mask mask, std::size_t first_room, Draft& draft,
                            Fits&& fits) {
    const cl_uint count = draft.panel.rows().height();
    const Resident rooms = numbers_for(count);
    const Resident first_starts = numbers_for(count);
    launch_over(device_, give_first_room_, count, rows_.surveys(), count, to_uint(first_room),
                rooms);
    const std::size_t base = rows_.lay_out(rooms, first_starts);
    Pool pool(device_, base, setup_.growth);
    rows_.find(mask, first_starts.get(), 0, pool.memory());
    const std::size_t entries = rows_.lay_out(rows_.lengths(), draft.offsets);
    if (!fits(entries)) return entries;

    const Resident second_starts = numbers_for(count);
    launch_over(device_, give_second_room_, count, rows_.lengths(), count, first_starts, rooms);
    if (const std::size_t overflow = rows_.lay_out(rooms, second_starts)) {
      pool.grow(base + overflow);
      rows_.find(mask, second_starts.get(), base, pool.memory());
    }
    const std::size_t lanes = std::clamp<std::size_t>(entries / (count + 1), 1, 32);
    launch_over(device_, pack_rows_, count * lanes, pool.memory(), first_starts, second_starts,
                to_uint(base), count, to_uint(lanes), draft.offsets, draft.columns);
    return entries;
  }

  OpenClDevice& device_;
  SpgemmSetup setup_;
  std::size_t bytes_ = bytes_of(setup_.code.type);
  BinnedRows rows_;
  Kernel give_first_room_ = rows_.kernel("give_first_room");
  Kernel give_second_room_ = rows_.kernel("give_second_room");
  Kernel pack_rows_ = rows_.kernel("pack_rows");
  std::optional<ResidentPanel> a_;
  std::optional<ResidentPanel> b_;
  LocalIndex width_ = 0;
  std::vector<Panel> finished_;
  std::optional<Draft> draft_;
  RowsMade made_;
};

}  // namespace

std::unique_ptr<SpgemmKernels> OpenClDevice::spgemm_kernels(const SpgemmSetup& setup) {
  return std::make_unique<OpenClSpgemmKernels>(*this, setup);
}

}  // namespace skerry::detail::opencl
