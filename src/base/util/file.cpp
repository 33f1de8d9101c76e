#include "base/util/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "base/util/error.hpp"
#include "base/util/interrupt.hpp"
#include "base/util/text.hpp"

namespace gfxstack::util {
namespace {

File open_with(const Path& path, int flags, std::string_view doing) {
  const int descriptor = ::open(path.c_str(), flags | O_CLOEXEC, 0666);
  if (descriptor < 0) throw errno_error(std::string(doing) + " " + path.string());
  return {descriptor, path.string()};
}

struct stat status_of(const File& file) {
  struct stat status{};
  if (fstat(file.descriptor(), &status) != 0) throw errno_error("cannot examine " + file.name());
  return status;
}

template <class Call>
std::size_t transfer(const File& file, std::string_view doing, Call call) {
  while (true) {
    throw_if_interrupted();
    if (const ssize_t count = call(); count >= 0) return static_cast<std::size_t>(count);
    if (errno != EINTR) throw errno_error(std::string(doing) + " " + file.name());
  }
}

}  // namespace

File& File::operator=(File other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  name_.swap(other.name_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

File File::open(const Path& path) { return open_with(path, O_RDONLY, "cannot open"); }
File File::create(const Path& path) { return open_with(path, O_WRONLY | O_CREAT | O_TRUNC, "cannot write"); }
File File::standard_input() { return {fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "standard input"}; }

File File::unlinked() {
  const std::string folder = temporary_folder();
  std::string name = folder + "/scratch-XXXXXX";
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor < 0) throw errno_error("cannot make a scratch file in " + folder);
  unlink(name.c_str());
  return {descriptor, "a scratch file in " + folder};
}

File File::duplicate() const {
  const int copy = fcntl(descriptor_, F_DUPFD_CLOEXEC, 0);
  if (copy < 0) throw errno_error("cannot open " + name_);
  return {copy, name_};
}

bool File::is_regular() const { return S_ISREG(status_of(*this).st_mode); }
std::uint64_t File::size() const { return static_cast<std::uint64_t>(status_of(*this).st_size); }

std::string File::identity() const {
  const struct stat status = status_of(*this);
  return std::to_string(status.st_dev) + ":" + std::to_string(status.st_ino) + ":" + std::to_string(status.st_size) +
         ":" + std::to_string(status.st_ctim.tv_sec) + "." + std::to_string(status.st_ctim.tv_nsec);
}

std::size_t File::read(std::span<char> buffer) const {
  return transfer(*this, "cannot read", [&] { return ::read(descriptor_, buffer.data(), buffer.size()); });
}

std::size_t File::read_at(std::uint64_t offset, std::span<char> buffer) const {
  std::size_t done = 0;
  while (done < buffer.size()) {
    const std::size_t count = transfer(*this, "cannot read", [&] {
      return pread(descriptor_, buffer.data() + done, buffer.size() - done, static_cast<off_t>(offset + done));
    });
    if (count == 0) break;
    done += count;
  }
  return done;
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty())
    bytes.remove_prefix(
        transfer(*this, "cannot write", [&] { return ::write(descriptor_, bytes.data(), bytes.size()); }));
}

std::string read_file(const Path& path, std::uint64_t limit) {
  const File file = File::open(path);
  std::string content;
  std::string buffer(std::size_t{1} << 16U, '\0');
  while (const std::size_t count = file.read(buffer)) {
    content.append(buffer, 0, count);
    if (content.size() > limit) throw Error(path.string() + " is larger than the limit of " + human_bytes(limit));
  }
  return content;
}

void write_file(const Path& path, std::string_view content) { File::create(path).write(content); }

void make_folders(const Path& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) throw Error("cannot make the folder " + path.string() + ": " + error.message());
}

Path temporary_folder() {
  Path folder = environment_variable("TMPDIR").value_or("/tmp");
  if (std::error_code ignored; !std::filesystem::is_directory(folder, ignored))
    throw Error("there is no folder " + folder.string() + " for scratch files", "make it, or name another in TMPDIR");
  return folder;
}

std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

Path cache_folder(std::string_view application) {
  if (const auto cache = environment_variable("XDG_CACHE_HOME")) return Path(*cache) / application;
  if (const auto home = environment_variable("HOME")) return Path(*home) / ".cache" / application;
  throw Error("there is no folder for the cache", "set XDG_CACHE_HOME or HOME");
}

}  // namespace gfxstack::util
