#pragma once

// What `explain` says of pasted error text.

#include <string>
#include <vector>

#include "domain/catalogue/symptoms.hpp"
#include "domain/report/finding.hpp"

namespace gfxstack::cli {

std::string diagnosis_text(const std::vector<catalogue::Sighting>& sightings, const report::TextStyle& style);
util::Value diagnosis_value(const std::vector<catalogue::Sighting>& sightings);

}  // namespace gfxstack::cli
