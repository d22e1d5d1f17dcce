#pragma once

#include "job.hpp"
#include "skerry/io.hpp"
#include "skerry/matrix.hpp"

namespace skerry::app {

/// Collective. Warns of what the file cannot keep. A square result gets the `ids` of an input, if
/// they are as many.
inline Entries with_ids(Entries result, const IdTable& ids, const Output& output) {
  const Context& context = result.context;
  result.ids = result.rows == result.columns && result.rows == ids.size()
                   ? ids
                   : IdTable::numbered(context, result.rows, ids.first());
  if (const auto loss = loss_in_writing(result, output)) context.warn(*loss);
  return result;
}

/// Collective. The matrix that `result()` gives, brought to the host if the job will read it there.
template <class Result>
auto fetched(Job& job, Result result) {
  return job.timed("fetch", [&] {
    auto matrix = result();
    if (job.arguments().has("output") || job.arguments().has("check")) matrix.block();
    return matrix;
  });
}

/// Collective. Writes a matrix to `--output`, if that is given, by row and then by column.
template <class T>
void write_result(Job& job, const Matrix<T>& matrix, const IdTable& ids) {
  const auto path = job.arguments().text("output");
  if (!path) return;
  job.timed("write", [&] {
    if (job.output().format != OutputFormat::matrix_market)
      return write_entries(with_ids(sorted(matrix.local_entries()), ids, job.output()), *path);
    write_matrix(matrix, *path);
    with_ids({job.context(), matrix.rows(), matrix.columns()}, ids, job.output());
  });
}

}  // namespace skerry::app
