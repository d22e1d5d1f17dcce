#pragma once

#include <string>
#include <vector>

#include "arguments.hpp"
#include "skerry/context.hpp"
#include "skerry/io.hpp"

// The groups of options that commands share, each beside what it means to the library.
namespace skerry::app {

std::vector<Option> operator+(std::vector<Option> first, const std::vector<Option>& second);

/// Taken by every command.
std::vector<Option> job_options();
ContextOptions context_options_from(const Arguments& arguments);

/// For a command that uses `Job::timed_runs`, whose `runs` it may call something else.
Option repeat_option(const std::string& runs = "runs");

/// Taken by commands that read a graph or a matrix.
std::vector<Option> input_options();
ReadOptions read_options_from(const Arguments& arguments);

}  // namespace skerry::app
