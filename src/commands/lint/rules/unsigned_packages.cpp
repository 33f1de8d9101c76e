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

void check_signatures(const Subject& subject, Findings& findings) {
  std::map<std::size_t, Fault> by_step;
  const auto add_off = [&](std::size_t step, Span span) {
    by_step.emplace(step, Fault{Severity::warning, span, "this permanently turns off package signature checks"});
  };
  const auto add_key = [&](Span span) {
    findings.add(Severity::warning, "a key that is downloaded over http can be replaced in transit", span,
                 "fetch it over https");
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
  for (const auto& [step, fault] : by_step) fault.add_to(findings);
}

}  // namespace

extern const Rule unsigned_packages{
    .id = "unsigned-packages",
    .summary = "signature checks are permanently turned off, or a key is downloaded over http",
    .why =
        "Anyone who can impersonate the repository can then run code as root, in this build and in every image made "
        "from it.",
    .remedy = "import the repository's key over https, and leave the check on",
    .bad =
        "FROM almalinux:9\n"
        "RUN sed -i s/gpgcheck=1/gpgcheck=0/ /etc/yum.repos.d/*.repo\n",
    .good =
        "FROM almalinux:9\n"
        "RUN rpm --import https://repo.radeon.com/rocm/rocm.gpg.key\n",
    .check = check_signatures,
    .properties = {.reads_history = true},
};

}  // namespace gfxstack::lint
