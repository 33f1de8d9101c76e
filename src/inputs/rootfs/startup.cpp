#include "inputs/rootfs/startup.hpp"

#include <deque>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "inputs/inventory/script_paths.hpp"
#include "inputs/rootfs/loader.hpp"
#include "inputs/rootfs/python.hpp"

namespace gfxstack::rootfs {
namespace {

// A relative path is tried in each folder that has been named, since a script may have changed into it or put it in a
// variable. Real scripts name a few, and the limit keeps the time linear for one that names thousands.
constexpr std::size_t kMostBaseFolders = 256;

class StartupReader {
 public:
  StartupReader(const inventory::Tree& tree, const Variables& variables, const std::string& workdir)
      : tree_(tree), variables_(variables) {
    const Node* folder = tree.find(workdir);
    startup_.folder = folder != nullptr ? folder : &tree.root();
    bases_ = {startup_.folder};
  }

  Startup read(const std::vector<std::string>& words) {
    startup_.program = util::contains(words[0], "/") ? tree_.find(words[0], startup_.folder)
                                                     : find_on_path({words[0]}, tree_, variables_).file;
    if (startup_.program != nullptr && !startup_.program->is_file()) startup_.program = nullptr;
    add(startup_.program);
    // A wrapper, such as tini or `sh -c`, has the real command among its arguments.
    for (const std::string& word : words) {
      add(tree_.find(word, startup_.folder));
      follow(inventory::paths_in_script(word));
      for (const std::string_view name : util::split(word, " \t\n;&|"))
        if (!util::contains(name, "/")) add(find_on_path({std::string(name)}, tree_, variables_).file);
    }
    for (; !scripts_.empty(); scripts_.pop_front()) {
      add_base(scripts_.front()->parent);
      follow(scripts_.front()->facts().settings);
    }
    return std::move(startup_);
  }

 private:
  void add_base(const Node* folder) {
    if (bases_.size() < kMostBaseFolders) util::add_once(bases_, folder);
  }

  void add(const Node* node) {
    if (node == nullptr || !node->is_file() || !startup_.files.insert(node->stored).second) return;
    scripts_.push_back(node);
    if (linking_of(node) != nullptr && linking_of(node)->is_program())
      startup_.folders_of_programs.insert(node->parent);
  }

  // A variable that the image does not set is left out, and the rest of the path is then relative.
  std::string expanded(std::string_view path) const {
    if (!path.starts_with('$')) return std::string(path);
    const std::size_t slash = std::min(path.find('/'), path.size());
    const std::string name = util::join(util::split(path.substr(0, slash), "${}"), "");
    return std::string(variables_.has(name) ? variables_[name] : ".").append(path.substr(slash));
  }

  void follow(const std::vector<inventory::Setting>& paths) {
    for (const auto& [key, text] : paths) {
      if (key != inventory::kScriptPath && key != inventory::kScriptProgramFolder &&
          key != inventory::kScriptLibraryFolder)
        continue;
      const std::string path = expanded(text);
      std::vector<const Node*> found{tree_.find(path, startup_.folder)};
      // What follows a command substitution, as in $(dirname "$0")/server, only looks absolute.
      if (found[0] == nullptr || !path.starts_with('/'))
        for (const Node* base : bases_) util::add_once(found, tree_.find("./" + path, base));
      for (const Node* node : found) {
        add(node);
        if (node == nullptr || !node->is_folder()) continue;
        add_base(node);
        if (key == inventory::kScriptProgramFolder) startup_.program_folders.push_back(node);
        if (key == inventory::kScriptLibraryFolder) startup_.library_folders.push_back(node);
      }
    }
  }

  const inventory::Tree& tree_;
  const Variables& variables_;
  Startup startup_;
  std::vector<const Node*> bases_;
  std::deque<const Node*> scripts_;  // files whose paths have yet to be followed
};

}  // namespace

Startup read_startup(const inventory::Inventory& inventory, const Variables& variables,
                     const std::optional<std::vector<std::string>>& command) {
  const image::Config& config = inventory.artifact().config;
  std::vector<std::string> words = config.entrypoint;
  util::append(words, command.value_or(config.command));
  if (words.empty()) words = {"/.singularity.d/runscript"};
  return StartupReader(inventory.tree(), variables, config.workdir).read(words);
}

}  // namespace gfxstack::rootfs
