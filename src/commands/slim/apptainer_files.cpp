#include "commands/slim/apptainer_files.hpp"

#include "base/util/source.hpp"
#include "base/util/stream.hpp"

namespace gfxstack::slim {

engine::SifMaker::Amend restorer_of_apptainer_files(const inventory::Inventory& input) {
  namespace fs = std::filesystem;
  const inventory::Node* top = input.tree().root().child(".singularity.d");
  if (top == nullptr || !top->is_folder() || input.artifact().layers.size() != 1 || !input.artifact().layers[0].reopen)
    return {};
  return [&input, top](const util::Path& root) {
    // The new labels are the old ones and ours.
    const util::Path labels = root / ".singularity.d/labels.json";
    const std::string new_labels = util::read_file(labels);
    fs::remove_all(root / ".singularity.d");
    for (const inventory::Node* node : inventory::Tree::below(*top)) {
      const util::Path path = root / node->path().substr(1);
      if (node->is_folder()) fs::create_directory(path);
      if (node->is_symlink()) fs::create_symlink(node->record->entry.link, path);
      if (!node->is_file()) continue;
      const util::File file = util::File::create(path);
      util::Input content(util::stream_of(input.artifact().layers[0].reopen(node->record->entry.path)));
      for (util::Bytes chunk; !(chunk = content.take()).empty();) file.write(chunk);
      fs::permissions(path, static_cast<fs::perms>(node->record->entry.mode & 0777U));
    }
    fs::remove_all(labels);
    util::write_file(labels, new_labels);
  };
}

}  // namespace gfxstack::slim
