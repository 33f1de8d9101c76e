#pragma once

#include <functional>

#include "base/net/download.hpp"

namespace gfxstack::net {

struct Upload {
  std::string method;
  std::uint64_t size = 0;
  std::function<std::unique_ptr<util::Producer>()> open_body;  // once for each try; empty for none
  std::string wanted_header = "location";
};

// Returns the wanted header of the answer, which for Location is a whole address. It logs in and tries again as a
// Download does, but follows no redirect. A status from 400 on is a StatusError.
std::string upload(Client& client, const Request& request, const Upload& what);

}  // namespace gfxstack::net
