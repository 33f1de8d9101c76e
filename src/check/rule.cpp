#include "check/rule.hpp"

#include <array>

#include "util/text.hpp"

namespace gfxstack::check {

extern const Rule missing_gpu_code, unloadable_gpu_code, unreadable_file, no_gpu_code, partial_gpu_code, empty_kernels,
    gpu_newer_than_runtime, xnack_mode, uncounted_code, dead_bytes, leftover_files, duplicate_files;

std::span<const Rule* const> all_rules() {
  static constexpr std::array kRules{
      &missing_gpu_code, &unloadable_gpu_code, &unreadable_file,        &no_gpu_code,
      &partial_gpu_code, &empty_kernels,       &gpu_newer_than_runtime, &xnack_mode,
      &uncounted_code,   &dead_bytes,          &leftover_files,         &duplicate_files,
  };
  return kRules;
}

Finding& Findings::add(Severity severity, std::string message, const std::vector<const inventory::Node*>& files) {
  Finding finding{.rule = std::string(rule_.id),
                  .severity = severity,
                  .message = std::move(message),
                  .help = std::string(rule_.remedy)};
  for (const inventory::Node* file : files) finding.paths.push_back(subject_.inventory.shown_path(*file));
  if (!files.empty() && files[0]->is_file()) {
    const inventory::Stored& first = *files[0]->stored;
    if (first.owner != nullptr) finding.package = first.owner->id.name;
    if (const image::Layer& layer = subject_.inventory.artifact().layers[first.layer]; layer.has_whiteouts) {
      finding.layer = first.layer + 1;
      finding.step = layer.created_by;
    }
  }
  return findings_.emplace_back(std::move(finding));
}

std::string some_of(std::vector<std::string> items, std::size_t most, std::string_view conjunction) {
  if (const std::size_t count = items.size(); count > most + 1) {
    items.resize(most);
    items.push_back(std::to_string(count - most) + " more");
  }
  return util::join_words(items, conjunction);
}

}  // namespace gfxstack::check
