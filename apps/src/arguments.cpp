#include "arguments.hpp"

#include <fmt/format.h>

#include <boost/program_options.hpp>
#include <sstream>

#include "options.hpp"
#include "skerry/error.hpp"
#include "skerry/text.hpp"

namespace skerry::app {
namespace {

namespace po = boost::program_options;

po::options_description describe_options(const Command& command) {
  constexpr unsigned line_length = 100;
  po::options_description description("Options", line_length);
  for (const Option& option : command.options + job_options()) {
    const std::string names = option.letter != 0 ? option.name + ',' + option.letter : option.name;
    const char* name = names.c_str();
    if (option.value.empty()) {
      description.add_options()(name, option.help.c_str());
    } else {
      description.add_options()(name, po::value<std::string>()->value_name(option.value),
                                option.help.c_str());
    }
  }
  return description;
}

// The word after an option is its value, even if it looks like another: a vertex may be called -h.
std::vector<po::option> take_with_value(const po::options_description& description,
                                        std::vector<std::string>& words) {
  if (words.size() < 2 || !words[0].starts_with("--")) return {};
  const std::string name = words[0].substr(2);
  const po::option_description* known =
      name.empty() ? nullptr : description.find_nothrow(name, false);
  if (known == nullptr || known->semantic()->max_tokens() == 0) return {};
  const po::option option(name, {words[1]});
  words.erase(words.begin(), words.begin() + 2);
  return {option};
}

Error usage_error(const std::string& command, const std::string& problem) {
  return {Fault::bad_input, fmt::format("{}; see `skerry {} --help`", problem, command)};
}

}  // namespace

Arguments::Arguments(const Command& command, const std::vector<std::string>& words)
    : command_(command.name) {
  // Abbreviations would stop working as options are added.
  const int style = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
  const po::options_description description = describe_options(command);
  std::vector<po::option> parsed;
  try {
    parsed = po::command_line_parser(words)
                 .options(description)
                 .style(style)
                 .extra_style_parser([&](auto& rest) { return take_with_value(description, rest); })
                 .run()
                 .options;
  } catch (const po::error& error) {
    throw usage_error(command_, error.what());
  }
  for (const po::option& option : parsed) {
    const std::string value = option.value.empty() ? "" : option.value.front();
    if (option.position_key >= 0) {
      operands_.push_back(value);
    } else if (!given_.emplace(option.string_key, value).second) {
      throw usage_error(command_, fmt::format("--{} is given twice", option.string_key));
    }
  }
  const std::size_t expected = command.operands.size();
  const bool lacks_optional = operands_.size() + 1 == expected && command.operands.back()[0] == '[';
  const bool has_more =
      expected > 0 && operands_.size() > expected && command.operands.back().ends_with("...]");
  if (has("help") || operands_.size() == expected || lacks_optional || has_more) return;
  throw usage_error(command_, operands_.size() < expected
                                  ? command.operands[operands_.size()] + " is missing"
                                  : fmt::format("'{}' is one word too many", operands_[expected]));
}

std::string Arguments::help(const Command& command) {
  std::ostringstream text;
  text << "Usage: skerry " << command.name;
  for (const std::string& operand : command.operands) text << ' ' << operand;
  text << " [options]\n\n" << command.summary << ".\n\n" << describe_options(command);
  return text.str();
}

std::optional<std::string> Arguments::text(const std::string& option) const {
  return has(option) ? std::optional(given_.at(option)) : std::nullopt;
}

std::string Arguments::required(const std::string& option) const {
  if (!has(option)) throw usage_error(command_, fmt::format("--{} is missing", option));
  return given_.at(option);
}

std::optional<std::string> Arguments::choice(const std::string& option) const {
  return text(option) == "auto" ? std::nullopt : text(option);
}

std::vector<std::string> Arguments::list(const std::string& option) const {
  std::istringstream text(required(option) + ',');
  std::vector<std::string> items;
  for (std::string item; std::getline(text, item, ',');) items.push_back(item);
  return items;
}

std::int64_t Arguments::integer(const std::string& option, std::int64_t least, std::int64_t most,
                                std::optional<std::int64_t> fallback) const {
  if (fallback && !has(option)) return *fallback;
  return parse_integer("--" + option, required(option), least, most);
}

}  // namespace skerry::app
