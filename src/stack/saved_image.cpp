#include "stack/saved_image.hpp"

#include "spec/names.hpp"
#include "util/error.hpp"
#include "util/text.hpp"
#include "util/value.hpp"

namespace gfxstack::stack {
namespace {

namespace fs = std::filesystem;
using engine::ImageFile;

bool holds_one_image_at_most(const util::Path& folder) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const util::Path name = entry.path().filename();
    if (name != "oci-layout" && name != "index.json" && name != "blobs") return false;
  }
  return fs::is_empty(folder) ||
         (fs::exists(folder / "index.json") &&
          util::parse_json(util::read_file(folder / "index.json"))["manifests"].array().size() < 2);
}

std::optional<ImageFile> replaceable(std::optional<ImageFile> output, const engine::Engine& engine) {
  if (!output) return output;
  if (output->format != ImageFile::Format::sif) engine.require_saving(output->format);
  const std::string given = output->path.string();
  const bool is_layout = output->format == ImageFile::Format::oci_layout;
  if (!is_layout && !output->path.has_filename()) throw util::Error(given + " is a folder", "write oci:" + given);
  output->path = fs::weakly_canonical(fs::absolute(output->path));
  if (!output->path.has_filename()) output->path = output->path.parent_path();
  if (util::contains(output->path.string(), ":"))
    throw util::Error("cannot save to " + output->path.string(), "engines cannot write to a path that has a colon");
  if (!output->name.empty() && engine.saves_only_given_names(output->format))
    throw util::Error("docker cannot save an image under a second name", "name it with --tag");
  if (!output->name.empty() && !spec::is_image_name(util::lower(output->name)))
    throw util::Error("'" + output->name + "' cannot name the image in " + given);
  if (!fs::exists(output->path)) return output;
  if (is_layout && !(fs::is_directory(output->path) && holds_one_image_at_most(output->path)))
    throw util::Error(given + " exists, and is not an OCI layout of one image", "name a new or empty folder");
  if (!is_layout && !fs::is_regular_file(output->path))
    throw util::Error(given + " exists, and is not a file", "name a file, or write oci:DIR for a folder");
  return output;
}

}  // namespace

SavedImage::SavedImage(engine::Engine engine, std::optional<ImageFile> output, const util::Path& work_folder)
    : engine_(std::move(engine)),
      output_(replaceable(std::move(output), engine_)),
      scratch_(output_ ? output_->path.parent_path() : work_folder),
      copy_(output_.value_or(ImageFile())) {
  copy_.path = scratch_.path() / "image";
  if (copy_.format != ImageFile::Format::sif) return;
  sif_maker_ = engine::SifMaker::find();
  copy_.format = ImageFile::Format::docker_archive;
}

std::string SavedImage::save(const std::string& id, const std::string& name) {
  if (copy_.name.empty()) copy_.name = name;
  engine_.save(id, copy_);
  return copy_.location();
}

void SavedImage::publish(const std::string& name, const BuildLog& log) const try {
  if (const std::optional<engine::RegistryName>& destination = engine_.remotes().push_to) {
    log.announce("pushing to " + destination->text());
    engine_.push(name, copy_, *destination);
  }
  write_output(name, log);
} catch (const util::Error& error) {
  throw util::Error(error.what(), "the image passed its check, and " + engine_.name() + " has it as " + name);
}

void SavedImage::write_output(const std::string& name, const BuildLog& log) const {
  if (!output_) return;
  if (sif_maker_) {
    log.announce("making the SIF");
    const util::PendingOutput sif(output_->path);
    sif_maker_->convert(copy_, sif.path());
    return sif.commit();
  }
  if (engine_.saves_only_given_names(copy_.format)) engine_.save(name, copy_);
  util::throw_if_interrupted();
  // Only a file can be renamed over what is there.
  if (fs::is_directory(output_->path)) fs::rename(output_->path, scratch_.path() / "replaced");
  fs::rename(copy_.path, output_->path);
}

}  // namespace gfxstack::stack
