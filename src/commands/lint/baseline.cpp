#include <filesystem>
#include <map>

#include "base/util/text.hpp"
#include "commands/lint/lint.hpp"

namespace gfxstack::lint {
namespace {

std::string without_line_numbers(std::string message) {
  constexpr std::string_view kLead = "line ";
  for (std::size_t at = message.find(kLead); at != std::string::npos; at = message.find(kLead, at)) {
    at += kLead.size();
    message.erase(at, message.find_first_not_of("0123456789", at) - at);
  }
  return message;
}

// A finding that has become an error, or that names another GPU, is a new one.
std::string identity_of(const report::Finding& finding) {
  const std::string file = finding.paths.empty() ? "" : std::filesystem::path(finding.paths[0]).lexically_normal();
  const std::string text = util::join(
      std::vector{finding.rule, std::string(name_of(finding.severity)), file, without_line_numbers(finding.message)},
      "\n");
  return util::valid_utf8(text);  // as a saved report has it
}

}  // namespace

void mark_known(const std::vector<report::Finding>& baseline, std::vector<report::Finding>& findings) {
  std::map<std::string, std::size_t> unmatched;
  for (const report::Finding& finding : baseline)
    if (!finding.ignored_because) ++unmatched[identity_of(finding)];
  for (report::Finding& finding : findings) {
    std::size_t& left = unmatched[identity_of(finding)];
    finding.in_baseline = !finding.ignored_because && left > 0;
    if (finding.in_baseline) --left;
  }
}

}  // namespace gfxstack::lint
