#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace gfxstack::util {

using Path = std::filesystem::path;

// An open file descriptor. Failures throw an Error that carries its name.
class File {
 public:
  File() = default;
  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
  File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}
  File& operator=(File other) noexcept;
  ~File();

  static File open(const Path& path);
  static File create(const Path& path);
  static File standard_input();
  // A scratch file that has no name, and so cannot be left behind.
  static File unlinked();

  File duplicate() const;

  int descriptor() const { return descriptor_; }
  const std::string& name() const { return name_; }
  bool is_regular() const;
  std::uint64_t size() const;
  // Changes whenever the content may have.
  std::string identity() const;

  // Whatever is ready; 0 at the end.
  std::size_t read(std::span<char> buffer) const;
  // Fills the buffer, unless the file ends first.
  std::size_t read_at(std::uint64_t offset, std::span<char> buffer) const;
  void write(std::string_view bytes) const;

 private:
  int descriptor_ = -1;
  std::string name_;
};

// The whole of a small file. One larger than `limit` is an Error.
std::string read_file(const Path& path, std::uint64_t limit = std::uint64_t{16} << 20U);
void write_file(const Path& path, std::string_view content);

void make_folders(const Path& path);

// TMPDIR, or else /tmp. Throws if it is no folder.
Path temporary_folder();

// The variable's value, unless it is unset or empty.
std::optional<std::string> environment_variable(const char* name);

// `application`'s folder under XDG_CACHE_HOME. It may not exist yet.
Path cache_folder(std::string_view application);

}  // namespace gfxstack::util
