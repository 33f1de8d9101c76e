#include <fmt/core.h>

#include "commands/check/rule.hpp"

namespace gfxstack::check {
namespace {

void check_unreadable_file(const Subject& subject, Findings& findings) {
  for (const Row& row : subject.code.rows()) {
    std::vector<const inventory::Node*> damaged;
    for (const CodeFile* file : row.files())
      if (!file->damage().empty()) damaged.push_back(file->node);
    if (damaged.empty() || !row.counts()) continue;
    const std::string others =
        damaged.size() == 1 ? "" : fmt::format(" (and {} more of {})", damaged.size() - 1, row.title());
    findings
        .add(Severity::error,
             fmt::format("{}{} cannot be read: {}", subject.inventory.shown_path(*damaged[0]), others,
                         damaged[0]->facts().damage),
             damaged)
        .subjects = stems_of(damaged);
  }
}

}  // namespace

extern const Rule unreadable_file{
    .id = "unreadable-file",
    .summary = "a binary is damaged or cannot be opened",
    .why = "The file's GPU code cannot be checked. If the file is damaged, it will not load either.",
    .remedy = "install or copy the file again; a download or a build may have been cut short",
    .bad = "/opt/app/libops.so damaged",
    .good = "/opt/app/libops.so code=gfx942",
    .check = check_unreadable_file,
    .properties = {.effect = Effect::leaves_unknown, .judges_components = true},
};

}  // namespace gfxstack::check
