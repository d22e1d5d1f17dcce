// Adds each entry of a strip, times its row's item of x if there is one, to its column's item of y.
kernel void multiply_columns(STRIP_PARAMETERS(a, Value), SIDE_PARAMETERS(x, const Value),
                             SIDE_PARAMETERS(y, Value)) {
  const uint at = get_global_id(0);
  if (at >= a_entries) return;
  Value term = a_values[at];
  if (x != 0) {
    const uint row = a_first_row + ROW_OF(a, at);
    term = multiply(term, x[NUMBER_IN(x, row)]);
  }
  add_atomically(&y[NUMBER_IN(y, a_columns[at])], term);
}
