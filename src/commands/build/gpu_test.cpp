#include "commands/build/gpu_test.hpp"

#include "base/util/lists.hpp"
#include "commands/check/rule.hpp"
#include "commands/render/instructions.hpp"
#include "commands/test/test.hpp"

namespace gfxstack::build {

void test_on_stand_ins(const spec::Spec& spec, test::Request request, const check::Request& what,
                       report::CheckReport& report) {
  check::examine(what, [&](const check::Subject& image) {
    std::vector<test::Words> commands;
    if (!image.code.runtimes().empty()) commands.emplace_back();
    for (const std::string& script : spec.image.gpu_test) commands.push_back(render::run_bash(script).argv);
    for (const test::Words& command : commands) {
      request.command = command;
      test::Outcome outcome = test::test_image(request, image, report);
      // The report has the findings of `check` already.
      std::erase_if(outcome.findings,
                    [](const report::Finding& each) { return check::properties_of(each).escapes_loading; });
      util::append(report.tests, outcome.results);
      util::append(report.findings, outcome.findings);
      if (report::fails(outcome.findings)) break;
    }
  });
  report::sort_worst_first(report.findings);
}

}  // namespace gfxstack::build
