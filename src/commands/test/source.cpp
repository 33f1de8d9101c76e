#include "commands/test/source.hpp"

#include "base/util/error.hpp"
#include "base/util/lists.hpp"
#include "base/util/process.hpp"
#include "base/util/text.hpp"
#include "commands/run/runnable.hpp"
#include "inputs/engine/engine.hpp"
#include "inputs/engine/image_store.hpp"
#include "inputs/engine/location.hpp"

namespace gfxstack::test {
namespace {

using engine::Kind;
using engine::Runner;

bool is_root_folder(const std::string& image) {
  std::error_code ignored;
  return std::filesystem::is_directory(image, ignored) && !std::filesystem::exists(image + "/oci-layout", ignored);
}

void require_working(const Runner& runner) {
  if (!runner.is_installed)
    throw util::Error(
        runner.name + " is not installed",
        "install Podman, Docker, Buildah or Apptainer; or leave out the image, to test a command on this machine");
  if (!runner.fault.empty())
    throw util::Error(runner.name + " does not work: " + runner.fault, "`gfxstack doctor` may say why");
}

std::string engine_for_folder(const std::optional<std::string>& wanted) {
  const std::optional<Runner> found = wanted ? std::nullopt : Runner::first_of({"podman", "apptainer", "singularity"});
  const Runner runner = found ? *found : Runner::probe(wanted.value_or("podman"));
  if (runner.kind() != Kind::podman && !runner.is_apptainer())
    throw util::Error("only Podman and Apptainer start a folder", "pass --engine podman");
  require_working(runner);
  return runner.name;
}

// Returns pairs of an image's id and one of its names.
std::multimap<std::string, std::string> images_of(const std::string& engine) {
  const char* format =
      engine::kind_of(engine) == Kind::buildah ? "{{.ID}} {{.Name}}:{{.Tag}}" : "{{.ID}} {{.Repository}}:{{.Tag}}";
  const std::string listing =
      engine::run_or_throw({.argv = {engine, "images", "--all", "--no-trunc", "--format", format}}, "list its images")
          .output;
  std::multimap<std::string, std::string> images;
  for (const std::string_view line : util::split(listing, "\n"))
    if (const auto words = util::split(line, " "); words.size() == 2)
      images.emplace(words[0].substr(words[0].find(':') + 1), words[1]);
  return images;
}

}  // namespace

Source::Source(const std::string& image, const std::optional<std::string>& engine,
               const std::function<void(std::string_view)>& progress) {
  if (is_root_folder(image)) {
    location_ = place_.image = std::filesystem::canonical(image);
    place_.is_folder = true;
    place_.engine = engine_for_folder(engine);
    return;
  }
  // Buildah keeps its images where Podman does.
  const bool wants_buildah = engine && engine::kind_of(*engine) == Kind::buildah;
  run::Runnable found = run::find_runnable(image, wants_buildah ? "podman" : engine);
  const engine::Location given = engine::Location::parse(found.name);
  if ((wants_buildah || (!engine && !found.runner.works() && !found.runner.is_apptainer())) &&
      (wants_buildah || util::find_program("buildah"))) {
    found.runner = {.name = "buildah", .is_installed = util::find_program("buildah").has_value()};
    if (!given.is_saved_image() && found.obstacle.empty()) {
      require_working(found.runner);
      found.location = engine::ImageStore::of_engine("buildah").location_of(found.name);
      found.is_here = engine::ImageStore::of_engine("buildah").find(found.name).has_value();
    }
  }
  require_working(found.runner);
  const bool is_loadable = found.runner.kind() == Kind::docker && given.transport == engine::Transport::docker_archive;
  if (!found.obstacle.empty() && !is_loadable) throw util::Error("cannot start " + found.name, found.obstacle);
  if (!found.is_here && !found.runner.is_apptainer() &&
      util::run_by_line({.argv = {found.runner.name, "pull", found.name}, .merge_errors = true}, progress) != 0)
    throw util::Error(found.runner.name + " could not pull " + found.name);
  place_.engine = found.runner.name;
  place_.image = found.name;
  location_ = found.location;
}

Source::~Source() {
  if (!removal_.empty()) util::run_to_clean_up({.argv = removal_});
}

Place Source::place() {
  const Kind kind = engine::kind_of(place_.engine);
  if (engine::Location::parse(place_.image).is_saved_image() && kind != Kind::apptainer && kind != Kind::singularity)
    lend_to_engine();
  return place_;
}

// An engine gives a loaded image the names that its archive has, even if other images have them.
void Source::lend_to_engine() {
  const std::string& engine = place_.engine;
  const std::multimap<std::string, std::string> before = images_of(engine);
  const Words load = engine::kind_of(engine) == Kind::docker
                         ? Words{engine, "load", "--quiet", "--input", engine::Location::parse(place_.image).name}
                         : Words{engine, "pull", "--quiet", place_.image};
  const std::string answer = engine::run_or_throw({.argv = load}, "load " + place_.image).output;
  const std::vector<std::string_view> words = util::split(answer, " \n");
  const std::string id = engine::ImageStore::of_engine(engine).id_of(words.empty() ? "" : std::string(words.back()));
  place_.image = id.substr(id.find(':') + 1);

  Words new_names;
  for (const auto& [holder, name] : images_of(engine)) {
    if (holder != place_.image || util::contains(name, "<none>")) continue;
    const auto owner = std::ranges::find(before, name, [](const auto& each) { return each.second; });
    if (owner == before.end()) new_names.push_back(name);
    if (owner != before.end() && owner->first != holder)
      engine::run_or_throw({.argv = {engine, "tag", owner->first, name}}, "give " + name + " back");
  }
  // Removing the last name of an image removes the image, which must not happen to one that was there before.
  const auto known = before.find(place_.image);
  if (known != before.end() && (new_names.empty() || util::contains(known->second, "<none>"))) return;
  removal_ = {engine, "rmi"};
  util::append(removal_, new_names.empty() ? Words{place_.image} : new_names);
}

}  // namespace gfxstack::test
