// A new pattern comes from flags for the entries of an old one, and from their prefix sums. Only
// its number of entries goes to the host.

#include "skerry/detail/matrix_kernels.hpp"

#include <fmt/format.h>

#include "opencl/definitions.hpp"
#include "opencl/dense_rows.hpp"
#include "opencl/radix_sort.hpp"
#include "opencl/resident_side.hpp"
#include "skerry/detail/block_rows.hpp"

namespace skerry::detail::opencl {
namespace {

class OpenClMatrixKernels final : public MatrixKernels {
 public:
  explicit OpenClMatrixKernels(OpenClDevice& device) : device_(device) {}

  IndexSet used(const LocalMatrix& a, Along along) override {
    const bool by_row = along == Along::rows;
    Kernel mark = pattern_kernel(a.shape().type, by_row ? "mark_rows" : "mark_columns");
    Buffer<Word> members((by_row ? a.shape().rows : a.shape().columns).words());
    const Resident bitmap = device_.result_in(members);
    bitmap->send(members.size() * sizeof(Word));
    for (const auto held = resident(a); const Strip& strip : held->strips())
      launch_over(device_, mark, by_row ? strip.rows().count : strip.entries, strip.arguments(),
                  bitmap);
    bitmap->bring(members.size() * sizeof(Word));
    device_.wait();
    return IndexSet(std::move(members));
  }

  SharedBlock apply(const LocalMatrix& a, const EntryFunction& f, Type type,
                    std::size_t shard_limit) override {
    Kernel evaluate = function_kernel(f.code, "apply_to_entries");
    const ResidentSide second(device_, f.second);
    std::vector<Strip> made;
    const auto apply_to = [&](const Strip& strip, const Strip& /*same*/) {
      Strip& result = made.emplace_back(device_, strip.rows(), strip.panel.width);
      result.make_room(device_, strip.entries, bytes_of(type));
      device_.copy(*strip.arrays.offsets, {0, (strip.rows().count + 1) * sizeof(cl_uint)},
                   *result.arrays.offsets);
      device_.copy(*strip.arrays.columns, {0, strip.entries * sizeof(cl_uint)},
                   *result.arrays.columns);
      launch_function(evaluate, strip, f, second, result.arrays.values.get());
    };
    for (const auto held = resident(a); const Strip& strip : held->strips())
      in_halves(strip, strip, a.shape().type, 2 * shard_limit, apply_to);
    return adopt(a, type, std::move(made));
  }

  void apply_in_place(LocalMatrix& a, const EntryFunction& f) override {
    Kernel evaluate = function_kernel(f.code, "apply_to_entries");
    const ResidentSide second(device_, f.second);
    for (const auto held = resident(a); const Strip& strip : held->strips())
      launch_function(evaluate, strip, f, second, strip.arrays.values.get());
    a.values_changed_on_device();
  }

  void copy_values(const LocalMatrix& from, LocalMatrix& to) override {
    const auto sources = resident(from);
    const auto targets = resident(to);
    for_each_overlap(
        sources->strips(), targets->strips(),
        [&](const Strip& strip) { return strip.entries * bytes_of(to.shape().type); },
        [&](const Strip& source, Extent bytes, const Strip& target, std::size_t offset) {
          device_.copy(*source.arrays.values, bytes, *target.arrays.values, offset);
        });
    to.values_changed_on_device();
  }

  SharedBlock select(const LocalMatrix& a, const EntryFunction& f) override {
    Kernel flag = function_kernel(f.code, "flag_entries");
    const ResidentSide second(device_, f.second);
    return filtered(a, [&](const Strip& strip, const Resident& flags) {
      launch_function(flag, strip, f, second, flags.get());
    });
  }

  SharedBlock select(const LocalMatrix& a, const Band& band) override {
    Kernel flag = pattern_kernel(a.shape().type, "flag_band");
    const ResidentSide rows(device_, band.row_keys);
    const ResidentSide columns(device_, band.column_keys);
    return filtered(a, [&](const Strip& strip, const Resident& flags) {
      launch_over(device_, flag, strip.entries + 1, strip.arguments(), rows.arguments(),
                  columns.arguments(), band.least, band.most, cl_uint{band.complement}, flags);
    });
  }

  SharedBlock largest(const LocalMatrix& a, const SemiringCode& numbers, std::size_t count,
                      SideInput column_keys) override {
    Kernel flag = device_.kernel(
        device_.build(definitions_of(numbers, false), {"values.cl", "strip.cl", "largest.cl"}, "",
                      device_.group_size()),
        "flag_largest");
    const ResidentSide keys(device_, column_keys);
    return filtered(a, [&](const Strip& strip, const Resident& flags) {
      launch_over(device_, flag, strip.rows().count + 1, strip.arguments(), keys.arguments(),
                  to_uint(std::min<std::size_t>(count, strip.entries)), numbers_for(strip), flags);
    });
  }

  SharedBlock join(const LocalMatrix& a, const LocalMatrix& b, const JoinSetup& setup) override {
    const auto first = resident(a);
    const auto second = resident(b);
    std::vector<Strip> made;
    const auto join_pair = [&](const Strip& left, const Strip& right) {
      made.push_back(joined(left, right, a.shape(), setup));
    };
    // Where the two are cut in different places, copies of their parts are joined.
    auto left = first->strips().begin();
    auto right = second->strips().begin();
    for (std::size_t row = 0; left != first->strips().end();) {
      const Extent rows{row, std::min(left->rows().end(), right->rows().end()) - row};
      std::optional<Strip> left_part;
      std::optional<Strip> right_part;
      in_halves(
          part_of(*left, rows, bytes_of(a.shape().type), left_part),
          part_of(*right, rows, setup.code != nullptr ? bytes_of(a.shape().type) : 0, right_part),
          a.shape().type, setup.which == Join::either ? setup.shard_limit : no_limit, join_pair);
      row = rows.end();
      if (left->rows().end() == row) ++left;
      if (right->rows().end() == row) ++right;
    }
    return adopt(a, a.shape().type, std::move(made));
  }

  SharedBlock diagonal(const Bytes& values, const LocalMatrix::Shape& shape, LocalIndex first_row,
                       LocalIndex first_column, std::size_t shard_limit) override {
    Kernel lay = pattern_kernel(shape.type, "lay_diagonal");
    const std::size_t bytes = bytes_of(shape.type);
    std::vector<Strip> made;
    for (std::size_t done = 0, row = 0; made.empty() || done < shape.entries;) {
      const std::size_t count =
          std::min(shape.entries - done, std::max<std::size_t>(shard_limit, 2) - 1);
      const std::size_t end =
          done + count == shape.entries ? shape.rows.size() : first_row + done + count;
      Strip& strip = made.emplace_back(device_, Extent{row, end - row}, shape.columns.size());
      strip.make_room(device_, count, bytes);
      launch_over(device_, lay, end - row + 1, strip.arrays.height, to_uint(first_row + done - row),
                  strip.entries, to_uint(first_column + done), strip.arrays.offsets,
                  strip.arrays.columns);
      device_.copy(*values.memory(), {done * bytes, count * bytes}, *strip.arrays.values);
      done += count;
      row = end;
    }
    return ResidentMatrix::adopt(device_, shape.type, shape.rows, shape.columns, std::move(made));
  }

  void multiply(const SemiringCode& code, const LocalMatrix& a, SideInput x, std::size_t width,
                SideOutput y) override {
    multiply_rows(device_, code, *resident(a), x, width, y);
  }

  void multiply_transposed(const SemiringCode& code, const LocalMatrix& a, SideInput x,
                           SideOutput y) override {
    multiply_columns(device_, code, *resident(a), x, y);
  }

  void clear(const SemiringCode& code, Bytes& y) override { clear_values(device_, code, y, 0); }

  void copy(Type type, std::size_t count, const Bytes& from, Stride read, Bytes& to,
            Stride written) override {
    Kernel copy_apart = pattern_kernel(type, "copy_apart");
    launch_over(device_, copy_apart, count, from, read.first, read.step, to, written.first,
                written.step, count);
  }

 private:
  static constexpr std::size_t no_limit = std::numeric_limits<std::size_t>::max();
  static constexpr const Memory* none = nullptr;

  std::shared_ptr<const ResidentMatrix> resident(const LocalMatrix& block) {
    return ResidentMatrix::of(device_, block);
  }

  SharedBlock adopt(const LocalMatrix& like, Type type, std::vector<Strip> strips) {
    return ResidentMatrix::adopt(device_, type, like.shape().rows, like.shape().columns,
                                 std::move(strips));
  }

  Kernel pattern_kernel(Type type, const char* name) {
    return device_.kernel(device_.build({"strip.cl", "patterns.cl"},
                                        fmt::format("-DItem={}", item_of(bytes_of(type)))),
                          name);
  }

  Kernel function_kernel(const ExpressionCode& code, const char* name) {
    return device_.kernel(
        device_.build(definitions_of(code),
                      {"values.cl", "expression.cl", "strip.cl", "entry_functions.cl"}, "",
                      device_.group_size()),
        name);
  }

  void launch_function(Kernel& kernel, const Strip& strip, const EntryFunction& f,
                       const ResidentSide& second, const Memory* out) {
    launch_over(device_, kernel, strip.entries + 1, strip.arguments(), Value{f.code.type, f.s},
                second.arguments(), cl_uint{f.along == Along::rows}, out);
  }

  Resident numbers_for(const Strip& strip) {
    return device_.allocate((strip.entries + std::size_t{1}) * sizeof(cl_uint));
  }

  const Strip& part_of(const Strip& strip, Extent rows, std::size_t value_bytes,
                       std::optional<Strip>& room) {
    if (rows.count == strip.rows().count) return strip;
    return room.emplace(strip.part(device_, rows, value_bytes));
  }

  // Calls `use` for parts of two strips of the same rows that have fewer entries than the limit.
  void in_halves(const Strip& a, const Strip& b, Type type, std::size_t limit,
                 FunctionRef<void(const Strip&, const Strip&)> use) {
    const auto [first, count] = a.rows();
    if (std::size_t{a.entries} + b.entries < limit || count == 1) return use(a, b);
    for (const Extent half :
         {Extent{first, count / 2}, Extent{first + count / 2, count - count / 2}}) {
      in_halves(a.part(device_, half, bytes_of(type)), b.part(device_, half, bytes_of(type)), type,
                limit, use);
    }
  }

  template <class Flag>
  SharedBlock filtered(const LocalMatrix& a, Flag flag) {
    std::vector<Strip> made;
    for (const auto held = resident(a); const Strip& strip : held->strips()) {
      const Resident flags = numbers_for(strip);
      flag(strip, flags);
      made.push_back(flagged(strip, a.shape().type, flags));
    }
    return adopt(a, a.shape().type, std::move(made));
  }

  // The flags become their prefix sums. With `places`, the result has gaps for all of `other`.
  Strip flagged(const Strip& strip, Type type, const Resident& flags, const Memory* places = none,
                const Strip* other = nullptr) {
    Kernel keep = pattern_kernel(type, "keep_flagged");
    Kernel new_offsets = pattern_kernel(type, "new_offsets");
    Scan(device_, strip.entries + std::size_t{1}).run(flags, strip.entries + std::size_t{1});
    Strip result(device_, strip.rows(), strip.panel.width);
    const std::size_t height = strip.rows().count;
    launch_over(device_, new_offsets, height + 1, strip.arguments(), flags,
                other != nullptr ? other->arrays.offsets.get() : none, result.arrays.offsets);
    const LocalIndex entries =
        HostView<const LocalIndex>(result.panel.offsets.data(), result.arrays.offsets.get(),
                                   {height, 1}, Access::read)
            .front();
    device_.wait();
    result.make_room(device_, entries, bytes_of(type));
    launch_over(device_, keep, strip.entries, strip.arguments(), flags, places,
                result.arrays.columns, result.arrays.values);
    return result;
  }

  Strip joined(const Strip& a, const Strip& b, const LocalMatrix::Shape& shape,
               const JoinSetup& setup) {
    Kernel locate = pattern_kernel(shape.type, "locate");
    const auto look_up = [&](const Strip& these, const Strip& among, bool flags_found,
                             const Memory* flags) {
      Resident places = numbers_for(these);
      launch_over(device_, locate, these.entries + 1, these.arguments(), among.arguments(),
                  static_cast<cl_uint>(shape.columns.shift), cl_uint{flags_found}, places, flags);
      return places;
    };
    const bool unites = setup.which == Join::either;
    const Resident flags = numbers_for(unites ? b : a);
    const Resident places = look_up(a, b, setup.which == Join::both, unites ? none : flags.get());
    Strip result = unites
                       ? flagged(b, shape.type, flags, look_up(b, a, false, flags.get()).get(), &a)
                       : flagged(a, shape.type, flags);
    if (unites) {
      Kernel make_way = pattern_kernel(shape.type, "make_way");
      launch_over(device_, make_way, a.entries, a.arguments(), flags, places, result.arrays.columns,
                  result.arrays.values);
    }
    if (setup.code != nullptr) {
      Kernel combine = function_kernel(*setup.code, "combine_found");
      launch_over(device_, combine, a.entries, a.arguments(), b.arrays.values,
                  Value{shape.type, setup.s}, places, flags, cl_uint{unites}, result.arrays.values);
    }
    return result;
  }

  OpenClDevice& device_;
};

}  // namespace

MatrixKernels& OpenClDevice::matrix_kernels() {
  if (!matrix_kernels_) matrix_kernels_ = std::make_unique<OpenClMatrixKernels>(*this);
  return *matrix_kernels_;
}

}  // namespace skerry::detail::opencl
