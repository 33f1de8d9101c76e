#pragma once

#include "commands/test/subject.hpp"
#include "domain/report/rule.hpp"

namespace gfxstack::test {

using report::Finding;
using report::Severity;

// A failure of an earlier kind explains those of the later kinds, which are then left out.
enum class Depth { no_gpu, memory, hip, crash, outcome };

struct RuleProperties {
  Depth depth = Depth::hip;
  bool is_about_programs = false;  // the command and the frameworks, and not the loading of files
  bool leaves_untested = false;    // the GPU's result is `not-tested`, unless something has failed
};

using Findings = report::Findings<Subject>;
using Rule = report::Rule<Subject, RuleProperties>;
using Rules = report::RuleSet<Subject, RuleProperties>;

const Rules& rules();

// Returns the help followed by what the job's processes last printed.
std::string with_output(std::string_view help, const JobResult& job);

// Returns why the stand-in could not put the image to the test at all, or nothing if it could. No other rule is applied
// then, since the fault would not be the image's.
std::string why_untestable(const Subject& subject);

// Returns whether the run time's failure to list the GPU is the image's own fault.
bool is_at_fault(const RuntimeAnswer& runtime, const Subject& subject);

// Returns why the sweep could not load the job's libraries, or nothing if it could.
std::string load_failure(const JobResult& result);

// Returns whether that failure may be only because the sweep has loaded the file without its package.
bool is_excused(const Job& job, const JobResult& result, const Subject& subject);

// Returns the items of a sweep that failed. One that crashed its worker is among them, though its kernels were not
// counted.
std::vector<ItemFailure> failures_of(const JobResult& result);

// Returns how bad those failures are. A note means that the library leaves those kernels out on purpose.
Severity severity_of_failures(const Job& job, const JobResult& result);

}  // namespace gfxstack::test
