// Matrices. They lie in the caller's own rows and order, so that vectors are used where they are.

#include <fmt/format.h>

#include <any>

#include "array.hpp"
#include "network.hpp"
#include "skerry/dense_matrix.hpp"
#include "skerry/linear_solver.hpp"
#include "skerry/matrix_algebra.hpp"
#include "skerry/matrix_product.hpp"
#include "skerry/product.hpp"
#include "skerry/transpose.hpp"
#include "skerry/triangular_solver.hpp"

namespace skerry::python {
namespace {

using Complex = std::complex<double>;

// Someone who makes a Matrix is likely to iterate with it.
constexpr double usual_runs = 100;

/// A matrix of any type, with the products and triangles that have been prepared for it.
struct Operand {
  std::variant<Matrix<double>, Matrix<float>, Matrix<Index>, Matrix<Complex>, Matrix<bool>> matrix;
  double runs = usual_runs;
  std::optional<autotune::Features> features{};
  std::map<std::string, std::any> prepared{};

  template <class Prepare>
  auto& remembered(const std::string& key, Prepare prepare) {
    using Kept = std::shared_ptr<decltype(prepare())>;
    if (!prepared.contains(key))
      prepared.emplace(key, std::make_shared<decltype(prepare())>(prepare()));
    return *std::any_cast<Kept>(prepared.at(key));
  }
};

using SharedOperand = std::shared_ptr<Operand>;
using Solver = std::function<Report(const Input& b, const Output& x)>;

template <class Use>
auto with_type(const std::string& name, Use use) {
  if (name == "float32") return use(float{});
  if (name == "int64") return use(Index{});
  if (name == "complex128") return use(Complex{});
  if (name == "bool") return use(bool{});
  return use(double{});
}

template <class T, class Use>
auto with_semiring(const std::string& name, Use use) {
  if constexpr (std::same_as<T, bool>) {
    return use(OrAnd{});
  } else {
    if constexpr (!std::same_as<T, Complex>) {
      if (name == "min-plus") return use(MinPlus<T>{});
      if (name == "max-min") return use(MaxMin<T>{});
      if (name == "min-second") return use(MinSecond<T>{});
    }
    require(name == "plus-times", "complex values need the semiring plus-times");
    return use(PlusTimes<T>{});
  }
}

// Calls `use` with a matrix whose values can be divided.
template <class Result, class Use>
Result with_field(const Operand& a, Use use) {
  return std::visit(
      [&]<class T>(const Matrix<T>& matrix) -> Result {
        if constexpr (std::is_integral_v<T>) {
          throw Error(Fault::bad_input, "a solve needs real or complex values");
        } else {
          return use(matrix);
        }
      },
      a.matrix);
}

template <class T>
Matrix<T> laid_out(const Entries& entries, const Grid& grid, const Partition& rows,
                   const Partition& columns) {
  const auto by_row = std::make_shared<const Distribution>(grid, rows);
  return {entries, by_row,
          rows == columns ? by_row : std::make_shared<const Distribution>(grid, columns)};
}

template <class T>
Matrix<T> on_grid(const Matrix<T>& a, const Grid& grid) {
  if (a.grid().is_like(grid)) return a;
  return laid_out<T>(a.local_entries(), grid, a.row_distribution()->partition(),
                     a.column_distribution()->partition());
}

// A product has one factor's rows and another's columns, but a solve needs both split alike.
template <class T>
Matrix<T> by_rows_if_square(const Matrix<T>& a) {
  const Partition& rows = a.row_distribution()->partition();
  if (a.rows() != a.columns() || rows == a.column_distribution()->partition()) return a;
  return laid_out<T>(a.local_entries(), a.grid(), rows, rows);
}

template <class T>
autotune::Workload products_of(double runs) {
  return {.runs = runs, .value_bytes = sizeof(T), .plain_real = std::is_floating_point_v<T>};
}

// The grid names no variant, since the results of operations inherit it.
SharedOperand planned(const Entries& entries, const std::string& type, const Settings& settings,
                      const Partition& rows, const Partition& columns) {
  const Context& context = entries.context;
  const double runs = settings.runs.value_or(usual_runs);
  const autotune::Features features = autotune::features_of(entries, Kernel::spmv, runs);
  return with_type(type, [&]<class T>(T) {
    autotune::PlanOptions requested = settings.requested(context);
    require(requested.order.value_or(Order::natural) == Order::natural,
            "a Matrix keeps the caller's order, which is natural");
    requested.order = Order::natural;
    requested.threads = requested.threads.value_or(context.threads());
    requested.variant.reset();
    requested.workload = products_of<T>(runs);
    Plan plan = autotune::plan(context, features, Kernel::spmv, requested);
    plan.variant.clear();
    return shared(
        Operand{laid_out<T>(entries, Grid(context, plan), rows, columns), runs, features});
  });
}

// Each rank has so many rows, or else an even share.
SharedOperand matrix_of(const Network& network, const std::string& type, const Settings& settings,
                        std::optional<std::size_t> own_rows) {
  const Entries& entries = network.edges;
  const Communicator& world = entries.context.world();
  const Partition rows = own_rows ? Partition::of_lengths(world.allgather(*own_rows))
                                  : Partition::even(entries.rows, world.size());
  return planned(
      entries, type, settings, rows,
      entries.rows == entries.columns ? rows : Partition::even(entries.columns, world.size()));
}

SharedOperand converted(const Operand& a, const std::string& type, const Settings& settings) {
  return std::visit(
      [&](const auto& matrix) {
        return planned(matrix.local_entries(), type, settings,
                       matrix.row_distribution()->partition(),
                       matrix.column_distribution()->partition());
      },
      a.matrix);
}

Report describe_matrix(const Operand& a) {
  return std::visit(
      [](const auto& matrix) {
        const int rank = matrix.grid().world().rank();
        const auto& rows = *matrix.row_distribution();
        const auto& columns = *matrix.column_distribution();
        Report report = report_of(matrix.grid().plan());
        report.insert({{"rows", matrix.rows()},
                       {"columns", matrix.columns()},
                       {"entries", matrix.entries()},
                       {"first_row", rows.partition().index(rank, 0)},
                       {"own_rows", static_cast<Index>(rows.piece_size())},
                       {"first_column", columns.partition().index(rank, 0)},
                       {"own_columns", static_cast<Index>(columns.piece_size())}});
        return report;
      },
      a.matrix);
}

// The entries of this rank's own rows, which are its block on a grid of one column.
SharedNetwork own_entries(const Operand& a) {
  return std::visit(
      [](const auto& matrix) {
        const Grid& grid = matrix.grid();
        const Grid by_rows =
            grid.shape().columns == 1 ? grid : Grid(grid.context(), {grid.world().size(), 1});
        return shared(Network{on_grid(matrix, by_rows).local_entries()});
      },
      a.matrix);
}

template <class T>
Vector<T> reading(const SharedDistribution& distribution, const Input& given) {
  const std::span<const T> piece = items_of<const T>(given);
  return Vector<T>::view(distribution, {const_cast<T*>(piece.data()), piece.size()});
}

template <class T>
Vector<T> writing(const SharedDistribution& distribution, const Output& given) {
  return Vector<T>::view(distribution, items_of<T>(given));
}

template <Semiring S, class T = typename S::Value>
Product<S> prepare_product(Operand& a, const Settings& settings, bool transposed) {
  const Matrix<T>& matrix = std::get<Matrix<T>>(a.matrix);
  if (!a.features) a.features = autotune::features_of(matrix.local_entries(), Kernel::spmv, a.runs);
  const Plan& laid = matrix.grid().plan();
  autotune::PlanOptions requested = settings.requested(matrix.grid().context(), Kernel::spmv);
  requested.grid = laid.grid;
  requested.threads = laid.threads;
  requested.device = laid.device;
  requested.order = Order::natural;
  requested.may_probe = false;
  requested.workload = products_of<T>(a.runs);
  requested.workload.plain_real &= std::same_as<S, PlusTimes<T>>;
  requested.workload.transposed = transposed;
  const Plan plan = autotune::plan(matrix.grid().context(), *a.features, Kernel::spmv, requested);
  return {matrix, parse_product_variant(plan.variant), plan.tuning};
}

void multiply_vector(Operand& a, const Settings& settings, const Input& x, const Output& y,
                     const std::string& semiring, bool transposed) {
  const auto multiply_as = [&]<class T>(const Matrix<T>& matrix) {
    const auto& rows = matrix.row_distribution();
    const auto& columns = matrix.column_distribution();
    const Vector<T> from = reading<T>(transposed ? rows : columns, x);
    Vector<T> to = writing<T>(transposed ? columns : rows, y);
    with_semiring<T>(semiring, [&]<class S>(S) {
      a.remembered(fmt::format("{} {} {}", semiring, transposed, settings.key()), [&] {
         return prepare_product<S>(a, settings, transposed);
       }).multiply(from, to, {.transposed = transposed});
      matrix.grid().wait();
      if (settings.check)
        require_sound(check_product<S>(matrix.local_entries(), from, to, transposed));
    });
  };
  std::visit(multiply_as, a.matrix);
}

// x and the result have their rows one after the other.
Array multiply_columns(Operand& a, const Input& x, Index columns, const std::string& semiring) {
  const auto multiply_as = [&]<class T>(const Matrix<T>& matrix) {
    DenseMatrix<T> from(matrix.column_distribution(), columns);
    DenseMatrix<T> to(matrix.row_distribution(), columns);
    from.set_piece(items_of<const T>(x));
    with_semiring<T>(semiring, [&]<class S>(S) {
      a.remembered("columns " + semiring, [&] {
         return DenseMatrixProduct<S>(matrix);
       }).multiply(from, to);
    });
    return Array::of(to.values());
  };
  return std::visit(multiply_as, a.matrix);
}

SharedOperand added(const Operand& a, const Operand& b) {
  return std::visit(
      [&]<class T>(const Matrix<T>& left) {
        const Matrix<T> right = on_grid(std::get<Matrix<T>>(b.matrix), left.grid());
        return shared(Operand{ewise_add(left, right), a.runs});
      },
      a.matrix);
}

// The factor is an array of one value.
SharedOperand scaled(const Operand& a, const Input& factor) {
  require(factor.size() == 1, "a matrix is scaled by one number");
  return std::visit(
      [&]<class T>(const Matrix<T>& matrix) {
        const Vector<T> factors(matrix.row_distribution(), items_of<const T>(factor).front());
        return shared(Operand{scale(matrix, per_row(factors)), a.runs});
      },
      a.matrix);
}

// Calls `use(semiring, left, right, options)` with the operands on one grid.
template <class Use>
auto with_factors(const Operand& a, const Settings& settings, const Operand& b,
                  const std::string& semiring, const std::optional<SharedOperand>& mask,
                  bool complement, Use use) {
  const auto use_as = [&]<class T>(const Matrix<T>& left) {
    const Matrix<T> right = on_grid(std::get<Matrix<T>>(b.matrix), left.grid());
    MatrixProductOptions options{.complement = complement,
                                 .variant = settings.variant_by(parse_spgemm_variant),
                                 .growth = settings.parsed({}).tuning.growth};
    if (mask) {
      options.mask = std::visit([&](const auto& kept) { return Mask(on_grid(kept, left.grid())); },
                                (*mask)->matrix);
    }
    return with_semiring<T>(semiring, [&](auto ring) { return use(ring, left, right, options); });
  };
  return std::visit(use_as, a.matrix);
}

SharedOperand multiply_matrices(const Operand& a, const Settings& settings, const Operand& b,
                                const std::string& semiring,
                                const std::optional<SharedOperand>& mask, bool complement) {
  const auto multiply = [&]<class S>(S, const auto& left, const auto& right,
                                     const MatrixProductOptions& options) {
    const auto product = MatrixProduct<S>(left, right, options).result();
    if (settings.check) require_sound(check_product<S>(left, right, product, options));
    return shared(Operand{by_rows_if_square(product), a.runs});
  };
  return with_factors(a, settings, b, semiring, mask, complement, multiply);
}

void stream_product(const Operand& a, const Settings& settings, const Operand& b,
                    const std::string& semiring, const std::optional<SharedOperand>& mask,
                    bool complement, const nb::bytes& path) {
  const std::string output = text_of(path);
  const Turn turn;
  require(!settings.check, "a product that is streamed to a file cannot be checked");
  const auto stream = [&]<class S>(S, const auto& left, const auto& right,
                                   const MatrixProductOptions& options) {
    MatrixProduct<S>(left, right, options).stream(output);
  };
  with_factors(a, settings, b, semiring, mask, complement, stream);
}

// The first, the last of the left part and the last factor of each product.
std::vector<std::tuple<std::size_t, std::size_t, std::size_t>> order_factors(
    const std::vector<std::tuple<Index, Index, Index>>& factors) {
  std::vector<SparseShape> shapes;
  shapes.reserve(factors.size());
  for (const auto& [rows, columns, entries] : factors) shapes.push_back({rows, columns, entries});
  std::vector<std::tuple<std::size_t, std::size_t, std::size_t>> steps;
  for (const ChainOrder::Step& step : chain_order(shapes).steps)
    steps.emplace_back(step.first, step.split, step.last);
  return steps;
}

SharedOperand transposed(const Operand& a, const Settings& settings) {
  return std::visit(
      [&](const auto& matrix) {
        const auto result = transpose(matrix, settings.variant_by(parse_transpose_variant));
        if (settings.check) require_sound(check_transpose(matrix.local_entries(), result));
        return shared(Operand{result, a.runs});
      },
      a.matrix);
}

void solve_triangle(Operand& a, const Settings& settings, const Input& b, const Output& x,
                    bool is_lower, bool unit_diagonal) {
  const Triangle triangle = is_lower ? Triangle::lower : Triangle::upper;
  const SolveOptions options{unit_diagonal, settings.variant_by(parse_solve_variant)};
  with_field<void>(a, [&]<class T>(const Matrix<T>& matrix) {
    auto& solver = a.remembered(
        fmt::format("triangle {} {} {}", is_lower, unit_diagonal, settings.variant.value_or("")),
        [&] { return TriangularSolver<T>(matrix, triangle, options); });
    const Vector<T> side = reading<T>(matrix.row_distribution(), b);
    Vector<T> solution = writing<T>(matrix.row_distribution(), x);
    solver.solve(side, solution);
    matrix.grid().wait();
    if (settings.check) require_sound(check_solution(matrix, triangle, side, solution, options));
  });
}

std::shared_ptr<Solver> prepare_solver(Operand& a, const Settings& settings,
                                       const std::optional<std::string>& preconditioner,
                                       std::optional<double> tolerance, Index most_iterations,
                                       int restart) {
  KrylovOptions options{
      settings.variant_by(parse_krylov_variant), {}, tolerance, most_iterations, restart};
  if (preconditioner) options.preconditioning = parse_preconditioning(*preconditioner);
  options.require_valid();
  return shared(with_field<Solver>(a, [&]<class T>(const Matrix<T>& matrix) {
    using S = PlusTimes<T>;
    const auto product = std::make_shared<Product<S>>(prepare_product<S>(a, {}, false));
    const auto solver = std::make_shared<LinearSolver<T>>(
        matrix, options,
        LinearMaps<T>{[product](const Vector<T>& x, Vector<T>& y) { product->multiply(x, y); }});
    return [matrix, solver](const Input& b, const Output& x) -> Report {
      Vector<T> solution = writing<T>(matrix.row_distribution(), x);
      const Convergence end = solver->solve(reading<T>(matrix.row_distribution(), b), solution);
      matrix.grid().wait();
      return {{"iterations", end.iterations},
              {"residual", end.residual},
              {"variant", to_string(solver->variant())},
              {"preconditioner", to_string(solver->preconditioning())}};
    };
  }));
}

void write_operand(const Operand& a, const nb::bytes& path) {
  const std::string output = text_of(path);
  const Turn turn;
  std::visit([&](const auto& matrix) { write_matrix(matrix, output); }, a.matrix);
}

}  // namespace

void bind_matrices(nb::module_& module) {
  nb::class_<Solver>(module, "Solver").def("solve", &Solver::operator(), Released());
  nb::class_<Operand>(module, "Operand")
      .def("describe", describe_matrix, Released())
      .def("converted", converted, Released())
      .def("own_entries", own_entries, Released())
      .def("write", write_operand)
      .def("spmv", multiply_vector, Released())
      .def("spmm", multiply_columns, Released())
      .def("added", added, Released())
      .def("scaled", scaled, Released())
      .def("spgemm", multiply_matrices, Released())
      .def("stream_product", stream_product)
      .def("transpose", transposed, Released())
      .def("sptrsv", solve_triangle, Released())
      .def("solver", prepare_solver, Released());
  module.def("matrix", matrix_of, Released());
  module.def("order_factors", order_factors, Released());
}

}  // namespace skerry::python
