#pragma once

#include <string>
#include <vector>
#include "commands/check/subject.hpp"
#include "commands/test/settings.hpp"
#include "domain/report/finding.hpp"

namespace gfxstack::test {

// What the supervisor is to run, and what is needed to judge it afterwards.
struct Job {
  enum class Kind { command, framework, load, kernels, files };

  Kind kind = Kind::command;
  Words argv;
  std::string name;  // of the framework, or the path of the file that is loaded
  Words files;       // the items of a job of files
  Words related;     // the files whose findings in `check` could explain a failure

  std::size_t known_gaps = 0;                                // bundles that `check` knows to have no code for the GPU
  report::Severity if_known_gaps = report::Severity::error;  // of a failure that goes no further than those
  report::Severity if_unloadable = report::Severity::error;

  // A Python package or the host may prepare for it in ways that the sweep does not know.
  bool may_need_its_package = false;
};

struct RuntimeProbe {
  std::string library;
  Words argv;
};

// `folder` is where the container has the stand-in's programs.
std::vector<RuntimeProbe> runtime_probes(const check::Subject& image, const std::string& folder);

// Returns the jobs that load all that counts in the verdict for the subject's GPU of that index, the longest first.
std::vector<Job> load_jobs(const check::Subject& image, std::size_t gpu, const Settings& settings,
                           const std::string& folder);

}  // namespace gfxstack::test
