#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "command.hpp"

namespace skerry::app {

/// What follows a subcommand's name. A mistake in it is an Error, the same on every rank.
class Arguments {
 public:
  Arguments(const Command& command, const std::vector<std::string>& words);

  static std::string help(const Command& command);

  std::size_t operand_count() const { return operands_.size(); }
  const std::string& operand(std::size_t i) const { return operands_.at(i); }
  bool has(const std::string& option) const { return given_.contains(option); }
  std::optional<std::string> text(const std::string& option) const;
  std::string required(const std::string& option) const;
  /// Nothing if the option is absent or `auto`.
  std::optional<std::string> choice(const std::string& option) const;
  /// What commas separate in a required option, empty items too.
  std::vector<std::string> list(const std::string& option) const;
  std::int64_t integer(const std::string& option, std::int64_t least, std::int64_t most,
                       std::optional<std::int64_t> fallback = std::nullopt) const;

 private:
  std::string command_;
  std::vector<std::string> operands_;
  std::map<std::string, std::string> given_;
};

}  // namespace skerry::app
