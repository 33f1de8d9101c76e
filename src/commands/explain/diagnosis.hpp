#pragma once

// `explain` finds the symptoms of data/symptoms.toml in a log, and reads what else the log says: the GPU, the targets
// on offer, the library or symbol at fault. With that it ranks each symptom's causes, drops those that cannot apply,
// and fills in their commands and remedies.

#include <string>
#include <vector>

#include "domain/catalogue/symptoms.hpp"
#include "domain/gpu/table.hpp"
#include "domain/report/finding.hpp"

namespace gfxstack::explain {

struct Diagnosis {
  std::size_t line = 0;
  std::string excerpt;
  std::vector<catalogue::Cause> causes;  // the most likely first
};

std::vector<Diagnosis> diagnose(std::string_view log, const catalogue::Symptoms& symptoms, const gpu::Table& table);

std::string to_text(const std::vector<Diagnosis>& diagnoses, const report::TextStyle& style);
util::Value to_value(const std::vector<Diagnosis>& diagnoses);

}  // namespace gfxstack::explain
