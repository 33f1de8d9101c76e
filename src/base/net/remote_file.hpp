#pragma once

#include "base/net/download.hpp"
#include "base/util/source.hpp"

namespace gfxstack::net {

// A resource that is read by range requests, which grow while reading goes on. Its start is fetched at once. It serves
// one thread, and must not outlive the client.
util::SourcePtr remote_file(Client& client, Request request);

}  // namespace gfxstack::net
