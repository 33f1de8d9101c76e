#include "commands/build/slimming.hpp"

#include <fmt/core.h>

#include "base/util/text.hpp"
#include "commands/check/size.hpp"
#include "commands/slim/slim.hpp"
#include "inputs/engine/image_store.hpp"

namespace gfxstack::build {

std::string slimming_hint(const check::Subject& subject, bool is_from_dockerfile) {
  const std::uint64_t all = slim::estimate(subject, slim::Depth::all);
  if (!check::is_worth_saving(all, subject.size)) return "";
  return fmt::format("{} would save about {} of {}, and {} {}",
                     is_from_dockerfile ? "--slim all" : R"(slim = "all" under [image])", util::human_bytes(all),
                     util::human_bytes(subject.size.live_bytes + subject.size.dead_bytes),
                     is_from_dockerfile ? "--slim data" : R"(slim = "data")",
                     util::human_bytes(slim::estimate(subject, slim::Depth::data)));
}

std::string slim_in_engine(const spec::Spec& spec, const check::Request& what, const engine::Engine& engine,
                           const util::Path& work_folder, const BuildLog& log) {
  const util::Path archive = work_folder / "slim.tar";
  const slim::Result result = slim::run({.what = what,
                                         .depth = spec.image.slim == "data"  ? slim::Depth::data
                                                  : spec.image.slim == "all" ? slim::Depth::all
                                                                             : slim::Depth::run_time,
                                         .output = archive.string()});
  if (!result.refusals.empty())
    throw util::Error("slimming would harm the image: " + result.refusals[0],
                      spec.file.empty() ? "use --slim data, or leave it out"
                                        : R"(write slim = "data" under [image], or leave it out)");
  std::string id = engine::ImageStore::of_engine(engine.name()).load(archive, "");
  std::filesystem::remove(archive);
  log.announce(fmt::format("slimmed from {} to {}", util::human_bytes(result.before.unpacked),
                           util::human_bytes(result.after.unpacked)));
  return id;
}

}  // namespace gfxstack::build
