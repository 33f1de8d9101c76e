#include "check/history_secrets.hpp"

#include <map>

#include "image/manifest.hpp"
#include "recipe/recipe.hpp"

namespace gfxstack::check {

void hide_secrets_of_history(const std::vector<std::string>& history, const catalogue::Secrets& secrets,
                             report::CheckReport& report) {
  catalogue::ArgumentMask mask(secrets);
  for (const std::string& step : history) {
    const recipe::Recipe recipe = recipe::from_history({step});
    for (const recipe::Instruction& instruction : recipe.stages[0].instructions) {
      if (instruction.keyword != "ARG") continue;
      for (const recipe::Text& pair : *instruction.list) {
        const std::string_view text = pair.value();
        mask.add(text.substr(0, text.find('=')), text.substr(text.find('=') + 1));
      }
    }
  }
  // Thousands of findings can share one long step.
  std::map<std::string, std::string> masked_steps;
  const auto hide_in_step = [&](std::string& step) {
    const auto [entry, is_new] = masked_steps.try_emplace(step);
    const bool lists_arguments = step.starts_with('|') || step.starts_with("RUN |");
    if (is_new) entry->second = mask.apply(lists_arguments ? image::step_text(step) : step);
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
