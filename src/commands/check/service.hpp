#pragma once

#include <string>
#include <vector>
#include "domain/report/check_report.hpp"

namespace gfxstack::check {

struct Subject;

// How an artifact serves one GPU, in short. `doctor` and `run` choose GPUs and advice by it.
struct Service {
  report::Support verdict = report::Support::unknown;
  bool cannot_run = false;                 // as opposed to a gap that may not matter, or a file that could not be read
  std::string reason;                      // "nothing for it in rocBLAS"; empty if it is covered
  std::string safe_override;               // a value under which it would be covered
  std::vector<std::string> device_wheels;  // the requirements that would bring the code that it lacks
};

// Returns the service for the subject's GPU of that index. `report` is the subject's, with the ignores applied.
Service service_for(const Subject& subject, const report::CheckReport& report, std::size_t index);

}  // namespace gfxstack::check
