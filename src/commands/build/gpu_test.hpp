#pragma once

#include "commands/check/check.hpp"
#include "commands/test/request.hpp"
#include "domain/report/check_report.hpp"
#include "inputs/spec/spec.hpp"

namespace gfxstack::build {

// Tests the image that `what` names on a stand-in for each of its GPUs, if it has HIP or the spec has commands for
// that. It first loads all that counts, and then runs each command of image.gpu_test until one fails. The results and
// findings are added to the report, which must have been reviewed.
void test_on_stand_ins(const spec::Spec& spec, test::Request request, const check::Request& what,
                       report::CheckReport& report);

}  // namespace gfxstack::build
