#include "skerry/detail/host.hpp"

#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>

#include "skerry/detail/arithmetic.hpp"

namespace skerry::detail {
namespace {

namespace fs = std::filesystem;

// The rest of a file's first line that starts with `key`.
std::optional<std::string> line_after(const fs::path& file, const std::string& key) {
  std::ifstream in(file);
  for (std::string line; std::getline(in, line);) {
    if (line.starts_with(key)) return line.substr(key.size());
  }
  return std::nullopt;
}

std::optional<double> number_after(const fs::path& file, const std::string& key = "") {
  double number = 0;
  if (std::istringstream(line_after(file, key).value_or("")) >> number) return number;
  return std::nullopt;
}

// The folders of this process's cgroup and its ancestors, for a controller of version 1 or 2.
std::vector<fs::path> cgroup_folders(const std::string& controller) {
  std::vector<fs::path> folders;
  std::ifstream in("/proc/self/cgroup");
  for (std::string line; std::getline(in, line);) {
    const std::size_t names = line.find(':') + 1;
    const std::size_t path = line.find(':', names) + 1;
    const std::string listed = line.substr(names, path - names - 1);
    const bool has_controller = ("," + listed + ",").find("," + controller + ",") != listed.npos;
    if (!listed.empty() && !has_controller) continue;
    fs::path folder = fs::path("/sys/fs/cgroup") / listed;
    folders.push_back(folder);
    for (const fs::path& step : fs::path(line.substr(path)).relative_path()) {
      folders.push_back(folder /= step);
    }
  }
  return folders;
}

std::optional<double> cgroup_headroom(const fs::path& folder) {
  const bool version2 = fs::exists(folder / "memory.max");
  const auto limit = number_after(folder / (version2 ? "memory.max" : "memory.limit_in_bytes"));
  const auto used = number_after(folder / (version2 ? "memory.current" : "memory.usage_in_bytes"));
  if (!limit || !used) return std::nullopt;
  // The kernel drops cached files before it kills anything.
  const std::string prefix = version2 ? "" : "total_";
  const double cached =
      number_after(folder / "memory.stat", prefix + "inactive_file ").value_or(0) +
      number_after(folder / "memory.stat", prefix + "active_file ").value_or(0);
  return std::max(0.0, *limit - *used + cached);
}

std::optional<double> cgroup_processor_quota(const fs::path& folder) {
  double quota = number_after(folder / "cpu.cfs_quota_us").value_or(0);
  double period = number_after(folder / "cpu.cfs_period_us").value_or(0);
  std::ifstream(folder / "cpu.max") >> quota >> period;
  if (quota > 0 && period > 0) return quota / period;
  return std::nullopt;
}

// From a list such as "0-3,8".
std::vector<int> processors_listed(const fs::path& file) {
  std::vector<int> processors;
  std::istringstream in(line_after(file, "").value_or(""));
  for (std::string range; std::getline(in, range, ',');) {
    const int last = std::atoi(&range[range.find('-') + 1]);
    for (int next = std::atoi(range.c_str()); next <= last; ++next) processors.push_back(next);
  }
  return processors;
}

std::size_t status_bytes(const std::string& key) {
  return to_size(number_after("/proc/self/status", key).value_or(0) * 1024);
}

}  // namespace

std::size_t available_memory() {
  const auto installed = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  double bytes = number_after("/proc/meminfo", "MemAvailable:").value_or(installed / 1024) * 1024;
  for (const fs::path& folder : cgroup_folders("memory")) {
    bytes = std::min(bytes, cgroup_headroom(folder).value_or(bytes));
  }
  return to_size(bytes);
}

std::size_t resident_memory() {
  return status_bytes("VmRSS:");
}

std::size_t peak_resident_memory() {
  return std::max(status_bytes("VmHWM:"), resident_memory());
}

std::vector<int> allowed_processors() {
  std::vector<int> processors;
  // With OMP_PLACES set, OpenMP has already narrowed this thread's mask to the first place.
  for (int place = 0; place < omp_get_num_places(); ++place) {
    const std::size_t known = processors.size();
    processors.resize(known + to_size(omp_get_place_num_procs(place)));
    omp_get_place_proc_ids(place, processors.data() + known);
  }
  cpu_set_t mask;
  if (processors.empty() && sched_getaffinity(0, sizeof mask, &mask) == 0) {
    for (int processor = 0; processor < CPU_SETSIZE; ++processor) {
      if (CPU_ISSET(to_size(processor), &mask)) processors.push_back(processor);
    }
  }
  if (processors.empty()) {
    for (int processor = 0; processor < omp_get_num_procs(); ++processor) {
      processors.push_back(processor);
    }
  }
  std::sort(processors.begin(), processors.end());
  processors.erase(std::unique(processors.begin(), processors.end()), processors.end());
  return processors;
}

int usable_processors() {
  int usable = static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
  for (const fs::path& folder : cgroup_folders("cpuset")) {
    for (const char* file : {"cpuset.cpus.effective", "cpuset.effective_cpus"}) {
      const auto listed = static_cast<int>(processors_listed(folder / file).size());
      if (listed > 0) usable = std::min(usable, listed);
    }
  }
  for (const fs::path& folder : cgroup_folders("cpu")) {
    const double quota = cgroup_processor_quota(folder).value_or(usable);
    usable = std::min(usable, static_cast<int>(std::ceil(quota)));
  }
  return std::max(usable, 1);
}

PciDevice PciDevice::at(const std::string& address, const std::string& folder) {
  const fs::path own = fs::path(folder) / address;
  return {processors_listed(own / "local_cpulist"),
          to_size(number_after(own / "mem_info_gtt_total").value_or(0))};
}

std::string processor_name() {
  return line_after("/proc/cpuinfo", "model name\t: ").value_or("CPU");
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace skerry::detail
