#include "commands/check/history_secrets.hpp"

#include <algorithm>
#include <map>

#include "base/util/text.hpp"
#include "inputs/dockerfile/recipe.hpp"
#include "inputs/image/manifest.hpp"

namespace gfxstack::check {

namespace {

// Engines record a step as "|2 A=1 B=2 /bin/sh -c COMMAND", with the values of all its build arguments.
bool lists_private_argument(std::string_view step, const catalogue::Secrets& secrets) {
  if (!step.starts_with('|') && !step.starts_with("RUN |")) return false;
  return std::ranges::any_of(util::split(step.substr(0, step.find(" -c ")), " "), [&](std::string_view word) {
    return util::contains(word, "=") && !secrets.is_public_argument(word.substr(0, word.find('=')));
  });
}

}  // namespace

void hide_secrets_of_history(const std::vector<std::string>& history, const catalogue::Secrets& secrets,
                             report::CheckReport& report) {
  catalogue::ArgumentMask mask(secrets);
  for (const std::string& step : history) {
    const dockerfile::Recipe recipe = dockerfile::from_history({step});
    for (const dockerfile::Instruction& instruction : recipe.stages[0].instructions) {
      if (instruction.keyword != "ARG") continue;
      for (const dockerfile::Text& pair : *instruction.list) {
        const std::string_view text = pair.value();
        mask.add(text.substr(0, text.find('=')), text.substr(text.find('=') + 1));
      }
    }
  }
  // Thousands of findings can share one long step.
  std::map<std::string, std::string> masked_steps;
  const auto hide_in_step = [&](std::string& step) {
    const auto [entry, is_new] = masked_steps.try_emplace(step);
    if (is_new) entry->second = mask.apply(lists_private_argument(step, secrets) ? image::step_text(step) : step);
    step = entry->second;
  };
  for (report::LayerSize& layer : report.size.layers) hide_in_step(layer.step);
  for (report::Finding& finding : report.findings) {
    // A finding about files takes nothing else from the history, and its paths must stay as they are.
    const bool is_about_step = !finding.layer && !finding.step.empty();
    finding.message = is_about_step ? mask.apply(finding.message) : util::mask_addresses(finding.message);
    if (is_about_step) finding.help = mask.apply(finding.help);
    hide_in_step(finding.step);
  }
}

}  // namespace gfxstack::check
