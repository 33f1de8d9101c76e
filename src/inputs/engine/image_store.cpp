#include "inputs/engine/image_store.hpp"

#include "base/codec/digest.hpp"
#include "base/util/interrupt.hpp"
#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "base/util/value.hpp"
#include "inputs/engine/engine.hpp"

namespace gfxstack::engine {

std::optional<ImageStore> ImageStore::docker() {
  return util::find_program("docker") ? std::optional(ImageStore("docker", "")) : std::nullopt;
}

std::optional<ImageStore> ImageStore::containers(const std::string& location) {
  // skopeo is last, since it does not find localhost/NAME by NAME, but only it takes a location.
  for (const std::string program : {"podman", "buildah", "skopeo"})
    if ((location.empty() || program == "skopeo") && util::find_program(program)) return ImageStore(program, location);
  return std::nullopt;
}

std::string ImageStore::kind() const {
  const std::string prefix = Location{transport()}.text();
  return prefix.substr(0, prefix.find(':'));
}

std::string ImageStore::id_of(const std::string& name) const {
  if (name.empty() || name.starts_with('-')) throw util::Error("'" + name + "' is not the name of an image");
  std::vector<std::string> argv{program_, "image", "inspect", "--format", "{{.Id}}", name};
  if (program_kind() == Kind::buildah)
    argv = {program_, "inspect", "--type", "image", "--format", "{{.FromImageID}}", name};
  if (program_kind() == Kind::skopeo) argv = {program_, "inspect", "--raw", location_of(name)};
  const util::Completed answer = util::run({.argv = argv});
  if (answer.status != 0) throw util::Error(program_ + " says: " + complaint_of(answer));

  std::string id(util::trim(answer.output));
  if (program_kind() == Kind::skopeo) id = std::string(util::parse_json(answer.output)["config"]["digest"].string());
  if (!util::contains(id, ":")) id.insert(0, "sha256:");
  if (!codec::is_digest(id)) throw util::Error(program_ + " gave no id for the image");
  return id;
}

std::vector<std::string> ImageStore::ids_of(const std::vector<std::string>& names) const {
  if (program_kind() != Kind::podman && program_kind() != Kind::docker) return {};
  std::vector<std::string> argv{program_, "image", "inspect", "--format", "{{.Id}}", "--"};
  util::append(argv, names);
  const util::Completed answer = util::run({.argv = argv});
  std::vector<std::string> ids;
  for (const std::string_view id : util::split(answer.output, "\n"))
    ids.push_back("sha256:" + std::string(codec::digest_hex(id)));
  const bool is_whole = answer.status == 0 && ids.size() == names.size() && std::ranges::all_of(ids, codec::is_digest);
  return is_whole ? ids : std::vector<std::string>();
}

std::optional<std::string> ImageStore::find(const std::string& name) const try {
  return id_of(name);
} catch (const util::Error&) {
  util::throw_if_interrupted();
  return std::nullopt;
}

std::optional<util::Value> ImageStore::settings_of(const std::string& name) const {
  const util::Completed answer = util::run({.argv = {program_, "inspect", "--type", "image", name}});
  if (answer.status != 0) return std::nullopt;
  const util::Value document = util::parse_json(answer.output);
  if (program_kind() == Kind::buildah) return document["Docker"]["config"];
  if (document.array().empty()) return std::nullopt;
  // Podman has the health check beside the other settings, under a name that changes with its version.
  const util::Value& image = document.array()[0];
  for (const char* key : {"Healthcheck", "HealthCheck"})
    if (!image[key].is_null()) return image["Config"].with("Healthcheck", image[key]);
  return image["Config"];
}

bool ImageStore::pull(const std::string& name) const {
  return util::run({.argv = {program_, "pull", "--quiet", name}}).status == 0;
}

std::optional<UnpackedImage> ImageStore::unpacked(const std::string& id) const try {
  if (program_kind() != Kind::podman && program_kind() != Kind::docker) return std::nullopt;
  const util::Completed answer =
      util::run({.argv = {program_, "image", "inspect", "--format", "{{json .GraphDriver}}", id}});
  return answer.status == 0 ? find_unpacked_image(program_kind(), id, util::parse_json(answer.output)) : std::nullopt;
} catch (const util::FormatError&) {
  return std::nullopt;  // A site's wrapper may answer in its own way, and still save images.
}

std::optional<util::File> ImageStore::copy_of_private_file(const util::Path& file) const {
  if (program_kind() != Kind::podman) return std::nullopt;
  util::Child child(util::Invocation{.argv = {program_, "unshare", "cat", "--", file}});
  util::File copy = util::File::unlinked();
  std::string buffer(util::kMiB, '\0');
  while (const std::size_t count = child.read(buffer)) copy.write(std::string_view(buffer).substr(0, count));
  return child.wait() == 0 ? std::optional(std::move(copy)) : std::nullopt;
}

std::unique_ptr<util::Producer> ImageStore::save(const std::string& id) const {
  const std::string hex(codec::digest_hex(id));
  const std::string output = Location{Transport::docker_archive, "/dev/stdout"}.text();
  std::vector<std::string> argv{program_, "save", id};
  if (program_kind() == Kind::podman) argv = {program_, "save", "--quiet", "--format", "docker-archive", hex};
  if (program_kind() == Kind::buildah) argv = {program_, "push", "--quiet", hex, output};
  if (program_kind() == Kind::skopeo)
    argv = {program_, "copy", "--quiet", "--remove-signatures", location_of("@" + hex), output};
  const auto child = std::make_shared<util::Child>(util::Invocation{.argv = argv});
  return util::producer_of([child, program = program_](std::span<char> buffer) {
    const std::size_t count = child->read(buffer);
    if (count == 0 && child->wait() != 0)
      throw util::Error(
          program + " could not save the image: " + complaint_of({.status = child->wait(), .errors = child->errors()}));
    return count;
  });
}

std::string ImageStore::load(const util::Path& archive, const std::string& name) const {
  const std::string input = Location{Transport::docker_archive, archive}.text();
  std::vector<std::string> argv{program_, "load", "--quiet", "--input", archive};
  if (program_kind() == Kind::buildah) argv = {program_, "pull", "--quiet", input};
  if (program_kind() == Kind::skopeo) argv = {program_, "copy", "--quiet", input, location_of(name)};
  const util::Completed answer = run_or_throw({.argv = argv}, "load the image");
  const std::vector<std::string_view> words = util::split(answer.output, ": \n");
  return words.empty() ? "" : std::string(words.back());
}

}  // namespace gfxstack::engine
