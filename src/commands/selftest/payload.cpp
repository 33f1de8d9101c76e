#include "commands/selftest/payload.hpp"

namespace gfxstack::selftest {

const std::map<std::string_view, std::string_view>& payload_files() {
  static const std::map<std::string_view, std::string_view> kFiles{
#include "embedded_payload.inc"
  };
  return kFiles;
}

}  // namespace gfxstack::selftest
