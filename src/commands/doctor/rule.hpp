#pragma once

#include <span>
#include <string>
#include <vector>

#include "commands/doctor/subject.hpp"
#include "domain/report/manual.hpp"

namespace gfxstack::doctor {

using report::Finding;
using report::Severity;

class Findings;

// In a file of rules/, and a row of rule.cpp.
struct Rule {
  report::ManualEntry entry;
  void (*check)(const Subject& subject, Findings& findings) = nullptr;
  bool is_for_run = false;  // `run` cannot mend it, and so tests it too
};

report::Manual manual();

// The findings of every rule, or of those for `run`, the worst first.
std::vector<Finding> diagnose(const Subject& subject, bool for_run = false);

// Returns why the image cannot serve GPUs that are only named: the rule unserved-gpu, or else the errors that break it.
// `given` is laid over the image's variables.
std::vector<Finding> unserved_among(const std::vector<gpu::Gpu>& gpus, const ScannedImage& image,
                                    const Variables& given);

// Where one rule puts its findings.
class Findings {
 public:
  Findings(const Rule& rule, const Subject& subject, std::vector<Finding>& findings)
      : rule_(rule), subject_(subject), findings_(findings) {}

  void add(Severity severity, std::string message, std::string help, const Gpus& gpus = {});
  // Adds a finding for each of the host's faults of this kind.
  void add_faults(host::Fault::Kind kind);

 private:
  const Rule& rule_;
  const Subject& subject_;
  std::vector<Finding>& findings_;
};

// The visible GPUs, in groups of one target and one override.
std::vector<Gpus> alike_gpus(const host::Host& host);

}  // namespace gfxstack::doctor
