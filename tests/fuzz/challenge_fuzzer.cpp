// A WWW-Authenticate header, and the address of the token service in it.

#include <cstdlib>

#include "base/net/challenge.hpp"
#include "base/net/url.hpp"
#include "base/util/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) try {
  using namespace gfxstack;
  for (const net::Challenge& challenge : net::parse_challenges({data, size})) {
    const net::Url realm = net::Url::parse(challenge.parameter("realm"));
    if (net::Url::parse(realm.text()).origin() != realm.origin()) std::abort();
  }
  return 0;
} catch (const gfxstack::util::Error&) {
  return 0;
}
