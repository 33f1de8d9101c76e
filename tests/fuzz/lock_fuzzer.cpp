// What `lock` reads from others: a lock, an index's page, a file of logins, an address. What it accepts, it must be
// able to write and read again.

#include <cstdlib>

#include "commands/lock/family_index.hpp"
#include "commands/lock/uv.hpp"
#include "inputs/spec/lock.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace gfxstack;
  const std::string_view text(data, size);
  for (const lock::Link& link : lock::links_in(text)) lock::can_install(link.file, "3.12", "2.35");
  lock::to_netrc(lock::parse_netrc(text));
  try {
    spec::Logins logins;
    if (spec::origin_of(spec::without_login(text, logins)).find('@') != std::string::npos) std::abort();
  } catch (const util::Error&) {  // NOLINT(bugprone-empty-catch): most text is no address
  }
  std::string written;
  try {
    written = spec::to_text(spec::parse_lock(text, "fuzzed"));
  } catch (const util::Error&) {
    return 0;
  }
  if (spec::to_text(spec::parse_lock(written, "written")) != written) std::abort();
  return 0;
}
