#pragma once

#include "commands/check/subject.hpp"

namespace gfxstack::check {

// Judges the base image's layers alone, with the base's own settings, and makes a warning of each error in the report
// that the base has too. An error about a GPU's code, an unreadable file and a breach of policy all stay errors.
void excuse_inherited(const Subject& subject, report::CheckReport& report);

}  // namespace gfxstack::check
