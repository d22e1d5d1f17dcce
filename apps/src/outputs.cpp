#include "outputs.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "descriptors.hpp"
#include "options.hpp"
#include "skerry/error.hpp"
#include "skerry/io.hpp"

namespace skerry::app {
namespace {

std::vector<std::string> inputs_of(const Command& command, const Arguments& arguments) {
  std::vector<std::string> inputs;
  for (std::size_t i = 0; i < arguments.operand_count(); ++i) {
    if (i > 0 || command.operands[i] != "KERNEL") inputs.push_back(arguments.operand(i));
  }
  for (const Option& option : command.options) {
    if (option.is_read && arguments.has(option.name))
      inputs.push_back(arguments.required(option.name));
  }
  return inputs;
}

// Where the bytes end up, if the shell has redirected a launcher's standard output.
Output past_the_launcher(Output output) {
  if (output.is_standard_output()) output.place = shells_descriptor(STDOUT_FILENO);
  return output;
}

void require_apart(const std::string& option, const Output& output,
                   const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs) {
    const bool is_piped = input == "-" || input == "/dev/stdin";
    if (!is_part_of(output, is_piped ? shells_descriptor(STDIN_FILENO) : input)) continue;
    throw Error(Fault::bad_input,
                fmt::format("cannot write {}: it would change the input {}; give --{} another name",
                            output.name, input, option));
  }
}

void require_apart(const Outputs& outputs) {
  for (auto first = outputs.begin(); first != outputs.end(); ++first) {
    for (auto second = std::next(first); second != outputs.end(); ++second) {
      if (!collide(past_the_launcher(first->second), past_the_launcher(second->second))) continue;
      throw Error(Fault::bad_input, fmt::format("--{} and --{} name the same file, {}",
                                                first->first, second->first, second->second.name));
    }
  }
}

void require_inherited(const Output& output) {
  if (!output.descriptor || is_inherited(*output.descriptor)) return;
  throw Error(Fault::bad_input,
              fmt::format("cannot write {}: it is not open, or the launcher has not passed it on; "
                          "write to - or to a named pipe",
                          output.name));
}

}  // namespace

Outputs checked_outputs(const Context& context, const Command& command,
                        const Arguments& arguments) {
  // A name is judged as a place first: that it is an input matters more than its format.
  Outputs outputs;
  const std::vector<Option> options = command.options + job_options();
  for (const Option& option : options) {
    if (option.writes && arguments.has(option.name))
      outputs[option.name] = output_at(context, arguments.required(option.name));
  }
  context.world().together([&] {
    if (context.world().rank() != 0) return;
    for (const auto& [option, output] : outputs) {
      require_inherited(output);
      require_apart(option, past_the_launcher(output), inputs_of(command, arguments));
    }
    require_apart(outputs);
  });
  for (const Option& option : options) {
    if (!option.writes || !arguments.has(option.name)) continue;
    const std::string path = arguments.required(option.name);
    outputs[option.name] = output_named(context, path, *option.writes);
    require_writable(context, path);
  }
  return outputs;
}

}  // namespace skerry::app
