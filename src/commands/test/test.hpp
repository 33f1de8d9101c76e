#pragma once

// `test` has an image's own ROCm work with a GPU that is not there. For each GPU it takes a Card from data/, and makes
// Jobs from what `check` knows of the image, or one Job of the user's command. write_kit() puts those and the programs
// of src/stand_in into a folder, and run_supervisor() starts a container with it. The supervisor's records become an
// Observation. Each rule reads that and adds findings, which get their causes from `check`'s.

#include <vector>
#include "commands/check/subject.hpp"
#include "commands/test/request.hpp"
#include "domain/report/manual.hpp"
#include "domain/report/test_result.hpp"

namespace gfxstack::test {

struct Outcome {
  std::vector<report::TestResult> results;
  std::vector<report::Finding> findings;  // the worst first

  // Returns whether something was left untested, and that is not ignored.
  bool is_incomplete() const;
};

// Tests an image for each GPU of the subject. `report` is the subject's, with the ignores applied.
Outcome test_image(const Request& request, const check::Subject& image, const report::CheckReport& report);

// Tests the request's command on this machine.
Outcome test_here(const Request& request, const std::vector<gpu::Gpu>& gpus);

report::Manual manual();

}  // namespace gfxstack::test
