#include "skerry/detail/operators/kernels.hpp"

namespace skerry::detail {
namespace {

char type_letter(const VertexData* data) {
  return static_cast<char>(data != nullptr ? data->type : StepType::none);
}

std::vector<Partials*> totals_of(const StepCode* step, Partials* last) {
  std::vector<Partials*> totals;
  for (std::size_t i = 0; step != nullptr && i < step->captures.size(); ++i) {
    if (step->captures[i].total != nullptr) totals.push_back(step->captures[i].total);
  }
  if (last != nullptr) totals.push_back(last);
  return totals;
}

}  // namespace

std::string MapCall::key() const {
  const char output = kept != nullptr     ? 'k'
                      : stored != nullptr ? 's'
                      : total != nullptr  ? static_cast<char>(total->how)
                                          : 'n';
  std::string key{'m', output, type_letter(values), rows != nullptr ? 'r' : 'v'};
  step.append_key(key);
  return key;
}

std::vector<Partials*> MapCall::totals() const {
  return totals_of(&step, total);
}

std::string AdvanceCall::key() const {
  std::string key{'a', static_cast<char>(weight), type_letter(into), static_cast<char>(how)};
  key += static_cast<char>(lane_bits);
  term.append_key(key);
  if (condition) condition->append_key(key);
  return key;
}

std::string ReduceCall::key() const {
  std::string key{'r', static_cast<char>(weight), static_cast<char>(how),
                  incoming->weight_type ? 'w' : 'n'};
  term.append_key(key);
  return key;
}

std::string KeyCall::key() const {
  std::string key{'k', static_cast<char>(sum)};
  key_of.append_key(key);
  if (score) score->append_key(key);
  return key;
}

std::vector<Partials*> ReduceCall::totals() const {
  return totals_of(finish, rested);
}

}  // namespace skerry::detail
