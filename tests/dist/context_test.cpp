#include "skerry/context.hpp"

#include "communication/binding.hpp"
#include "support/errors.hpp"

namespace skerry::test {
namespace {

using detail::Binding;
using testing::HasSubstr;
using testing::Optional;

TEST(Context, RefusesMemoryThatOneRankLacks) {
  const Context context(MPI_COMM_WORLD, {.memory = 1 << 30});
  context.require_memory(1 << 20, "a little");
  const double bytes = context.world().rank() == context.world().size() - 1 ? 0x1p31 : 0;
  EXPECT_THAT([&] { context.require_memory(bytes, "a lot"); },
              fails_with(Fault::resources, "a lot needs about 2.0 GiB"));
}

TEST(Context, WarnsOnOneRankWhenThreadsCrowdTheProcessors) {
  int warnings = 0;
  const Context context(MPI_COMM_WORLD,
                        {.threads = 100'000, .on_warning = [&](std::string_view) { ++warnings; }});
  EXPECT_EQ(warnings, context.world().rank() == 0 ? 1 : 0);
}

TEST(Binding, NamesTheFlagsThatWouldUseIdleProcessors) {
  const Binding one_core_each{.ranks = 2, .usable = 16, .covered = 2, .allowed = 1, .share = 1};
  EXPECT_THAT(binding_advice(one_core_each, 1, false), Optional(HasSubstr("--map-by slot:PE=8")));
  EXPECT_THAT(binding_advice(one_core_each, 8, true), Optional(HasSubstr("--bind-to none")));
  EXPECT_EQ(binding_advice(one_core_each, 1, true), std::nullopt);

  const Binding unbound{.ranks = 3, .usable = 16, .covered = 16, .allowed = 16, .share = 5};
  EXPECT_EQ(binding_advice(unbound, 5, false), std::nullopt);
  EXPECT_THAT(binding_advice(unbound, 6, true), Optional(HasSubstr("18 threads share")));
}

}  // namespace
}  // namespace skerry::test
