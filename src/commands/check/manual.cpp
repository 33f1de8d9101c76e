#include "commands/check/manual.hpp"

#include "commands/check/rule.hpp"
#include "commands/lint/lint.hpp"
#include "domain/report/baseline.hpp"
#include "domain/report/ignore.hpp"

namespace gfxstack::check {

const report::ManualEntry kFailedTest{
    .id = "failed-test",
    .summary = "a command in the spec's image.test failed in the finished image",
    .why =
        "The tests run with no GPU, as the image's user and with its variables. What fails there fails on a GPU too.",
    .remedy = "fix the image or the test; a test must not need a GPU",
};

const report::ManualEntry kUnexpectedWheel{
    .id = "unexpected-wheel",
    .summary = "a component's wheel differs from the lock in its name, version or requirements",
    .why =
        "`lock` builds nothing, so it resolved the dependencies from the metadata in the source, the catalogue or the "
        "spec. The wheel that was built does not match that metadata.",
    .remedy = "put the wheel's real values in the component's metadata = { name, version, requires }, and build again",
};

report::Manual manual() {
  report::Manual entries = rules().manual();
  entries.push_back(kFailedTest);
  entries.push_back(kUnexpectedWheel);
  entries.push_back(report::kLostCoverage);
  entries.push_back(report::kUnusedIgnore);
  report::merge(entries, lint::manual());
  return entries;
}

}  // namespace gfxstack::check
