#pragma once

// Hugging Face, by the variables and the cache of its own client. The cache is read and never written.

#include <optional>

#include "base/net/exchange.hpp"
#include "inputs/model_files/files.hpp"

namespace gfxstack::model_files {

// OWNER/NAME[@REVISION][:FILE]
struct HubName {
  std::string repository;
  std::string revision = "main";
  std::string file;  // or a part of a GGUF file's name, such as Q4_K_M

  static std::optional<HubName> parse(std::string_view text);
};

// The hub did not answer at all.
class HubUnreachable : public util::Error {
 public:
  using Error::Error;
};

bool hub_is_switched_off();

// The folder with as much of it as has been downloaded.
std::optional<util::Path> cached_snapshot(const HubName& name);

// They are read by range requests, and must not outlive the client.
std::unique_ptr<Files> hub_files(const HubName& name, net::Client& client);

}  // namespace gfxstack::model_files
