#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gfxstack::host {

struct FileText {
  std::string text;
  int error = 0;  // errno: the kernel tells "someone else's GPU" from "not there" only by this

  bool denied() const;
};

// The kernel's files, on this machine or under a folder that stands for one. Paths are given as on the machine, with a
// leading slash. Reading never throws, and opens only regular files and folders.
class Sysroot {
 public:
  using Observer = std::function<void(const std::string& path, const FileText& file)>;

  // Empty, or "/", is this machine.
  explicit Sysroot(std::string folder = {});

  bool is_live() const { return folder_.empty(); }
  const std::string& folder() const { return folder_; }
  std::string locate(std::string_view path) const { return folder_ + std::string(path); }

  // Under a folder, a file of mode 000 stands for one that a device cgroup denies, also to root.
  FileText read(const std::string& path) const;
  // The first line, trimmed; empty if it cannot be read.
  std::string line(const std::string& path) const;
  // A file that holds one decimal number.
  std::optional<std::uint64_t> number(const std::string& path) const;
  bool exists(const std::string& path) const;
  // Each N for which the folder has an entry `prefix`N, ascending; nothing if it cannot be listed.
  std::optional<std::vector<unsigned>> numbered(const std::string& folder, std::string_view prefix = {}) const;

  // Is shown every file that is read from now on.
  void observe(Observer observer) { observer_ = std::move(observer); }

 private:
  std::string folder_;
  Observer observer_;
};

}  // namespace gfxstack::host
