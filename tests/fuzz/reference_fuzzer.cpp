// A reference that parses must make a URL on its own host, and must mean the same when it is spelt in full.

#include <cstdlib>

#include "base/net/url.hpp"
#include "base/util/error.hpp"
#include "inputs/image/reference.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace gfxstack;
  image::looks_like_path({data, size});
  image::Reference reference;
  try {
    reference = image::Reference::parse({data, size});
  } catch (const util::FormatError&) {
    return 0;
  }
  const std::string path = "/v2/" + reference.repository + "/manifests/" + reference.tag + reference.digest;
  if (net::Url::parse("https://" + reference.host() + path).path != path) std::abort();
  if (image::Reference::parse(reference.text()).text() != reference.text()) std::abort();
  return 0;
}
