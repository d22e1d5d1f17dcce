// Profiles in files, and the cache of them.

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <tuple>

#include "profile/machine.hpp"
#include "profile/typical.hpp"
#include "skerry/candidates.hpp"
#include "skerry/detail/io/checksum.hpp"
#include "skerry/detail/io/file.hpp"
#include "skerry/error.hpp"
#include "skerry/io.hpp"

namespace skerry::autotune {
namespace {

namespace fs = std::filesystem;

Profile read_alone(const std::string& path) {
  constexpr std::uint64_t most_bytes = 16 << 20;
  const detail::File file = detail::File::for_reading({path});
  if (file.size() > most_bytes) throw detail::content_error(path, "it is too large for a profile");
  std::string text(file.size(), '\0');
  text.resize(file.read(0, text.data(), text.size()));
  try {
    return profile_from_json(text);
  } catch (const Error& error) {
    throw detail::content_error(path, error.what());
  }
}

// Empty if the environment names no place for it.
fs::path cache_folder() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  if (cache != nullptr && fs::path(cache).is_absolute()) return fs::path(cache) / "skerry";
  const char* home = std::getenv("HOME");
  return home != nullptr && *home != '\0' ? fs::path(home) / ".cache/skerry" : fs::path();
}

std::string name_ending(const Machine& machine) {
  return fmt::format("-{}n-{}r.json", machine.nodes, machine.ranks);
}

fs::path cache_file(const Machine& machine) {
  const Topology& topology = machine.topology;
  std::string hardware = fmt::format("{}|{}|{}|{}|{}", machine.processor, topology.packages,
                                     topology.numa_nodes, topology.cores, topology.processors);
  for (const std::size_t cache : topology.caches) hardware += fmt::format("|{}", cache);
  for (const std::string& driver : machine.drivers) hardware += '|' + driver;
  detail::Checksum key;
  key.add(hardware);
  return cache_folder() / fmt::format("profile-{:08x}{}", key.crc, name_ending(machine));
}

Profile read_cached(const fs::path& path) {
  Profile profile = read_alone(path);
  if (cache_file(profile.machine) != path)
    throw detail::content_error(path.string(), "it is the profile of another machine");
  return profile;
}

bool is_alike(const Machine& a, const Machine& b) {
  return a.processor == b.processor && a.topology == b.topology;
}

// The widest that `suits`, and of those the newest, since drivers change.
std::optional<Profile> best_cached(const std::string& ending,
                                   FunctionRef<bool(const Machine&)> suits) {
  std::optional<Profile> found;
  std::exception_ptr damage;
  std::tuple<int, int, fs::file_time_type> best;
  for (const fs::directory_entry& file : fs::directory_iterator(cache_folder())) {
    const std::string name = file.path().filename();
    if (!name.starts_with("profile-") || !name.ends_with(ending)) continue;
    try {
      Profile profile = read_cached(file.path());
      const std::tuple merit(profile.machine.nodes, profile.machine.ranks, file.last_write_time());
      if (!suits(profile.machine) || merit < best) continue;
      found = std::move(profile);
      best = merit;
    } catch (const Error&) {
      damage = std::current_exception();
    }
  }
  // It may well be another machine's.
  if (damage && !found) std::rethrow_exception(damage);
  return found;
}

// Runs `work` on rank 0, and turns its failure into a warning that ends with `advice`.
template <class Work>
std::optional<std::string> attempt(const Context& context, std::string_view advice, Work&& work) {
  std::string result;
  std::string failure;
  try {
    if (context.world().rank() == 0) result = work();
  } catch (const std::exception& error) {
    failure = error.what();
  }
  if (!failure.empty()) context.warn(fmt::format("{}; {}", failure, advice));
  result = context.world().broadcast(std::move(result), 0);
  return result.empty() ? std::nullopt : std::optional(result);
}

// Collective. Rank 0 calls `find(machine)`.
template <class Find>
std::optional<Profile> cached(const Context& context, bool with_drivers, Find find) {
  std::error_code ignored;
  if (!context.world().broadcast(fs::is_directory(cache_folder(), ignored), 0)) return std::nullopt;
  const Machine machine = describe_machine(context, with_drivers);
  const auto text = attempt(context, "going on without it; `skerry tune` replaces it", [&] {
    const std::optional<Profile> profile = find(machine);
    return profile ? to_json(*profile) : std::string();
  });
  return text ? std::optional(profile_from_json(*text)) : std::nullopt;
}

// On rank 0. Other nodes need not see the same folder.
void write_alone(const Profile& profile, const std::string& path) {
  write_text(Context(Communicator::alone()), to_json(profile), path);
}

}  // namespace

Profile read_profile(const Context& context, const std::string& path) {
  const Communicator& world = context.world();
  return shared(world,
                world.together([&] { return world.rank() == 0 ? read_alone(path) : Profile{}; }));
}

void write_profile(const Context& context, const Profile& profile, const std::string& path) {
  context.world().together([&] {
    if (context.world().rank() == 0) write_alone(profile, path);
  });
}

std::optional<Profile> cached_profile(const Context& context) {
  return cached(context, true, [](const Machine& machine) -> std::optional<Profile> {
    std::error_code ignored;
    const fs::path path = cache_file(machine);
    return fs::exists(path, ignored) ? std::optional(read_cached(path)) : std::nullopt;
  });
}

std::optional<Profile> cached_cpu_profile(const Context& context) {
  std::optional<Profile> found = cached(context, false, [](const Machine& machine) {
    return best_cached(name_ending(machine),
                       [&](const Machine& other) { return is_alike(machine, other); });
  });
  if (found) found->devices.clear();
  return found;
}

std::optional<Profile> wider_cached_profile(const Context& context, bool cluster) {
  return cached(context, false, [=](const Machine& machine) {
    return best_cached("r.json", [&](const Machine& other) {
      return other.ranks > machine.ranks &&
             (is_alike(machine, other) || (cluster && other.nodes > 1));
    });
  });
}

std::optional<std::string> cache_profile(const Context& context, const Profile& profile) {
  return attempt(context, "the profile is not kept, but `skerry tune --output FILE` saves one",
                 [&] {
                   const fs::path folder = cache_folder();
                   if (folder.empty())
                     throw Error(Fault::bad_input, "neither XDG_CACHE_HOME nor HOME is set");
                   std::error_code failure;
                   fs::create_directories(folder, failure);
                   if (failure) throw detail::file_error("make", folder.string(), failure.value());
                   std::string path = cache_file(profile.machine);
                   write_alone(profile, path);
                   return path;
                 });
}

}  // namespace skerry::autotune
