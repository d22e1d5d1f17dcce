#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <tuple>

#include "skerry/context.hpp"
#include "study/table.hpp"

namespace skerry::app::study {

/// One run. Without a device it stands for all runs of its kernel, and without a kernel for all of
/// its input.
struct Step {
  std::string input{};
  std::string kernel{};
  std::string device{};
  std::string variant{};

  auto tied() const { return std::tie(input, kernel, device, variant); }
  bool operator==(const Step&) const = default;
  bool operator<(const Step& other) const { return tied() < other.tied(); }
};

/// A study's folder: what has been done, and what is under way, safe against an end at any moment.
/// All ranks know the same, and rank 0 alone touches the files. What changes it is collective.
class Journal {
 public:
  /// Makes the folder, or reads the study in it.
  Journal(Context context, const std::string& folder);

  /// Comes before the first step. Forgets the rows that are not ok and that `is_retried`.
  void take_up(const std::function<bool(const Step&)>& is_retried);

  const std::string& path() const { return path_; }
  const std::vector<Record>& records() const { return table_.records; }
  bool has(const Step& step) const;

  /// Leaves word of the step, so that one which keeps ending the process can be passed over.
  void begin(const Step& step);
  void add(const Step& step, Record record);
  /// Takes that word back.
  void rest();

 private:
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  void lock(const std::string& folder);
  std::string read(const std::string& path) const;
  void write(const std::string& path, const char* mode, const std::string& text) const;
  void look_into_interruption();

  Context context_;
  std::string path_;
  std::string marker_path_;
  File locked_{nullptr, std::fclose};
  Table table_;
  std::set<Step> done_;
  Step interrupted_;
};

}  // namespace skerry::app::study
