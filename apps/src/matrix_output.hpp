#pragma once

#include "job.hpp"
#include "skerry/io.hpp"
#include "skerry/matrix.hpp"

namespace skerry::app {

/// Collective. Writes a matrix to `--output`, if that is given, by row and then by column. A square
/// one gets the `ids` of an input, if they are as many.
template <class T>
void write_result(Job& job, const Matrix<T>& matrix, const IdTable& ids) {
  const auto path = job.arguments().text("output");
  if (!path) return;
  const Context& context = job.context();
  job.timed("write", [&] {
    const bool in_batches = names_matrix_market(*path);
    Entries written = in_batches ? Entries{context, matrix.rows(), matrix.columns()}
                                 : sorted(matrix.local_entries());
    written.ids = written.rows == written.columns && written.rows == ids.size()
                      ? ids
                      : IdTable::numbered(context, written.rows, ids.first());
    in_batches ? write_matrix(matrix, *path) : write_entries(written, *path);
    if (const auto loss = loss_in_writing(written, *path)) context.warn(*loss);
  });
}

}  // namespace skerry::app
