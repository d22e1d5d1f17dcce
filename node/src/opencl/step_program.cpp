// A step's body is C, so only its names need changing: OpenCL C has no references, overloads no
// function, and reserves more words.

#include "opencl/step_program.hpp"

#include <fmt/format.h>

#include <cctype>

#include "opencl/kernel_sources.hpp"
#include "opencl/resident_graph.hpp"

namespace skerry::detail::opencl {
namespace {

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

std::string atomics_of(StepType type) {
  if (type == StepType::boolean) return "";
  if (bytes_of(type) == 4) {
    return fmt::format(
        "DEFINE_ATOMICS({}, uint, atomic_cmpxchg, {})\n", name_of(type),
        type == StepType::f32 ? "ADD_BY_SWAPS, ORDER_BY_SWAPS" : "ADD_WORDS, ORDER_WORDS");
  }
  return fmt::format(
      "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
      "#define ADD_LONGS(T, Bits, swap) atom_add(shared, value)\n"
      "DEFINE_ATOMICS({}, ulong, atom_cmpxchg, {}, {})\n",
      name_of(type), type == StepType::f64 ? "ADD_WIDE_REALS" : "ADD_LONGS",
      type == StepType::u64 ? "ORDER_WIDE_WORDS" : "ORDER_BY_SWAPS");
}

// Both languages have these, and all other macros are the kernels' own.
bool is_standard_macro(std::string_view word) {
  return is_among(word, {"INFINITY", "NAN"}) || word.starts_with("M_") || word.ends_with("_MAX") ||
         word.ends_with("_MIN") || word.ends_with("_EPSILON");
}

std::string renamed(std::string_view word, bool is_called) {
  const auto first = static_cast<unsigned char>(word.front());
  if (std::isupper(first) != 0 && !is_standard_macro(word)) return fmt::format("{}_", word);
  if (std::isdigit(first) != 0) {  // OpenCL's `long long` has 128 bits.
    const std::size_t twice = std::min(word.find("LL"), word.find("ll"));
    return twice == word.npos ? std::string(word) : std::string(word).erase(twice, 1);
  }
  if (word == "auto") return "__auto_type";
  if (is_called && is_among(word, {"min", "max", "abs", "scramble", "find_root", "unite"}))
    return fmt::format("step_{}", word);
  if (is_among(word, {"global", "local", "constant", "generic", "kernel", "half", "pipe", "uniform",
                      "hubs"}))
    return fmt::format("{}_", word);
  return std::string(word);
}

}  // namespace

const char* name_of(StepType type) {
  constexpr std::array names{"void", "uchar", "int", "uint", "long", "ulong", "float", "double"};
  return names.at(to_size(type));
}

const char* name_of(Reduction how) {
  constexpr std::array names{"sum", "min", "max", "first", "bits", "log_sum"};
  return names.at(to_size(how));
}

StepType type_of_total(const Partials& total) {
  return total.type == StepType::f32 ? total.type : total.wide_type();
}

std::string identity_text(Reduction how, StepType type) {
  return fmt::format("as_{}({}{})", name_of(type), raw_identity(how, type),
                     bytes_of(type) == 4 ? "u" : "ul");
}

Value value_of(StepType type, RawValue raw) {
  const std::size_t bytes = bytes_of(type);
  return {bytes == 1   ? Type::boolean
          : bytes == 4 ? Type::f32
                       : Type::i64,
          Scalar(static_cast<std::int64_t>(raw))};
}

StepArguments arguments_of(const StepCode& step) {
  StepArguments arguments;
  for (const Capture& capture : step.captures) {
    if (capture.array != nullptr) {
      arguments.emplace_back(&capture.array->values);
    } else if (capture.total == nullptr) {
      arguments.emplace_back(value_of(capture.type, capture.number));
    }
  }
  return arguments;
}

StepProgram::StepProgram(OpenClDevice& device, StepType value, StepType weight) : device_(device) {
  definitions_ =
      fmt::format("typedef {} Value;\n", value == StepType::none ? "int" : name_of(value));
  define("Weight", weight == StepType::none ? "float" : name_of(weight));
  define("WEIGHT_AT(entry)", weight == StepType::none ? "0" : "(weights ? weights[entry] : 1)");
}

void StepProgram::define(std::string_view name, std::string_view text) {
  definitions_ += fmt::format("#define {} {}\n", name, text);
}

void StepProgram::add_vertex_step(const StepCode& step) {
  add(step, "vertex_step", "STEP", "uint v, Value value");
}

void StepProgram::add_row_step(const StepCode& step) {
  add(step, "row_step", "STEP", "uint v, global const uint* neighbors, uint degree");
}

void StepProgram::add_edge_step(const StepCode& step) {
  add(step, "term", "TERM", "uint from, uint to, Weight weight, Value value");
}

void StepProgram::add_key_step(const StepCode& step) {
  define("Score", name_of(step.result));
  add(step, "score", "SCORE", "uint v, uint key, Value value");
}

void StepProgram::add_streaming_step(const StepCode& step) {
  add(step, "term", "TERM", "uint from, uint to, Weight weight, uint hubs",
      speaks_ptx(device_.info()));
}

void StepProgram::use_atomics(StepType type) {
  atomics_.insert(type);
  define("ATOMIC(operation)", fmt::format("atomic_##operation##_{}", name_of(type)));
}

void StepProgram::add(const StepCode& step, std::string_view function, std::string_view macro,
                      std::string_view parameters, bool streams) {
  const std::vector<std::string_view> names = step.name_list();
  std::string own(parameters);
  std::string prologue;
  std::string declared;
  std::string passed;
  std::size_t totals = 0;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const Capture& capture = step.captures[i];
    if (capture.total != nullptr) {
      own += fmt::format(", {}* {}_", name_of(type_of_total(*capture.total)), names[i]);
      passed += fmt::format(", &total_{}", totals++);
      continue;
    }
    const std::string type = capture.array == nullptr
                                 ? name_of(capture.type)
                                 : fmt::format("global {}{}*", step.writes(capture) ? "" : "const ",
                                               name_of(capture.type));
    if (capture.array != nullptr && capture.type == StepType::boolean) {
      // A kernel cannot take these, but a store must give 0 or 1.
      own += fmt::format(", {} bytes_{}", type, i);
      prologue += fmt::format("global bool* {}_ = (global bool*)bytes_{}; ", names[i], i);
    } else {
      own += fmt::format(", {} {}_", type, names[i]);
    }
    declared += fmt::format(", {} {}_{}", type, function, i);
    passed += fmt::format(", {}_{}", function, i);
  }
  define(fmt::format("{}_PARAMETERS", macro), declared);
  define(fmt::format("{}_ARGUMENTS", macro), passed);
  functions_ += fmt::format("#line 1 \"a step\"\n{} {}({}) {{ {} }}\n",
                            step.result == StepType::boolean ? "bool" : name_of(step.result),
                            function, own, prologue + translate(step, streams));
}

std::string StepProgram::translate(const StepCode& step, bool streams) {
  const std::vector<std::string_view> names = step.name_list();
  const std::vector<std::string_view> tokens = tokens_of(step.body);
  const auto token = [&](std::size_t i) { return i < tokens.size() ? tokens[i] : ""; };
  const auto capture_at = [&](std::size_t i) {
    const auto name = std::ranges::find(names, token(i));
    return name != names.end() ? &step.captures[to_size(name - names.begin())] : nullptr;
  };
  std::string text;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (i > 0 && tokens[i - 1].data() + tokens[i - 1].size() != tokens[i].data()) text += ' ';
    if (tokens[i] == "long" && token(i + 1) == "long") continue;
    const Capture* capture = capture_at(i);
    const Capture* operand = token(i + 1) == "(" ? capture_at(i + 2) : nullptr;
    if (capture != nullptr && streams && !text.ends_with("(&") && bytes_of(capture->type) > 1 &&
        token(i + 1) == "[" && token(i + 2) == "from" && token(i + 3) == "]") {
      text += fmt::format("as_{}(read_far_{}({}_ + from, from < hubs))", name_of(capture->type),
                          bytes_of(capture->type), tokens[i]);
      i += 3;
    } else if (capture != nullptr) {
      text += capture->total != nullptr ? fmt::format("(*{}_)", tokens[i])
                                        : fmt::format("{}_", tokens[i]);
    } else if (operand != nullptr && is_among(tokens[i], {"peek", "poke", "swap_if", "atomic_add",
                                                          "atomic_min", "atomic_max"})) {
      atomics_.insert(operand->type);
      text += fmt::format("{}_{}(&", tokens[i++], name_of(operand->type));
    } else {
      text += renamed(tokens[i], token(i + 1) == "(");
    }
  }
  return text;
}

cl::Program StepProgram::build(std::initializer_list<std::string_view> files,
                               const std::string& options) const {
  std::string text =
      definitions_ + graph_definitions() + std::string(kernel_source("step_functions.cl"));
  for (const StepType type : atomics_) text += atomics_of(type);
  text += functions_;
  const bool has_doubles = text.find("double") != std::string::npos;
  return device_.build(
      (has_doubles ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "") + text, files, options,
      device_.group_size());
}

}  // namespace skerry::detail::opencl
