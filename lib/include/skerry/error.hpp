#pragma once

#include <stdexcept>
#include <string>

namespace skerry {

/// What kind of thing went wrong. The values are the command's exit statuses.
enum class Fault {
  check_failed = 1,  ///< Or an iteration did not converge.
  bad_input = 2,
  resources = 3,  ///< Not enough memory, disk or device.
};

/// The library's one exception. A collective call throws the same one on every rank.
class Error : public std::runtime_error {
 public:
  /// `what()` gives the message, which is meant for people.
  Error(Fault fault, const std::string& message) : std::runtime_error(message), fault_(fault) {}

  Fault fault() const noexcept { return fault_; }

 private:
  Fault fault_;
};

}  // namespace skerry
