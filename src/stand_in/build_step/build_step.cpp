// The library that `build --file` preloads into every process of a RUN step. It exports the list of GPUs, and has the
// programs that look for a GPU answer with that list. It offers no device, so nothing can seem to run on one and
// leave made-up results in the image.

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <string_view>

#include "commands/build/step_files.hpp"

namespace gfxstack::stand_in {
namespace {

namespace files = build::step_files;

// The variables of a process live here from now on, so these are never freed.
std::array<char, 1U << 16U> variable_text;
std::array<char*, 1U << 14U> new_environment;

using FilePath = std::array<char, 512>;

// Returns the path under which this step has `file` followed by `name`. It is empty if the step has no such file.
FilePath find_file(std::string_view file, std::string_view name = {}) {
  for (const std::string_view parent : {files::kParentInDocker, std::string_view()}) {
    FilePath path{};
    if (parent.size() + file.size() + name.size() >= path.size()) break;
    char* end = path.data();
    for (const std::string_view part : {parent, file, name}) end = std::ranges::copy(part, end).out;
    if (syscall(SYS_faccessat, AT_FDCWD, path.data(), R_OK) == 0) return path;
  }
  return {};
}

std::string_view name_of(std::string_view variable) { return variable.substr(0, variable.find('=') + 1); }

// Bash replaces getenv() and setenv() by its own, which do not work before it has started.
char** find_variable(char** environment, std::string_view name_and_sign) {
  while (*environment != nullptr && !std::string_view(*environment).starts_with(name_and_sign)) ++environment;
  return environment;
}

// Only the step's first process does this, so what a script then changes or unsets stays so.
void export_variables() {
  if (environ == nullptr || *find_variable(environ, "GFXSTACK_GPUS=") != nullptr) return;
  const long file = syscall(SYS_openat, AT_FDCWD, find_file(files::kVariables).data(), O_RDONLY | O_CLOEXEC);
  const long size = syscall(SYS_read, file, variable_text.data(), variable_text.size() - 1);
  syscall(SYS_close, file);
  std::size_t count = 0;
  while (environ[count] != nullptr) ++count;
  if (size <= 0 || count > new_environment.size() / 2) return;
  std::copy_n(environ, count, new_environment.begin());
  for (char* entry = variable_text.data(); *entry != '\0'; entry += std::string_view(entry).size() + 1) {
    const bool is_default = *entry == files::kOnlyIfUnset;
    char* variable = is_default ? entry + 1 : entry;
    char** place = find_variable(new_environment.data(), name_of(variable));
    if (*place == nullptr || !is_default || name_of(*place) == *place) *place = variable;
  }
  environ = new_environment.data();
}

// The kernel gives the path that was executed, which for a script is the script and not its interpreter.
void answer_if_detector() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the auxiliary vector holds addresses as numbers.
  const std::string_view program(reinterpret_cast<const char*>(getauxval(AT_EXECFN)));
  const std::string_view name = program.substr(program.rfind('/') + 1);
  const FilePath script = find_file(files::kDetectors, name);
  if (name.empty() || script[0] == '\0') return;
  const std::array<const char*, 3> arguments{"sh", script.data(), nullptr};
  syscall(SYS_execve, "/bin/sh", arguments.data(), environ);
}

[[gnu::constructor]] void start_step_process() {
  const int error = errno;
  export_variables();
  answer_if_detector();
  errno = error;
}

}  // namespace
}  // namespace gfxstack::stand_in
