#pragma once

#include <array>

#include "opencl/opencl_device.hpp"

namespace skerry::detail::opencl {

/// Launches a kernel whose groups go through many steps together; see team.cl.
class Team {
 public:
  /// A launch takes at most so many steps, so that the driver does not take it for hung.
  static constexpr int most_steps = 1 << 16;

  explicit Team(OpenClDevice& device);

  /// Whether it has several groups.
  bool waits() const { return groups_ > 1; }

  /// For a program that has device_scope.cl and team.cl.
  std::string options() const;

  /// The kernel's first parameters are the TEAM_PARAMETERS.
  template <class... Arguments>
  void launch(Kernel& kernel, const Arguments&... arguments) {
    turn_ ^= 1;
    device_.launch(kernel, groups_, words_[turn_], words_[turn_ ^ 1], arguments...);
  }

 private:
  static constexpr std::size_t word_count = 128;

  OpenClDevice& device_;
  std::size_t groups_;
  std::array<Array<cl_uint>, 2> words_;
  std::size_t turn_ = 0;
};

}  // namespace skerry::detail::opencl
