#include <fmt/core.h>

#include <set>

#include "base/util/text.hpp"
#include "commands/lint/rocm_mentions.hpp"
#include "commands/lint/rule.hpp"

namespace gfxstack::lint {
namespace {

void check_rocm_version_mismatch(const Subject& subject, Findings& findings) {
  const std::vector<Mention> mentions = rocm_mentions(subject);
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
