#include <omp.h>
#include <numeric>
#include <vector>

#include "skerry/detail/parallel.hpp"
#include "skerry/entries.hpp"

namespace skerry {

Entries generate(const Context& context, const Generator& generator, bool with_values) {
  const Communicator& world = context.world();
  const Generator::Shape& shape = generator.shape();
  const std::size_t tuple_bytes = sizeof(Tuple) + (with_values ? sizeof(double) : 0);
  context.require_memory(shape.tuples / world.size() * static_cast<double>(tuple_bytes),
                         "generating the entries");

  // This rank's units go in chunks, which are counted first so that threads can fill them in place.
  constexpr int chunks = 1024;
  const Index first = detail::share_start(shape.units, world.rank(), world.size());
  const Index units = detail::share_start(shape.units, world.rank() + 1, world.size()) - first;
  const auto start = [&](std::size_t chunk) {
    return first + detail::share_start(units, static_cast<int>(chunk), chunks);
  };

  Entries entries{context, shape.rows, shape.columns,
                  shape.undirected ? Symmetry::symmetric : Symmetry::general};
  world.together([&] {
    std::vector<std::size_t> offsets(chunks + 1);
    detail::parallel_tasks(context.threads(), chunks, [&](std::size_t chunk) {
      offsets[chunk + 1] = generator.count(start(chunk), start(chunk + 1));
    });
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());

    entries.tuples = Buffer<Tuple>(offsets.back());
    double* values =
        with_values ? entries.values.emplace<Buffer<double>>(offsets.back()).data() : nullptr;
    detail::parallel_tasks(context.threads(), chunks, [&](std::size_t chunk) {
      generator.fill(start(chunk), start(chunk + 1), entries.tuples.data() + offsets[chunk],
                     with_values ? values + offsets[chunk] : nullptr);
      const bool on_calling_thread = omp_get_thread_num() == 0;
      if (on_calling_thread) context.progress("generating", static_cast<double>(chunk) / chunks);
    });
  });
  return entries;
}

}  // namespace skerry
