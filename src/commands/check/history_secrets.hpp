#pragma once

#include <string>
#include <vector>

#include "domain/catalogue/secrets.hpp"
#include "domain/report/check_report.hpp"

namespace gfxstack::check {

// Masks the secrets wherever the report quotes the image's history: in the steps of its layers and findings, and in the
// findings' text. Engines record the value of every build argument in that history, whatever it is called.
void hide_secrets_of_history(const std::vector<std::string>& history, const catalogue::Secrets& secrets,
                             report::CheckReport& report);

}  // namespace gfxstack::check
