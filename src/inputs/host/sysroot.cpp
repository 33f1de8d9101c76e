#include "inputs/host/sysroot.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>

#include "base/util/text.hpp"
#include "inputs/host/kernel_text.hpp"

namespace gfxstack::host {
namespace {

constexpr std::size_t kLargestFile = std::size_t{1} << 20U;

// Sysfs holds nothing else, but a folder from a bug report could hold a pipe or a device.
int refusal_of_stand_in(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return errno;
  if (!S_ISREG(status.st_mode)) return EINVAL;
  return (status.st_mode & 0777U) == 0 ? EPERM : 0;
}

FileText read_all(int descriptor, bool comes_whole) {
  FileText file;
  std::array<char, 4096> buffer;  // NOLINT(cppcoreguidelines-pro-type-member-init): read() fills it
  while (file.text.size() <= kLargestFile) {
    const ssize_t count = read(descriptor, buffer.data(), buffer.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return {.error = errno};
    file.text.append(buffer.data(), static_cast<std::size_t>(count));
    if (count == 0 || (comes_whole && static_cast<std::size_t>(count) < buffer.size())) return file;
  }
  return {.error = EFBIG};
}

// Not util::read_file: most of these files are optional, and the cause of a failure is a fact about the host.
FileText read_path(const std::string& path, bool is_stand_in) {
  if (const int error = is_stand_in ? refusal_of_stand_in(path) : 0) return {.error = error};
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return {.error = errno};
  // The mount table comes in pieces. For the rest a short read is the end, and one call in four is saved.
  FileText file = read_all(descriptor, !path.ends_with("/mounts"));
  close(descriptor);
  return file;
}

struct CloseFolder {
  void operator()(DIR* folder) const { closedir(folder); }
};

}  // namespace

bool FileText::denied() const { return error == EPERM || error == EACCES; }

Sysroot::Sysroot(std::string folder) : folder_(std::move(folder)) {
  while (folder_.ends_with('/')) folder_.pop_back();
}

FileText Sysroot::read(const std::string& path) const {
  FileText file = read_path(locate(path), !is_live());
  if (observer_) observer_(path, file);
  return file;
}

std::string Sysroot::line(const std::string& path) const {
  const std::string text = read(path).text;
  return std::string(util::trim(std::string_view(text).substr(0, text.find('\n'))));
}

std::optional<std::uint64_t> Sysroot::number(const std::string& path) const {
  return parse_quantity(util::trim(read(path).text));
}

bool Sysroot::exists(const std::string& path) const { return access(locate(path).c_str(), F_OK) == 0; }

std::optional<std::vector<unsigned>> Sysroot::numbered(const std::string& folder, std::string_view prefix) const {
  const std::unique_ptr<DIR, CloseFolder> listing(opendir(locate(folder).c_str()));
  if (!listing) return std::nullopt;
  std::vector<unsigned> numbers;
  while (const dirent* entry = readdir(listing.get())) {
    const std::string_view name = static_cast<const char*>(entry->d_name);
    if (!name.starts_with(prefix)) continue;
    if (const auto number = parse_index(name.substr(prefix.size()))) numbers.push_back(*number);
  }
  std::ranges::sort(numbers);
  return numbers;
}

}  // namespace gfxstack::host
