#include "commands/build/saved_image.hpp"

#include "base/util/error.hpp"
#include "base/util/output_file.hpp"
#include "base/util/text.hpp"
#include "inputs/spec/names.hpp"

namespace gfxstack::build {
namespace {

using engine::ImageFile;

std::optional<ImageFile> replaceable(std::optional<ImageFile> output, const engine::Engine& engine) {
  if (!output) return output;
  if (output->format != ImageFile::Format::sif) engine.require_saving(output->format);
  if (!output->name.empty() && engine.saves_only_given_names(output->format))
    throw util::Error("docker cannot save an image under a second name", "name it with --tag");
  if (!output->name.empty() && !spec::is_image_name(util::lower(output->name)))
    throw util::Error("'" + output->name + "' cannot name the image in " + output->path.string());
  return output->checked_for_writing();
}

}  // namespace

SavedImage::SavedImage(engine::Engine engine, std::optional<ImageFile> output, const util::Path& work_folder)
    : engine_(std::move(engine)),
      output_(replaceable(std::move(output), engine_)),
      work_folder_(work_folder),
      copy_(output_.value_or(ImageFile())) {
  if (output_) const util::ScratchFolder trial(output_->path.parent_path());
  if (copy_.format != ImageFile::Format::sif) return;
  sif_maker_ = engine::SifMaker::find();
  copy_.format = ImageFile::Format::docker_archive;
}

std::string SavedImage::save(const std::string& id, const std::string& name) {
  if (!scratch_) copy_.path = scratch_.emplace(output_ ? output_->path.parent_path() : work_folder_).path() / "image";
  if (copy_.name.empty()) copy_.name = name;
  std::filesystem::remove_all(copy_.path);  // engines add to an archive or a layout that is there
  engine_.save(id, copy_);
  return copy_.location();
}

void SavedImage::publish(const std::string& name, const BuildLog& log) const try {
  if (const std::optional<engine::RegistryName>& destination = engine_.remotes().push_to) {
    log.announce("pushing to " + destination->text());
    engine_.push(name, work_folder_, *destination);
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
  output_->replace_with(copy_.path);
}

}  // namespace gfxstack::build
