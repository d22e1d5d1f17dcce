#pragma once

#include "opencl/opencl_device.hpp"
#include "skerry/detail/product_kernels.hpp"

namespace skerry::detail::opencl {

inline constexpr LocalIndex run_depth = 4;  ///< Entries for each work-item under csr-adaptive.

/// One portion of a submatrix, laid out for one kernel of products.cl.
struct ProductPass {
  ProductPass(OpenClDevice& device, const Portion& portion, const ProductSetup& setup,
              LocalIndex group_size);

  LocalIndex first_row;
  LocalIndex height;
  Laid laid{};
  Buffer<LocalIndex> schedule;  ///< What each group does, where the layout does not say.
  Buffer<LocalIndex> joins;

  const char* kernel = "";
  std::size_t groups = 0;
  bool is_narrow = false;
  bool adds = false;        ///< To what an earlier pass has left in y.
  bool skips_rows = false;  ///< Whether the kernel leaves empty rows alone.
  /// The kernel's arguments after PRODUCT_PARAMETERS.
  std::vector<cl_uint> numbers;
  std::vector<Resident> arrays;

  Resident values;
  Resident partials;
  Resident resident_joins;
};

}  // namespace skerry::detail::opencl
