#include "commands/render/copied_folder.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/util/error.hpp"
#include "base/util/interrupt.hpp"
#include "base/util/output_file.hpp"
#include "base/util/source.hpp"
#include "commands/render/ignore_file.hpp"

namespace gfxstack::render {
namespace {

namespace fs = std::filesystem;

// Engines read only one of the two. Here a file stays behind if either excludes it.
void add_ignore_files_of(const util::Path& folder, std::vector<IgnoreFile>& files) {
  for (const char* name : {".containerignore", ".dockerignore"})
    if (std::error_code ignored; fs::is_regular_file(folder / name, ignored)) files.emplace_back(folder / name);
}

bool excludes(const IgnoreFile& ignore_file, const util::Path& path) {
  const util::Path relative = path.lexically_relative(ignore_file.file().parent_path());
  return relative != "." && ignore_file.excludes(relative);
}

struct FolderWalk {
  const std::vector<IgnoreFile>& ignore_files;
  const catalogue::Secrets& secrets;
  LeftBehind& left;

  bool is_secret(const fs::directory_entry& entry) const {
    constexpr std::uintmax_t kLargestKey = 64 * util::kKiB;
    constexpr std::size_t kHeadSize = 128;
    if (entry.is_symlink() || !entry.is_regular_file()) return false;
    const bool may_be_key = entry.file_size() <= kLargestKey && access(entry.path().c_str(), R_OK) == 0;
    return secrets.is_secret_file(entry.path().native(),
                                  may_be_key ? util::source_of(util::File::open(entry.path()))->head(kHeadSize) : "");
  }

  // Notes what stays behind below the folder, and returns whether anything does not.
  bool keeps_some_of(const util::Path& folder) {
    bool keeps_some = false;
    for (const fs::directory_entry& entry :
         fs::directory_iterator(folder, fs::directory_options::skip_permission_denied)) {
      util::throw_if_interrupted();
      if (entry.path().filename() == ".git") continue;
      const auto excluder =
          std::ranges::find_if(ignore_files, [&](const IgnoreFile& each) { return excludes(each, entry.path()); });
      const bool is_excluded = excluder != ignore_files.end();
      // An exception may bring back a file inside an excluded folder.
      const bool is_walked =
          entry.is_directory() && !entry.is_symlink() && (!is_excluded || excluder->has_exceptions());
      if (const bool has_kept_files = is_walked && keeps_some_of(entry.path()); is_excluded && !has_kept_files) {
        left.ignored.push_back(entry.path());
      } else if (is_secret(entry)) {
        left.secrets.push_back(entry.path());
      } else {
        keeps_some = true;
      }
    }
    return keeps_some;
  }
};

}  // namespace

LeftBehind left_behind_in(const util::Path& folder, const util::Path& spec_folder, const catalogue::Secrets& secrets) {
  const util::Path top = fs::canonical(folder);
  LeftBehind left;
  std::vector<IgnoreFile> ignore_files;
  if (util::lies_within(top, spec_folder)) add_ignore_files_of(fs::canonical(spec_folder), ignore_files);
  const std::size_t of_spec = ignore_files.size();
  if (!fs::equivalent(top, spec_folder)) add_ignore_files_of(top, ignore_files);
  left.has_own_ignore_file = ignore_files.size() > of_spec;

  FolderWalk walk{ignore_files, secrets, left};
  if (!walk.keeps_some_of(top) && !fs::is_empty(top))
    for (const IgnoreFile& each : ignore_files)
      if (excludes(each, top))
        throw util::Error(each.file().string() + " excludes " + folder.string() + ", which the spec copies",
                          "add an exception for it, a line that starts with !");
  return left;
}

}  // namespace gfxstack::render
