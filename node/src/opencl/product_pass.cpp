#include "opencl/product_pass.hpp"

namespace skerry::detail::opencl {
namespace {

class PassBuilder {
 public:
  PassBuilder(OpenClDevice& device, ProductPass& pass, const Rows& rows, LocalIndex group_size,
              int threads)
      : device_(device), pass_(pass), rows_(rows), group_size_(group_size), threads_(threads) {}

  EntryOrder build(ProductVariant variant) && {
    if (variant == ProductVariant::csr) csr();
    if (variant == ProductVariant::csr_adaptive) csr_adaptive();
    if (variant == ProductVariant::csr5) csr5();
    if (variant == ProductVariant::diagonals) diagonals();
    if (variant == ProductVariant::sliced) sliced();
    return std::move(order_);
  }

 private:
  // Returns how its columns count. Wide ones go to a device's own memory from where they lie.
  Columns upload_csr(bool may_slope) {
    Columns columns = Columns::room_for(rows_, rows_.entries(), may_slope, threads_);
    Columns counting{.base = columns.base, .slope = columns.slope};
    if (columns.is_narrow() || device_.info().unified_memory) {
      const Csr& csr = pass_.laid.layout.emplace<Csr>(Csr::in(std::move(columns), rows_, threads_));
      upload(csr.offsets);
      upload(csr.columns);
    } else {
      pass_.arrays.push_back(device_.upload(rows_.offsets.data(), rows_.offsets.size_bytes()));
      pass_.arrays.push_back(device_.upload(rows_.columns, rows_.entries() * sizeof(LocalIndex)));
    }
    return counting;
  }

  void csr() {
    const Columns columns = upload_csr(true);
    const LocalIndex lanes =
        std::min(std::bit_floor(rows_.entries() / (rows_.height() + 1) / 4 | 1), 32U);
    std::vector<LocalIndex> starts{0};
    for (LocalIndex row = 0; row < rows_.height();) {
      row = std::min(row + group_size_ / lanes, rows_.height());
      const LocalIndex work =
          rows_.offsets[row] - rows_.offsets[starts.back()] + row - starts.back();
      if (work >= 8 * group_size_ || row == rows_.height()) starts.push_back(row);
    }
    pass_.schedule = Buffer<LocalIndex>(starts);
    describe("csr", starts.size() - 1, {columns.base, columns.slope, lanes}, pass_.schedule);
    join({});
  }

  void csr_adaptive() {
    const Columns columns = upload_csr(false);
    const LocalIndex room = run_depth * group_size_;
    std::vector<LocalIndex> runs;  // As RowRun has them.
    std::vector<LocalIndex> later_rows;
    std::size_t count = 0;
    for (LocalIndex first = 0, end = 1; first < rows_.height(); first = end++) {
      const LocalIndex begin = rows_.offsets[first];
      const LocalIndex* last = &rows_.offsets[std::min(first + group_size_, rows_.height())];
      end += to_uint(to_size(std::upper_bound(&rows_.offsets[end] + 1, last + 1, begin + room) -
                             (&rows_.offsets[end] + 1)));
      for (LocalIndex from = begin; from == begin || from < rows_.offsets[end];
           from += room, ++count) {
        const LocalIndex target =
            from == begin ? first : rows_.height() + to_uint(later_rows.size());
        if (from != begin) later_rows.push_back(first);
        runs.insert(runs.end(),
                    {first, end - first, from, std::min(from + room, rows_.offsets[end]), target});
      }
    }
    pass_.schedule = Buffer<LocalIndex>(runs);
    describe("csr_adaptive", count, {columns.base}, pass_.schedule);
    join(later_rows);
  }

  void csr5() {
    const Tiles& tiles =
        pass_.laid.layout.emplace<Tiles>(Tiles::of(rows_, group_size_, order_, threads_));
    std::vector<LocalIndex> later_rows;
    for (std::size_t tile = 0; tile < tiles.count(); ++tile) {
      const Tiles::Lane first = tiles.lanes[tile * group_size_];
      later_rows.push_back((first.flags & 1) != 0 ? padding : tiles.rows[first.started - 1]);
    }
    pass_.skips_rows = tiles.rows.size() < tiles.height;
    describe("csr5", tiles.count(), {tiles.entries}, tiles.lanes, tiles.rows, tiles.columns);
    join(later_rows);
  }

  void diagonals() {
    const Diagonals& runs =
        pass_.laid.layout.emplace<Diagonals>(Diagonals::of(rows_, order_, threads_));
    describe("diagonals", divide_up(rows_.height(), group_size_), {}, runs.slices, runs.runs);
    join({});
  }

  void sliced() {
    // Sorting far apart scatters the writes to y, which short rows cannot make up for.
    const bool has_short_rows = rows_.entries() / 10 < rows_.height();
    const Slices::Shape shape{
        .lanes = 32, .longest_piece = 128, .window = has_short_rows ? 128U : 4096U};
    const Slices& slices =
        pass_.laid.layout.emplace<Slices>(Slices::of(rows_, shape, order_, threads_));
    describe("sliced", divide_up(slices.lanes.size(), group_size_),
             {slices.columns.base, to_uint(slices.lanes.size())}, slices.starts, slices.lanes,
             slices.later_rows, slices.columns);
    join(slices.later_rows);
  }

  template <class... Arrays>
  void describe(const char* kernel, std::size_t groups, std::vector<cl_uint> numbers,
                const Arrays&... arrays) {
    pass_.kernel = kernel;
    pass_.groups = groups;
    pass_.numbers = std::move(numbers);
    (upload(arrays), ...);
  }

  template <class T>
  void upload(const Buffer<T>& array) {
    pass_.arrays.push_back(device_.upload(array));
  }

  void upload(const Columns& columns) {
    pass_.is_narrow = columns.is_narrow();
    columns.is_narrow() ? upload(columns.narrow) : upload(columns.wide);
  }

  // From the row of each partial sum, or `padding` where it has none.
  void join(std::span<const LocalIndex> later_rows) {
    std::vector<LocalIndex> joins;
    for (LocalIndex begin = 0, end = 1; begin < later_rows.size(); begin = end++) {
      while (end < later_rows.size() && later_rows[end] == later_rows[begin]) ++end;
      if (later_rows[begin] != padding)
        joins.insert(joins.end(), {pass_.first_row + later_rows[begin], begin, end});
    }
    pass_.joins = Buffer<LocalIndex>(joins);
    pass_.resident_joins = device_.upload(pass_.joins);
    pass_.partials = device_.allocate(later_rows.size() * sizeof(Scalar));
  }

  OpenClDevice& device_;
  ProductPass& pass_;
  const Rows& rows_;
  LocalIndex group_size_;
  int threads_;
  EntryOrder order_;
};

}  // namespace

ProductPass::ProductPass(OpenClDevice& device, const Portion& portion, const ProductSetup& setup,
                         LocalIndex group_size)
    : first_row(portion.first_row), height(portion.rows().height()) {
  const Rows rows = portion.rows();
  EntryOrder order =
      PassBuilder(device, *this, rows, group_size, setup.threads).build(setup.variant);
  laid.values = LaidValues(setup.code.type, portion, rows, std::move(order), setup.threads);
}

}  // namespace skerry::detail::opencl
