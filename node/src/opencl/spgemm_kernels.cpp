// A product of two matrices on OpenCL. `two-pass` counts each row, and then finds its columns again
// to write them. `progressive` gives each row a little room in a pool, and grows the pool for those
// that overflow. Either way the values follow. Rows that do not fit the device go in batches.

#include "skerry/detail/spgemm_kernels.hpp"

#include "opencl/binned_rows.hpp"
#include "opencl/whole_kernels.hpp"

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

class OpenClSpgemmKernels final : public SpgemmKernels {
 public:
  /// Gives some rows of the mask, if there is one.
  using MaskRows = std::function<Strip(Extent)>;

  OpenClSpgemmKernels(OpenClDevice& device, const SpgemmSetup& setup)
      : device_(device), setup_(setup), rows_(device, setup.code) {}

  void load(const Panel& a, const Panel& b) override {
    own_a_.emplace(device_, a, setup_.code.type);
    own_b_.emplace(device_, b, setup_.code.type, &*own_a_);
    use(*own_a_, *own_b_, b.width);
  }

  void use(const ResidentPanel& a, const ResidentPanel& b, LocalIndex width) {
    a_ = &a;
    b_ = &b;
    width_ = width;
  }

  void unload() override {
    own_a_.reset();
    own_b_.reset();
  }

  RowsMade multiply(const RowsWanted& wanted) override {
    if (wanted.mask == nullptr) return multiply(wanted, nullptr);
    return multiply(wanted, [&](Extent rows) {
      if (rows.count < wanted.rows.count)
        return Strip(device_, wanted.mask->structure_of(rows), setup_.code.type);
      Panel whole = Panel::empty(wanted.mask->row_range(), width_);
      std::ranges::copy(wanted.mask->offsets, whole.offsets.begin());
      whole.columns = wanted.mask->columns;
      return Strip(device_, std::move(whole), setup_.code.type);
    });
  }

  RowsMade multiply(const RowsWanted& wanted, MaskRows mask_rows) {
    drop();
    made_ = {};
    mask_rows_ = std::move(mask_rows);
    in_batches(wanted, wanted.rows);
    device_.wait();
    return made_;
  }

  std::vector<Panel> take() override {
    finish_draft();
    device_.wait();
    return std::move(finished_);
  }

  /// It stays on the device unless it has taken several batches.
  SharedBlock take_block(Axis rows, Axis columns) {
    const Type type = setup_.code.type;
    if (!finished_.empty())
      return std::make_shared<LocalMatrix>(type, block_of(take(), rows, columns, nullptr, 1));
    std::vector<Strip> whole;
    whole.push_back(std::move(draft_.value()));
    return ResidentMatrix::adopt(device_, type, rows, columns, std::move(whole));
  }

  void drop() override {
    draft_.reset();
    finished_.clear();
  }

  void refill(const Strip& c) {
    if (c.entries == 0) return;
    rows_.survey(*a_, *b_, c.rows());
    rows_.clear(*c.arrays.values, c.entries);
    rows_.add(*c.arrays.offsets, *c.arrays.columns, *c.arrays.values);
  }

  void add_to(const Panel& c, std::byte* values, bool /*has_all*/) override {
    if (rows_.survey(*a_, *b_, c.row_range()) == 0) return device_.wait();
    const std::size_t bytes = c.rows().entries() * bytes_;
    const ResidentPanel structure(device_, c, setup_.code.type);
    Memory sums(device_, values, bytes, CL_MEM_READ_WRITE);
    sums.send(bytes);
    rows_.add(*structure.offsets, *structure.columns, sums);
    sums.bring(bytes);
    device_.wait();
  }

  std::size_t count_terms(const Panel& mask) override {
    rows_.survey(*a_, *b_, mask.row_range());
    const ResidentPanel resident(device_, mask, setup_.code.type, a_);
    rows_.count_terms(resident);
    const std::size_t count = rows_.lay_out(rows_.lengths(), numbers_for(mask.rows().height()));
    device_.wait();
    return count;
  }

 private:
  Resident numbers_for(std::size_t rows) { return device_.allocate((rows + 1) * sizeof(cl_uint)); }

  void finish_draft() {
    if (!draft_) return;
    draft_->bring();
    finished_.push_back(std::move(draft_->panel));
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

    std::optional<Strip> some_of_mask;
    if (mask_rows_) some_of_mask.emplace(mask_rows_(rows));
    const BinnedRows::Mask mask{some_of_mask ? &some_of_mask->arrays : nullptr, wanted.complement};
    const std::size_t terms = rows_.survey(*a_, *b_, rows);
    Strip draft(device_, rows, width_);
    const auto fits = [&](std::size_t entries) {
      require_room(made_.entries + entries, wanted.room);
      if (parts_for(entries, most) > 0) return false;
      draft.make_room(device_, entries, bytes_);
      return true;
    };
    const std::size_t expected = wanted.expected > 0 ? wanted.expected : terms / 2;
    const std::size_t first_room =
        std::min(5 * expected / (4 * wanted.rows.count + 1), most / (rows.count + 1)) + 1;
    const std::size_t entries = setup_.variant == SpgemmVariant::two_pass
                                    ? in_two_passes(mask, draft, fits)
                                    : progressively(mask, first_room, draft, fits);
    if (!draft.arrays.columns) return parts_for(entries, most);

    rows_.clear(*draft.arrays.values, entries);
    rows_.add(*draft.arrays.offsets, *draft.arrays.columns, *draft.arrays.values);
    made_ = {made_.terms + terms, made_.entries + entries};
    draft_.emplace(std::move(draft));
    return 0;
  }

  // Both return the entries, and write the columns if `fits` has made room for so many.
  template <class Fits>
  std::size_t in_two_passes(BinnedRows::Mask mask, Strip& draft, Fits&& fits) {
    rows_.find(mask, nullptr, 0, nullptr);
    const std::size_t entries = rows_.lay_out(rows_.lengths(), draft.arrays.offsets);
    if (fits(entries)) rows_.find(mask, draft.arrays.offsets.get(), 0, draft.arrays.columns.get());
    return entries;
  }

  template <class Fits>
  std::size_t progressively(BinnedRows::Mask mask, std::size_t first_room, Strip& draft,
                            Fits&& fits) {
    const cl_uint count = draft.arrays.height;
    const Resident rooms = numbers_for(count);
    const Resident first_starts = numbers_for(count);
    launch_over(device_, give_first_room_, count, rows_.surveys(), count, to_uint(first_room),
                rooms);
    const std::size_t base = rows_.lay_out(rooms, first_starts);
    Pool pool(device_, base, setup_.growth);
    rows_.find(mask, first_starts.get(), 0, pool.memory());
    const std::size_t entries = rows_.lay_out(rows_.lengths(), draft.arrays.offsets);
    if (!fits(entries)) return entries;

    const Resident second_starts = numbers_for(count);
    launch_over(device_, give_second_room_, count, rows_.lengths(), count, first_starts, rooms);
    if (const std::size_t overflow = rows_.lay_out(rooms, second_starts)) {
      pool.grow(base + overflow);
      rows_.find(mask, second_starts.get(), base, pool.memory());
    }
    const std::size_t lanes = std::clamp<std::size_t>(entries / (count + 1), 1, 32);
    launch_over(device_, pack_rows_, count * lanes, pool.memory(), first_starts, second_starts,
                to_uint(base), count, to_uint(lanes), draft.arrays.offsets, draft.arrays.columns);
    return entries;
  }

  OpenClDevice& device_;
  SpgemmSetup setup_;
  std::size_t bytes_ = bytes_of(setup_.code.type);
  BinnedRows rows_;
  Kernel give_first_room_ = rows_.kernel("give_first_room");
  Kernel give_second_room_ = rows_.kernel("give_second_room");
  Kernel pack_rows_ = rows_.kernel("pack_rows");
  std::optional<ResidentPanel> own_a_;
  std::optional<ResidentPanel> own_b_;
  const ResidentPanel* a_ = nullptr;
  const ResidentPanel* b_ = nullptr;
  MaskRows mask_rows_;
  LocalIndex width_ = 0;
  std::vector<Panel> finished_;
  std::optional<Strip> draft_;
  RowsMade made_;
};

}  // namespace

std::unique_ptr<SpgemmKernels> OpenClDevice::spgemm_kernels(const SpgemmSetup& setup) {
  return std::make_unique<OpenClSpgemmKernels>(*this, setup);
}

std::pair<SharedBlock, std::size_t> OpenClWholeKernels::multiply(const SpgemmSetup& setup,
                                                                 const BlockFactors& factors,
                                                                 RowsWanted wanted) {
  const auto a = ResidentMatrix::of(device_, factors.a);
  const auto b = ResidentMatrix::of(device_, factors.b);
  const auto mask = factors.mask != nullptr ? ResidentMatrix::of(device_, *factors.mask) : nullptr;
  OpenClSpgemmKernels::MaskRows mask_rows;
  if (mask) mask_rows = [&](Extent rows) { return mask->strips().front().part(device_, rows, 0); };
  const Axis& columns = factors.b.shape().columns;
  OpenClSpgemmKernels kernels(device_, setup);
  kernels.use(a->strips().front().arrays, b->strips().front().arrays, columns.size());
  wanted.rows = a->strips().front().rows();
  const std::size_t terms = kernels.multiply(wanted, mask_rows).terms;
  return {kernels.take_block(factors.a.shape().rows, columns), terms};
}

void OpenClWholeKernels::refill(const SpgemmSetup& setup, const BlockFactors& factors,
                                LocalMatrix& c) {
  const auto a = ResidentMatrix::of(device_, factors.a);
  const auto b = ResidentMatrix::of(device_, factors.b);
  OpenClSpgemmKernels kernels(device_, setup);
  kernels.use(a->strips().front().arrays, b->strips().front().arrays,
              factors.b.shape().columns.size());
  if (c.shape().shards > 1) {
    // It may not fit the device, so it passes through in shards.
    const std::span<Buffer<std::byte>> values = c.values_to_change();
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Strip strip = ResidentMatrix::upload_shard(device_, c, i);
      kernels.refill(strip);
      strip.arrays.values->bring(values[i].size());
    }
  } else {
    kernels.refill(ResidentMatrix::of(device_, c)->strips().front());
    c.values_changed_on_device();
  }
  device_.wait();
}

}  // namespace skerry::detail::opencl
