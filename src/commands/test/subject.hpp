#pragma once

#include <string>
#include <vector>
#include "commands/test/card.hpp"
#include "commands/test/jobs.hpp"
#include "commands/test/observation.hpp"
#include "commands/test/request.hpp"
#include "domain/catalogue/symptoms.hpp"
#include "domain/report/check_report.hpp"

namespace gfxstack::test {

// What a finding of `test` is about, from which its cause is looked for.
struct Evidence {
  Words paths;                // the files at fault
  Words related;              // further files that could be
  Words texts;                // what HIP and the program said
  bool is_explained = false;  // so possible causes would only distract
};

// All that a rule may look at: one run for one GPU.
struct Subject {
  using Where = Evidence;

  // Gives the finding its GPU and paths, and its cause: a finding of `check` about those files or, failing that, about
  // what `explain` sees in the texts. It is ignored if that cause is.
  void locate(report::Finding& finding, const Evidence& evidence) const;

  // Returns the finding of `check` that explains the evidence, or null.
  const report::Finding* cause_of(const Evidence& evidence) const;

  // Returns the errors of a job that are faults, less those of the two kinds that have rules of their own.
  std::vector<report::HipError> plain_errors(const JobResult& job) const;

  // Returns all that a job's processes and their HIP said.
  static Words texts_of(const JobResult& job);

  // Returns whether a job is one that runs a program to its end, and not a sweep.
  bool is_program(std::size_t job) const {
    return jobs[job].kind == Job::Kind::command || jobs[job].kind == Job::Kind::framework;
  }

  // Returns "the command", or a framework's name.
  std::string title_of(std::size_t job) const {
    return jobs[job].kind == Job::Kind::command ? "the command" : "the probe of " + jobs[job].name;
  }

  const Request& request;
  const Settings& settings;
  const catalogue::Symptoms& symptoms;
  const gpu::Gpu& gpu;
  const Card* card;  // null if there is none for the GPU
  const std::vector<Job>& jobs;
  const Observation& seen;
  const std::vector<report::Finding>& known;  // what `check` has found
  std::string obstacle;                       // why nothing was run
};

// Returns "SIGSEGV", or "signal 40".
std::string signal_name(int signal);

// Returns the last few lines of the text.
std::string last_lines(std::string_view text, std::size_t count);

}  // namespace gfxstack::test
