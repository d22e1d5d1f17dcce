#include "skerry/chain.hpp"

#include <fmt/format.h>

#include "options.hpp"
#include "plan_options.hpp"
#include "skerry/grid.hpp"
#include "skerry/text.hpp"

namespace skerry::app {
namespace {

std::vector<Index> dimensions_from(const Arguments& arguments) {
  std::vector<Index> dimensions;
  for (const std::string& word : arguments.list("dims"))
    dimensions.push_back(parse_integer("each of --dims", word, 0, max_dimension));
  return dimensions;
}

void run_chain(Job& job) {
  const Arguments& arguments = job.arguments();
  const Context& context = job.context();
  const std::vector<Index> dimensions = dimensions_from(arguments);
  const Plan plan =
      autotune::plan(context, {.vertices = static_cast<double>(dimensions.size() - 1)},
                     Kernel::chain, plan_options_from(job));
  const Grid grid = job.timed("build", [&] { return Grid(context, plan); });

  ChainOrder order;
  job.timed_runs([&] { order = chain_order(context, dimensions, plan); });
  if (arguments.has("check"))
    job.timed_check([&] { return check_chain(context, dimensions, order); });

  job.result().update({{"cost", order.cost}, {"order", to_string(order)}});
  job.say(fmt::format("{} multiplications{}, in the order {}", order.cost, job.if_checked(),
                      to_string(order)));
  job.say(fmt::format("found in {:.3g} ms", 1e3 * job.seconds("run")));
  job.say(job.report_plan(plan, grid.device_info().name));
}

}  // namespace

Command chain_command() {
  const std::vector<Option> own{
      {"dims", "LIST", "the rows of each matrix, and the columns of the last, with commas between"},
      repeat_option(),
  };
  return {"chain",
          {},
          "Find the best order for a chain of dense matrix products",
          own + plan_options("diagonals"),
          run_chain};
}

}  // namespace skerry::app
