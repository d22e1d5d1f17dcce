#include "study/journal.hpp"

#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "skerry/error.hpp"
#include "skerry/io.hpp"
#include "study/csv.hpp"

namespace skerry::app::study {
namespace {

namespace fs = std::filesystem;

Error file_error(const char* action, const std::string& path) {
  const int code = errno;
  return {code == ENOSPC || code == EDQUOT || code == EFBIG ? Fault::resources : Fault::bad_input,
          fmt::format("cannot {} {}: {}", action, path, std::strerror(code))};
}

Step step_of(const Record& record) {
  return {cell_of(record, "input"), cell_of(record, "kernel"), cell_of(record, "device"),
          cell_of(record, "variant")};
}

}  // namespace

Journal::Journal(Context context, const std::string& folder)
    : context_(std::move(context)),
      path_(fs::path(folder) / "study.csv"),
      marker_path_(fs::path(folder) / ".running") {
  lock(folder);
  table_ = Table::parse(read(path_), path_);
}

void Journal::take_up(const std::function<bool(const Step&)>& is_retried) {
  std::erase_if(table_.records, [&](const Record& record) {
    return record.at("status") != "ok" && is_retried(step_of(record));
  });
  for (const Record& record : table_.records) done_.insert(step_of(record));
  // New rows can be appended only to a text in this release's own form.
  if (const std::string text = table_.text(); text != read(path_))
    write_text(context_, context_.world().rank() == 0 ? text : "", path_);
  look_into_interruption();
}

bool Journal::has(const Step& step) const {
  return done_.contains(step) || done_.contains({step.input, step.kernel}) ||
         done_.contains({step.input});
}

void Journal::begin(const Step& step) {
  write(marker_path_, "w",
        csv_line({escaped(step.input), step.kernel, step.device, step.variant,
                  step == interrupted_ ? "again" : "first"}));
}

void Journal::add(const Step& step, Record record) {
  record.insert({{"input", step.input},
                 {"kernel", step.kernel},
                 {"device", step.device},
                 {"variant", step.variant}});
  write(path_, "a", table_.line_of(record));
  table_.records.push_back(std::move(record));
  done_.insert(step);
}

void Journal::rest() {
  if (context_.world().rank() == 0) std::remove(marker_path_.c_str());
}

// A file system that has no locks goes without.
void Journal::lock(const std::string& folder) {
  context_.world().together([&] {
    if (context_.world().rank() != 0) return;
    std::error_code failure;
    fs::create_directories(folder, failure);
    errno = failure.value();
    if (!failure) locked_.reset(std::fopen(folder.c_str(), "re"));
    if (!locked_) throw file_error("use the folder", folder);
    if (flock(fileno(locked_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
      throw Error(Fault::bad_input, "another study is running in " + folder);
  });
}

// Nothing if there is no such file.
std::string Journal::read(const std::string& path) const {
  std::string text;
  context_.world().together([&] {
    if (context_.world().rank() != 0) return;
    const File file(std::fopen(path.c_str(), "r"), std::fclose);
    if (!file && errno == ENOENT) return;
    for (int c = 0; file && (c = std::getc(file.get())) != EOF;) text += static_cast<char>(c);
    if (!file || std::ferror(file.get()) != 0) throw file_error("read", path);
  });
  return context_.world().broadcast(std::move(text), 0);
}

// Through to the disk, since a faulty driver can take the whole machine down.
void Journal::write(const std::string& path, const char* mode, const std::string& text) const {
  context_.world().together([&] {
    if (context_.world().rank() != 0) return;
    const File file(std::fopen(path.c_str(), mode), std::fclose);
    if (!file || std::fwrite(text.data(), 1, text.size(), file.get()) != text.size() ||
        std::fflush(file.get()) != 0 || fdatasync(fileno(file.get())) != 0)
      throw file_error("write", path);
  });
}

// A crash looks like any other interruption, until it comes twice in one place.
void Journal::look_into_interruption() {
  const std::vector<CsvRow> marker = parse_csv(read(marker_path_), ',');
  if (marker.size() != 1 || marker.front().cells.size() != 5) return;
  const std::vector<std::string>& cells = marker.front().cells;
  interrupted_ = {unescaped(cells[0]), cells[1], cells[2], cells[3]};
  const auto& [input, kernel, device, variant] = interrupted_;
  if (cells[4] != "again" || has(interrupted_)) return;
  const std::string note =
      "the process ended twice while " +
      (kernel.empty()   ? "reading it"
       : device.empty() ? "preparing " + kernel
                        : fmt::format("running {} {} on {}", kernel, variant, device));
  context_.warn(fmt::format("{}: {}; it is passed over until --retry", escaped(input), note));
  add({input, kernel}, {{"status", "failed"}, {"note", note}});
}

}  // namespace skerry::app::study
