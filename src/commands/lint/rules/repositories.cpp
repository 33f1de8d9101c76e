// How package repositories are added.

#include <algorithm>
#include <map>

#include "base/util/text.hpp"
#include "commands/lint/rule.hpp"

namespace gfxstack::lint {
namespace {

bool is_local(std::string_view text) {
  return std::ranges::any_of(Names{"://localhost", "://127.", "://[::1]", "file:/"},
                             [&](std::string_view sign) { return util::contains(text, sign); });
}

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

void check_pin(const Subject& subject, Faults& faults) {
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
  faults.push_back(
      {Severity::error, pin.value_or(*repository),
       !pin ? "AMD's repository has no pin, so apt prefers the distribution's ROCm packages where their numbers are "
              "higher"
       : util::trim(text).empty() ? "the pin for AMD's repository is empty"
                                  : "apt cannot read this pin: it is written as `" + shown(text) + "`",
       "printf 'Package: *\\nPin: release o=repo.radeon.com\\nPin-Priority: 600\\n' > /etc/apt/preferences.d/rocm"});
}

void check_repository(const Subject& subject, Faults& faults) {
  check_pin(subject, faults);
  const std::string driver = " the kernel driver, which a container cannot load";
  for (const SystemCall& call : subject.system)
    for (const Argument& package : call.packages)
      if (call.verb == "install" && is_one_of(package.text, {"amdgpu-dkms", "rock-dkms", "rocm-dkms"}))
        faults.push_back({Severity::error, package.span, package.text + " is" + driver, "leave it to the host"});
  for (const Command& command : subject.trace.commands)
    if (command.program == "amdgpu-install" && !mentions(command, "--no-dkms") && !mentions(command, "--list") &&
        !mentions(command, "--uninstall") && std::ranges::none_of(command.words, [](const Argument& word) {
          return word.text.starts_with(dockerfile::kUnknown);
        }))
      faults.push_back({Severity::error, command.span, "this also installs" + driver, "add --no-dkms"});
  for (const PythonCall& call : subject.python)
    if (call.installs() && !call.index.empty() && util::contains(call.index[0].text, "repo.radeon.com/rocm/manylinux"))
      faults.push_back({Severity::error, call.index[0].span,
                        "this address is a list of files, not an index, so pip finds nothing there",
                        "give it to --find-links"});
}

bool turns_checks_off(std::string_view text) {
  const std::string bare = util::lower(util::join(util::split(text, " \t\""), ""));
  const std::string packages = util::replace_all(bare, "repo_gpgcheck", "");
  return util::contains(packages, "gpgcheck=0") || util::contains(bare, "trusted=yes") ||
         util::contains(bare, "trusted:yes") || util::contains(bare, "allowunauthenticatedtrue");
}

bool is_key_over_http(std::string_view url) {
  return url.starts_with("http://") && !is_local(url) &&
         (url.ends_with(".key") || url.ends_with(".gpg") || url.ends_with(".asc") || util::contains(url, "GPG-KEY"));
}

void check_signatures(const Subject& subject, Faults& faults) {
  std::map<std::size_t, Fault> by_step;
  const auto add_off = [&](std::size_t step, Span span) {
    by_step.emplace(step, Fault{Severity::warning, span, "this turns the check of package signatures off for good"});
  };
  const auto add_key = [&](Span span) {
    faults.push_back(
        {Severity::warning, span, "anyone on the way can replace a key that comes over http", "fetch it over https"});
  };
  // A later `gpgcheck=0` is for the repository that its step has added.
  std::map<std::size_t, bool> has_only_local;
  for (const Command& command : subject.trace.commands)
    for (const Argument& word : command.words)
      if (util::contains(word.text, ":/"))
        has_only_local.emplace(command.step, true).first->second &= is_local(word.text);
  for (const dockerfile::Write& write : subject.trace.writes) {
    if (!write.path.starts_with("/etc/") || is_local(write.text) || has_only_local[write.step]) continue;
    if (turns_checks_off(write.text)) add_off(write.step, write.span);
    if (util::contains(write.text, "gpgkey=http://")) add_key(write.span);
  }
  for (const Command& command : subject.trace.commands) {
    for (const auto& [text, span] : arguments_of(command)) {
      const bool is_edit = command.program == "sed" && turns_checks_off(text) &&
                           text.rfind("=0") != std::string::npos &&
                           (text.rfind("=1") == std::string::npos || text.rfind("=1") < text.rfind("=0"));
      const bool is_added =
          command.program == "zypper" && is_one_of(text, {"-G", "--no-gpgcheck"}) && !has_only_local[command.step];
      if (is_edit || is_added) add_off(command.step, span);
      if (is_one_of(command.program, {"curl", "wget", "rpm", "apt-key"}) && is_key_over_http(text)) add_key(span);
    }
  }
  for (auto& [step, fault] : by_step) faults.push_back(std::move(fault));
}

}  // namespace

extern const Rule rocm_repository{
    .entry = {.id = "rocm-repository",
              .summary = "AMD's repository lacks a pin that apt can read, a kernel driver is installed, or a file list "
                         "is used as an index",
              .why = "Ubuntu and Debian have packages named hipcc and rocminfo too, and without a pin apt mixes them "
                     "with AMD's or gives up. A driver belongs to the host.",
              .remedy = "pin the repository at 600, and pass --no-dkms",
              .bad_recipe = "FROM ubuntu:24.04\n"
                            "RUN amdgpu-install -y --usecase=rocm\n",
              .good_recipe = "FROM ubuntu:24.04\n"
                             "RUN amdgpu-install -y --usecase=rocm --no-dkms\n"},
    .check = check_repository,
};

extern const Rule unsigned_packages{
    .entry = {.id = "unsigned-packages",
              .summary = "signature checks are turned off for good, or a key comes over http",
              .why = "Whoever can answer for the repository can then run code as root, in this build and in every "
                     "image made from it.",
              .remedy = "import the repository's key over https, and leave the check on",
              .bad_recipe = "FROM almalinux:9\n"
                            "RUN sed -i s/gpgcheck=1/gpgcheck=0/ /etc/yum.repos.d/*.repo\n",
              .good_recipe = "FROM almalinux:9\n"
                             "RUN rpm --import https://repo.radeon.com/rocm/rocm.gpg.key\n"},
    .check = check_signatures,
    .reads_history = true,
};

}  // namespace gfxstack::lint
