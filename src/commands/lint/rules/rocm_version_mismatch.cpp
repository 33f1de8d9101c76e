#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/util/text.hpp"
#include "commands/lint/rule.hpp"

namespace gfxstack::lint {
namespace {

struct Mention {
  std::string release;
  std::string what;
  Span span;
};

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
  const auto add = [&](const std::string& release, const char* what) {
    if (!release.empty()) mentions.push_back({release, what, span});
  };
  add(release_after(text, "repo.radeon.com/rocm/", 1), "the repository");
  add(release_after(text, "repo.radeon.com/amdgpu-install/"), "the installer");
  add(release_after(text, "repo.radeon.com/rocm/manylinux/rocm-rel-"), "the wheel source");
  add(release_after(text, "/whl/rocm") + release_after(text, "/whl/nightly/rocm"), "the index");
  add(release_after(text, "+rocm"), "the wheel");
}

void check_rocm_version_mismatch(const Subject& subject, Findings& findings) {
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
  if (mentions.empty()) return;

  const std::string& image = subject.base_name;
  if (image.starts_with("rocm/") && !util::contains(subject.trace.image.text, "@") &&
      (!util::contains(image, ":") || image.ends_with(":latest")) && is_known(image))
    findings.add(Severity::warning,
                 fmt::format("this base moves to each new ROCm, but {} on {} stays at {}", mentions[0].what,
                             subject.place_of(mentions[0].span), mentions[0].release),
                 subject.trace.image.span, "name the base's release in its tag");
  const Mention first = subject.rocm_of_base().empty()
                            ? mentions[0]
                            : Mention{subject.rocm_of_base(), "the base", subject.trace.image.span};
  std::set<std::string> told{first.release};
  for (const Mention& mention : mentions)
    if (told.insert(mention.release).second)
      findings.add(Severity::warning,
                   fmt::format("{} is for ROCm {}, but {} on {} is for {}", mention.what, mention.release, first.what,
                               subject.place_of(first.span), first.release),
                   mention.span);
}

}  // namespace

extern const Rule rocm_version_mismatch{
    .id = "rocm-version-mismatch",
    .summary = "the base, a repository, an index or a wheel are for different releases of ROCm",
    .why =
        "What is compiled against one release and runs beside another loads two copies of HIP, or misses symbols. At "
        "best the image carries both.",
    .remedy = "take the release from one ARG",
    .bad =
        "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
        "RUN pip install torch --index-url https://download.pytorch.org/whl/rocm6.4\n",
    .good =
        "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
        "RUN pip install torch --index-url https://download.pytorch.org/whl/rocm7.2\n",
    .check = check_rocm_version_mismatch,
};

}  // namespace gfxstack::lint
