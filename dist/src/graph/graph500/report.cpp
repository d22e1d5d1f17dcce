#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "skerry/graph500.hpp"

namespace skerry::graph500 {
namespace {

constexpr std::array quartile_names{"min", "firstquartile", "median", "thirdquartile", "max"};

struct Statistics {
  std::array<double, quartile_names.size()> quartiles{};
  double mean = 0;
  double deviation = 0;
};

template <class Measure>
Statistics statistics(const std::vector<Search>& searches, Measure measure) {
  if (searches.empty()) return {};
  std::vector<double> sorted(searches.size());
  std::transform(searches.begin(), searches.end(), sorted.begin(), measure);
  std::sort(sorted.begin(), sorted.end());
  const std::size_t count = sorted.size();

  // The specification's quartiles lie midway between two ranks, counted from the nearer end.
  const auto from_bottom = [&](std::size_t parts) {
    return (sorted[(count - 1) / parts] + sorted[count / parts]) / 2;
  };
  const double third = (sorted[count - 1 - (count - 1) / 4] + sorted[count - 1 - count / 4]) / 2;
  Statistics result{{sorted.front(), from_bottom(4), from_bottom(2), third, sorted.back()}};
  result.mean = std::accumulate(sorted.begin(), sorted.end(), 0.0) / static_cast<double>(count);
  double squares = 0;
  for (const double value : sorted) squares += (value - result.mean) * (value - result.mean);
  result.deviation = std::sqrt(squares / std::max(static_cast<double>(count) - 1, 1.0));
  return result;
}

double seconds_per_edge(const Search& search) {
  return search.seconds / static_cast<double>(search.edges);
}

std::string line(const std::string& name, double value, int digits = 6) {
  return fmt::format("{:<32}{:.{}g}\n", name + ":", value, digits);
}

std::string lines(const std::string& prefix, const std::string& quantity, const Statistics& of,
                  int digits = 6) {
  std::string text;
  for (std::size_t i = 0; i < quartile_names.size(); ++i) {
    text +=
        line(fmt::format("{}{}_{}", prefix, quartile_names[i], quantity), of.quartiles[i], digits);
  }
  return text + line(prefix + "mean_" + quantity, of.mean, digits) +
         line(prefix + "stddev_" + quantity, of.deviation, digits);
}

// Rates are the inverses of times per edge, so their quartiles come in reverse.
std::string rate_lines(const std::string& prefix, const std::vector<Search>& searches) {
  const Statistics pace = statistics(searches, seconds_per_edge);
  std::string text;
  for (std::size_t i = 0; i < quartile_names.size(); ++i) {
    text += line(fmt::format("{}{}_TEPS", prefix, quartile_names[i]),
                 1 / pace.quartiles[quartile_names.size() - 1 - i]);
  }
  const double freedom = std::max(static_cast<double>(searches.size()) - 1, 1.0);
  return text + fmt::format("{:<29}!  {:g}\n", prefix + "harmonic_mean_TEPS:", 1 / pace.mean) +
         line(prefix + "harmonic_stddev_TEPS",
              pace.deviation / (pace.mean * pace.mean * std::sqrt(freedom)));
}

std::string setting_lines(const Result& result) {
  const Setting& setting = result.setting;
  const auto words = [](const char* name, const std::string& text) {
    return fmt::format("{:<32}{}\n", name, text);
  };
  return words("implementation:", "Skerry " + setting.version) +
         line("num_nodes", setting.nodes, 11) +
         line("threads_per_process", result.plan.threads.value_or(1)) +
         words("binding:", setting.binding) + words("mpi_library:", setting.mpi_library);
}

}  // namespace

double Series::harmonic_mean_teps() const {
  return searches.empty() ? 0 : 1 / statistics(searches, seconds_per_edge).mean;
}

Series Series::in_largest_component() const {
  Index most = 0;
  for (const Search& search : searches) most = std::max(most, search.edges);
  Series largest = *this;
  std::erase_if(largest.searches, [&](const Search& search) { return search.edges < most; });
  return largest;
}

std::string report(const Result& result) {
  const std::vector<Search>& searches = (result.problem.bfs ? result.bfs : result.sssp).searches;
  const auto edges = [](const Search& search) { return static_cast<double>(search.edges); };
  const auto seconds = [](const Search& search) { return search.seconds; };
  const auto validation = [](const Search& search) { return search.validation_seconds; };
  const auto for_both = [&](const auto& text_of) {
    return (result.problem.bfs ? text_of("bfs  ", result.bfs.searches) : "") +
           (result.problem.sssp ? text_of("sssp ", result.sssp.searches) : "");
  };
  const auto times = [&](const char* quantity, auto measure) {
    return for_both([&](const char* prefix, const std::vector<Search>& series) {
      return lines(prefix, quantity, statistics(series, measure));
    });
  };
  constexpr int exact = 11;
  return line("SCALE", result.problem.scale) + line("edgefactor", result.problem.edgefactor) +
         line("NBFS", static_cast<double>(searches.size())) +
         line("graph_generation", result.generation_seconds) +
         line("num_mpi_processes", result.ranks, exact) +
         line("construction_time", result.construction_seconds) + times("time", seconds) +
         lines("", "nedge", statistics(searches, edges), exact) + for_both(rate_lines) +
         times("validate", validation) + setting_lines(result);
}

}  // namespace skerry::graph500
