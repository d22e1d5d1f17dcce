#include "skerry/profile.hpp"

#include <cstdlib>
#include <set>

#include "skerry/candidates.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace skerry::autotune {
namespace {

using test::fails_with;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string version1 = std::filesystem::path(__FILE__).replace_filename("version1.json");

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

class Profiles : public test::FileTest {
 protected:
  Profiles() { move_cache_to(path("cache")); }
  ~Profiles() override { move_cache_to(path("gone")); }

  static void move_cache_to(const std::string& folder) {
    setenv("XDG_CACHE_HOME", folder.c_str(), 1);
  }

  // Returns the file's name within the test's folder.
  std::string cache(const Profile& profile) {
    return cache_profile(context, profile).value().substr(path("").size());
  }

  Profile typical = typical_profile(context);
};

TEST(Curve, IsStraightBetweenItsPointsAndLevelBeyond) {
  const Curve curve{{{2, 10}, {4, 20}, {8, 0}}};
  EXPECT_EQ((std::vector{curve(0), curve(2), curve(3), curve(7), curve(9)}),
            (std::vector<double>{10, 10, 15, 5, 0}));
}

TEST_F(Profiles, TuneMeasuresEveryGridAndDevice) {
  const Profile profile = tune(Context(MPI_COMM_WORLD, {.threads = 3, .memory = 16 << 20}), 0.4);
  EXPECT_TRUE(profile.measured);
  EXPECT_EQ(profile.machine, typical.machine);
  EXPECT_EQ(to_json(profile), world().broadcast(to_json(profile), 0));
  EXPECT_EQ(profile.cpu.bandwidth.points.back().x, 3 * world().size());
  EXPECT_EQ(profile.cpu.latency.points.front().x, 16 << 10);
  EXPECT_GT(profile.operators.value_or(OperatorTimes{}).product, 0);

  ASSERT_EQ(profile.devices.size(), opencl_devices().size());
  for (const DeviceProfile& device : profile.devices) {
    EXPECT_EQ(device.rates.latency.points.front().x, 16 << 10) << "It has typical figures.";
  }
  // However short the time, the whole world is measured, as a row and as a column.
  ASSERT_EQ(profile.links.size() >= 2, world().size() > 1);
  for (const LinkProfile& link : profile.links) {
    EXPECT_EQ(world().size() % link.ranks, 0);
    EXPECT_FALSE(link.spans_nodes);
    EXPECT_GE(link.all_to_all.points.size(), 3);
  }
}

TEST_F(Profiles, Version1StillReads) {
  const Profile profile = read_profile(context, version1);
  EXPECT_EQ(profile.machine.drivers, std::vector<std::string>{"Some GPU, 1.0"});
  EXPECT_EQ(profile.machine.topology.caches.back(), 32 << 20);
  EXPECT_EQ(profile.cpu.latency(1e9), 1e-7);
  EXPECT_EQ(profile.devices.at(0).hand_over(8), 2e-5);
  EXPECT_EQ(profile.links.at(0).side, Side::column);
  EXPECT_EQ(profile.links.at(0).shift(8), 3e-6);

  write_profile(context, profile, path("again.json"));
  EXPECT_EQ(to_json(read_profile(context, path("again.json"))), to_json(profile));
}

TEST_F(Profiles, ANamedFileMustBeSound) {
  const std::string sound = to_json(read_profile(context, version1));
  for (const auto& [text, words] : std::vector<std::pair<std::string, std::string>>{
           {"", "damaged"},
           {sound.substr(0, sound.size() / 2), "damaged"},
           {"[1, 2]", "no profile"},
           {std::string(100'000, '['), "damaged"},
           {replaced(sound, "\"version\": 1", "\"version\": 2"), "version 2"},
           {replaced(sound, "\"atomic\"", "\"nuclear\""), "'atomic' not found"},
           {replaced(sound, "\"nodes\": 2", "\"nodes\": 0"), "a rank or more"},
           {replaced(sound, "\"column\"", "\"diagonal\""), "row or column"},
           {replaced(sound, "1e-07", "-1e-07"), "positive numbers"}}) {
    const std::string file = save("bad.json", text);
    const auto read = [&] { read_profile(context, file); };
    EXPECT_THAT(read,
                AllOf(fails_with(Fault::bad_input, words), fails_with(Fault::bad_input, file)));
  }
  EXPECT_THAT([&] { read_profile(context, path("none")); }, fails_with(Fault::bad_input, "none"));
}

TEST_F(Profiles, TheCacheIsKeyedByHardwareDriverAndLayout) {
  EXPECT_FALSE(cached_profile(context));
  std::vector<Profile> others(4, typical);
  others[0].machine.processor = "another";
  others[1].machine.topology.caches.push_back(1);
  others[2].machine.drivers.emplace_back("a newer driver");
  others[3].machine.ranks += 1;
  std::set<std::string> names;
  for (const Profile& other : others) names.insert(cache(other));
  EXPECT_FALSE(cached_profile(context));

  typical.cpu.atomic = 7;
  names.insert(cache(typical));
  EXPECT_EQ(names.size(), 5);
  EXPECT_EQ(profile_for(context, {}, {}).cpu.atomic, 7);
  EXPECT_THAT(warnings(), IsEmpty());
}

TEST_F(Profiles, ADamagedOrForeignCacheCostsOneWarning) {
  const std::string name = cache(typical);
  Profile foreign = typical;
  foreign.machine.processor = "another";
  for (const auto& [text, words] : {std::pair<std::string, std::string>{"{\"format\": ", "damaged"},
                                    {to_json(foreign), "another machine"}}) {
    save(name, text);
    EXPECT_EQ(plan(context, features_of(1e5, 1e6), Kernel::bfs).variant, "direction-optimizing");
    EXPECT_THAT(warnings(), ElementsAre(AllOf(HasSubstr(name), HasSubstr(words))));
  }
}

// Permissions would not stop root, but a file where the folder should be does.
TEST_F(Profiles, ACacheThatCannotBeWrittenIsNoError) {
  move_cache_to(save("plain", ""));
  EXPECT_FALSE(cache_profile(context, typical));
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("--output")));
  EXPECT_FALSE(cached_profile(context));
}

TEST_F(Profiles, OnlyALargeJobProbesAndOnlyIfAllowed) {
  const Features large = features_of(1e8, 1e9);
  EXPECT_FALSE(profile_for(context, features_of(1e3, 1e4), {.may_probe = true}).measured);
  EXPECT_FALSE(profile_for(context, large, {}).measured);
  EXPECT_TRUE(profile_for(context, large, {.may_probe = true}).measured);
  EXPECT_THAT(files(), IsEmpty());
}

}  // namespace
}  // namespace skerry::autotune
