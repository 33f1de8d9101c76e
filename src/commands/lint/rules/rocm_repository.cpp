#include <algorithm>
#include "base/util/text.hpp"
#include "commands/lint/rule.hpp"

namespace gfxstack::lint {
namespace {

// Where AMD's apt repository is added.
std::optional<Span> apt_repository(const Subject& subject) {
  const auto is_it = [](std::string_view text) {
    // Ubuntu had no ROCm of its own before 22.04.
    return util::contains(text, "repo.radeon.com/rocm/apt") && !util::contains(text, " focal ") &&
           !util::contains(text, " xenial ");
  };
  for (const dockerfile::Write& write : subject.trace.writes)
    if (write.path.starts_with("/etc/apt/sources.list") && is_it(write.text)) return write.span;
  for (const Command& command : subject.trace.commands)
    if (command.program == "add-apt-repository" && is_it(command.words.back().text)) return command.span;
  return std::nullopt;
}

bool installs_unversioned_rocm(const Subject& subject) {
  for (const SystemCall& call : subject.system)
    for (const Argument& package : call.packages)
      if (call.verb == "install" && (package.text.starts_with("roc") || package.text.starts_with("hip")) &&
          is_known(package.text) && package.text.find_first_of(".=") == std::string::npos)
        return true;
  return false;
}

void check_pin(const Subject& subject, Findings& findings) {
  const std::optional<Span> repository = apt_repository(subject);
  if (!repository || !subject.trace.base.is_bare || subject.base_name.starts_with("rocm/") ||
      subject.base_name.starts_with("ubuntu:20.") || !installs_unversioned_rocm(subject))
    return;
  const auto is_pin = [](const auto& file) { return file.path.starts_with("/etc/apt/preferences"); };
  if (std::ranges::any_of(subject.files.placements, is_pin)) return;
  std::string text = "\n";
  std::optional<Span> pin;
  for (const dockerfile::Write& write : subject.trace.writes) {
    if (is_pin(write) && !pin) pin = write.span;
    if (is_pin(write)) text += write.text;
  }
  if (!is_known(text) ||
      (util::contains(text, "\nPackage:") && util::contains(text, "Pin-Priority:") && !util::contains(text, "\\n")))
    return;
  findings.add(
      Severity::error,
      !pin ? "AMD's repository has no pin, so apt prefers the distribution's ROCm packages where their versions are "
             "higher"
      : util::trim(text).empty() ? "the pin for AMD's repository is empty"
                                 : "apt cannot read this pin: it is written as `" + shown(text) + "`",
      pin.value_or(*repository),
      "printf 'Package: *\\nPin: release o=repo.radeon.com\\nPin-Priority: 600\\n' > /etc/apt/preferences.d/rocm");
}

void check_repository(const Subject& subject, Findings& findings) {
  check_pin(subject, findings);
  const std::string driver = " the kernel driver, which a container cannot load";
  for (const SystemCall& call : subject.system)
    for (const Argument& package : call.packages)
      if (call.verb == "install" && is_one_of(package.text, {"amdgpu-dkms", "rock-dkms", "rocm-dkms"}))
        findings.add(Severity::error, package.text + " is" + driver, package.span, "leave it to the host");
  for (const Command& command : subject.trace.commands)
    if (command.program == "amdgpu-install" && !mentions(command, "--no-dkms") && !mentions(command, "--list") &&
        !mentions(command, "--uninstall") && std::ranges::none_of(command.words, [](const Argument& word) {
          return word.text.starts_with(dockerfile::kUnknown);
        }))
      findings.add(Severity::error, "this also installs" + driver, command.span, "add --no-dkms");
  for (const PythonCall& call : subject.python)
    if (call.installs() && !call.index.empty() && util::contains(call.index[0].text, "repo.radeon.com/rocm/manylinux"))
      findings.add(Severity::error, "this address is a list of files, not an index, so pip finds nothing there",
                   call.index[0].span, "give it to --find-links");
}

}  // namespace

extern const Rule rocm_repository{
    .id = "rocm-repository",
    .summary =
        "AMD's repository lacks a valid apt pin, a kernel driver is installed, or a file list is used as an index",
    .why =
        "Ubuntu and Debian have packages named hipcc and rocminfo too, and without a pin apt mixes them with AMD's or "
        "gives up. The kernel driver belongs on the host.",
    .remedy = "pin the repository at 600, and pass --no-dkms",
    .bad =
        "FROM ubuntu:24.04\n"
        "RUN amdgpu-install -y --usecase=rocm\n",
    .good =
        "FROM ubuntu:24.04\n"
        "RUN amdgpu-install -y --usecase=rocm --no-dkms\n",
    .check = check_repository,
};

}  // namespace gfxstack::lint
