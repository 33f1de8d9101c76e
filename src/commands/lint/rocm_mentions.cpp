#include "commands/lint/rocm_mentions.hpp"

#include <algorithm>

#include "base/util/text.hpp"

namespace gfxstack::lint {
namespace {

// "6.4" if the text has `lead` and then, after at most `folders` slashes, such a number.
std::string release_after(std::string_view text, std::string_view lead, std::size_t folders = 0) {
  std::size_t at = text.find(lead);
  if (at == std::string_view::npos) return "";
  at += lead.size();
  for (; folders > 0 && at < text.size(); --folders) at = std::min(text.find('/', at), text.size() - 1) + 1;
  const std::string_view rest = text.substr(at);
  const bool is_release =
      rest.size() > 2 && rest[1] == '.' && !util::Version(rest).empty() && !util::Version(rest.substr(2)).empty();
  return is_release ? util::Version(rest).major_minor() : "";
}

void add_mentions(std::string_view text, Span span, std::vector<Mention>& mentions) {
  const auto add = [&](const std::string& release, const char* what, bool is_system = false) {
    if (!release.empty()) mentions.push_back({release, what, span, is_system});
  };
  add(release_after(text, "repo.radeon.com/rocm/", 1), "the repository", true);
  add(release_after(text, "repo.radeon.com/amdgpu-install/"), "the installer", true);
  add(release_after(text, "repo.radeon.com/rocm/manylinux/rocm-rel-"), "the wheel source");
  add(release_after(text, "/whl/rocm") + release_after(text, "/whl/nightly/rocm"), "the index");
  add(release_after(text, "+rocm"), "the wheel");
}

}  // namespace

std::vector<Mention> rocm_mentions(const Subject& subject) {
  std::vector<Mention> mentions;
  for (const Command& command : subject.trace.commands)
    for (const Argument& word : command.words)
      if (!command.is_conditional && !is_one_of(command.program, {"echo", "printf", "sed"}))
        add_mentions(word.text, word.span, mentions);
  for (const dockerfile::Write& write : subject.trace.writes)
    if (write.path.starts_with("/etc/") && util::contains(write.text, "radeon.com/rocm/"))
      add_mentions(write.text, write.span, mentions);
  for (const auto& [name, index] : subject.trace.environment) {
    const dockerfile::Setting& setting = subject.trace.settings[index];
    add_mentions(setting.value, setting.span, mentions);
    const std::string release = is_one_of(name, {"ROCM_VERSION", "ROCM_RELEASE"})
                                    ? release_after(setting.value, "")
                                    : release_after(setting.value, "/opt/rocm-");
    if (!release.empty()) mentions.push_back({release, shown(name), setting.span});
  }
  std::ranges::stable_sort(mentions, {}, [](const Mention& mention) { return mention.span.begin; });
  return mentions;
}

}  // namespace gfxstack::lint
