#include "cli/network_options.hpp"

#include "cli/option_values.hpp"

namespace gfxstack::cli {

std::vector<Option> network_options() {
  return {{.name = "--cert-dir",
           .value_name = "DIR",
           .help = "A folder with a registry's CA certificates (*.crt) and client certificate (*.cert, *.key)"},
          {.name = "--plain-http", .help = "Connect to the registry over plain HTTP, without TLS"},
          {.name = "--network-timeout",
           .value_name = "SECONDS",
           .help = "How long to wait for an unresponsive or busy server before retrying (default: 30)"}};
}

net::Settings network_settings(const Arguments& arguments) {
  net::Settings settings{.plain_http = arguments.has("--plain-http")};
  if (const auto folder = arguments.one("--cert-dir")) {
    if (!std::filesystem::is_directory(*folder)) throw util::Error("--cert-dir: there is no folder " + *folder);
    settings.certificate_folders = {*folder};
  }
  if (const auto seconds = number_of(arguments, "--network-timeout", 1, 3600))
    settings.patience = std::chrono::seconds(*seconds);
  return settings;
}

image::OpenOptions open_options(const Arguments& arguments) {
  net::Settings network = network_settings(arguments);
  return {.cache = arguments.has("--no-cache") ? codec::DiskCache() : codec::DiskCache::of_user(),
          .network = std::move(network)};
}

}  // namespace gfxstack::cli
