#include "inputs/image/folder.hpp"

#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <sys/xattr.h>
#include <algorithm>

namespace gfxstack::image {
namespace {

namespace fs = std::filesystem;

void visit_file(const Entry& entry, const util::SourcePtr& source, const Visitor& visit) {
  util::Input input(util::stream_of(source));
  const util::Content content{input, source->size(), source};
  visit(entry, &content);
}

// `check /` inside a container is a natural thing to do, and reading the kernel's files can block or have effects.
bool is_kernel_file_system(const util::Path& folder) {
  struct statfs status{};
  return statfs(folder.c_str(), &status) == 0 && (status.f_type == PROC_SUPER_MAGIC || status.f_type == SYSFS_MAGIC);
}

// What a call of the list-then-fill kind gives; empty if it fails.
template <class Call>
std::string filled_by(Call call) {
  std::string bytes(static_cast<std::size_t>(std::max<ssize_t>(call(nullptr, 0), 0)), '\0');
  bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(bytes.empty() ? 0 : call(bytes.data(), bytes.size()), 0)));
  return bytes;
}

Attributes attributes_on_disk(const util::Path& path, const struct stat& status) {
  Attributes attributes{.seconds = status.st_mtim.tv_sec,
                        .nanoseconds = status.st_mtim.tv_nsec,
                        .special_type = status.st_mode & S_IFMT,
                        .device = status.st_rdev};
  const std::string names = filled_by([&](char* to, std::size_t size) { return llistxattr(path.c_str(), to, size); });
  for (util::Cursor rest(names, "a list of attributes"); !rest.empty();) {
    const std::string name(rest.c_string());
    if (name == "security.selinux") continue;  // this machine's, not the file's
    attributes.extended[name] =
        filled_by([&](char* to, std::size_t size) { return lgetxattr(path.c_str(), name.c_str(), to, size); });
  }
  return attributes;
}

class FolderWalk {
 public:
  FolderWalk(util::Path root, const Visitor& visit, Meter& meter)
      : root_(std::move(root)), visit_(visit), meter_(meter) {}

  void descend(const std::string& folder) {
    std::vector<std::string> names;
    std::error_code error;
    for (fs::directory_iterator each(root_ / folder, error); !error && each != fs::directory_iterator();
         each.increment(error))
      names.push_back(each->path().filename());
    if (error && folder.empty()) throw util::Error("cannot list it: " + error.message());
    if (error)
      visit_({.path = folder, .type = EntryType::folder, .problem = "cannot list it: " + error.message()}, nullptr);
    std::ranges::sort(names);
    for (const std::string& name : names) visit_path(folder + name);
  }

 private:
  void visit_path(const std::string& path) {
    const util::Path on_disk = root_ / path;
    struct stat status{};
    if (lstat(on_disk.c_str(), &status) != 0) {
      if (errno != ENOENT) visit_({.path = path, .problem = util::errno_error("cannot examine it").what()}, nullptr);
      return;
    }
    const AttributeReader attributes = [&] { return attributes_on_disk(on_disk, status); };
    Entry entry{.path = path,
                .type = EntryType::special,
                .mode = status.st_mode & 07777U,
                .owner = status.st_uid,
                .group = status.st_gid,
                .attributes = &attributes};
    if (S_ISREG(status.st_mode)) {
      visit_regular(std::move(entry), status);
      return;
    }
    if (S_ISDIR(status.st_mode)) entry.type = EntryType::folder;
    if (S_ISLNK(status.st_mode)) {
      entry.type = EntryType::symlink;
      entry.link = fs::read_symlink(on_disk);
    }
    visit_(entry, nullptr);
    if (entry.type == EntryType::folder && !is_kernel_file_system(on_disk)) descend(path + "/");
  }

  void visit_regular(Entry entry, const struct stat& status) {
    if (status.st_nlink > 1) {
      if (const auto [first, is_new] = first_names_.try_emplace({status.st_dev, status.st_ino}, entry.path); !is_new) {
        entry.type = EntryType::hard_link;
        entry.link = first->second;
        visit_(entry, nullptr);
        return;
      }
    }
    entry.type = EntryType::file;
    entry.size = static_cast<std::uint64_t>(status.st_size);
    util::SourcePtr source;
    try {
      source = entry.size == 0 ? util::source_of(util::Bytes()) : util::source_of(util::File::open(root_ / entry.path));
    } catch (const util::Error&) {
      entry.problem = util::errno_error("cannot open it").what();
      visit_(entry, nullptr);
      return;
    }
    visit_file(entry, source, visit_);
    meter_ += entry.size;
  }

  util::Path root_;
  const Visitor& visit_;
  Meter& meter_;
  std::map<std::pair<dev_t, ino_t>, std::string> first_names_;
};

}  // namespace

Artifact open_folder(const util::Path& folder) {
  Layer layer{.name = folder.string()};
  layer.read = [folder](const Visitor& visit, Meter& meter) { FolderWalk(folder, visit, meter).descend(""); };
  layer.reopen = [folder](const std::string& path) { return util::source_of(util::File::open(folder / path)); };
  return {.source = "folder", .layers = {layer}};
}

Artifact open_lone_file(const std::string& name, const util::SourcePtr& source) {
  const std::string path = fs::absolute(name).lexically_normal();
  Layer layer{.name = name, .stored_bytes = source->size()};
  layer.read = [=](const Visitor& visit, Meter& meter) {
    visit_file({.path = path, .size = source->size(), .mode = 0755}, source, visit);
    meter += source->size();
  };
  layer.reopen = [source](const std::string& /*path*/) { return source; };
  return {.source = "file", .layers = {layer}, .named_files = {{path, name}}};
}

}  // namespace gfxstack::image
