#include "commands/render/module_folder.hpp"

#include "base/util/error.hpp"
#include "base/util/lists.hpp"
#include "base/util/output_file.hpp"
#include "base/util/source.hpp"
#include "base/util/text.hpp"

namespace gfxstack::render {
namespace {

namespace fs = std::filesystem;

bool is_ours(const util::Path& file) {
  return fs::is_regular_file(file) && util::contains(util::source_of(util::File::open(file))->head(100), kModuleMark);
}

void require_replaceable(const util::Path& file) {
  if (fs::exists(file) && !is_ours(file))
    throw util::Error(file.string() + " exists, and gfxstack did not write it", "choose another with --module-name");
}

void write_program(const util::Path& path, const std::string& text) {
  const util::PendingOutput output(path);
  util::write_file(output.path(), text);
  // Whoever the umask lets read it may run it.
  const auto mode = static_cast<unsigned>(fs::status(output.path()).permissions());
  fs::permissions(output.path(), static_cast<fs::perms>(mode | ((mode & 0444U) >> 2U)));
  output.commit();
}

}  // namespace

util::Path write_module(const Module& module, const util::Path& modules) {
  if (util::contains(fs::absolute(modules).string(), ":"))
    throw util::Error("cannot write a module under " + modules.string(), "PATH cannot hold a folder that has a colon");
  util::Path file = modules / module.name / (module.version + ".lua");
  const util::Path programs = file.parent_path() / module.wrapper_folder();
  const std::vector<std::string> wrappers = module.wrappers();
  require_replaceable(file);
  for (const std::string& wrapper : wrappers) require_replaceable(programs / wrapper);

  // Running jobs have the folder on their PATH, so it stays and each file is replaced in one step. The module comes
  // last: it never loads without its wrappers.
  util::make_folders(programs);
  for (const std::string& wrapper : wrappers) write_program(programs / wrapper, wrapper_program(module, wrapper));
  util::write_file_atomically(file, lmod_file(module, Wrappers::programs));
  for (const fs::directory_entry& entry : fs::directory_iterator(programs))
    if (!util::has(wrappers, entry.path().filename().string()) && is_ours(entry.path())) fs::remove(entry.path());
  return file;
}

}  // namespace gfxstack::render
