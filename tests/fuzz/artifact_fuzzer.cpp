// The whole of `check`, on a file of any form.

#include "base/util/file.hpp"
#include "commands/check/check.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) try {
  using namespace gfxstack;
  const util::File file = util::File::unlinked();
  file.write({data, size});
  check::Request request{.artifacts = {"/proc/self/fd/" + std::to_string(file.descriptor())}};
  request.open.cache = {};
  const report::CheckReport report = check::run(request);
  report::to_text(report, {.verbose = true});
  util::parse_json(util::to_json(report::to_value(report)));
  return 0;
} catch (const gfxstack::util::Error&) {
  return 0;
}
