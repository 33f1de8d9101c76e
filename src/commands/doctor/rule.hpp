#pragma once

#include <string>
#include <vector>
#include "commands/doctor/subject.hpp"
#include "domain/report/rule.hpp"

namespace gfxstack::doctor {

using report::Finding;
using report::Severity;

struct RuleProperties {
  bool is_for_run = false;  // `run` cannot fix the fault, and so looks for it too
};

using Findings = report::Findings<Subject>;
using Rule = report::Rule<Subject, RuleProperties>;
using Rules = report::RuleSet<Subject, RuleProperties>;

const Rules& rules();

report::Manual manual();

// Returns the findings of every rule, or of those for `run`, the worst first.
std::vector<Finding> diagnose(const Subject& subject, bool for_run = false);

// Returns why the image cannot serve GPUs that are only named: the rule unserved-gpu, or else the errors that break it.
// `given` is laid over the image's variables.
std::vector<Finding> unserved_among(const std::vector<gpu::Gpu>& gpus, const ScannedImage& image,
                                    const Variables& given);

// Adds a finding for each of the host's faults of this kind.
void add_faults(host::Fault::Kind kind, const Subject& subject, Findings& findings);

// Returns help that sets or unsets variables, followed by what makes that harder here: the image sets `cause`, which is
// the variable at fault if there is one, or the subject is a container that already exists.
std::string variable_help(const Subject& subject, std::string help, const std::string& cause = {});

// Returns the visible GPUs, in groups of one target and one override.
std::vector<Gpus> alike_gpus(const host::Host& host);

}  // namespace gfxstack::doctor
