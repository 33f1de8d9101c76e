#include "cli/network_options.hpp"

#include "util/text.hpp"

namespace gfxstack::cli {

std::vector<Option> network_options() {
  return {{.name = "--cert-dir",
           .value_name = "DIR",
           .help = "Authorities to trust (*.crt) and a client certificate (*.cert, *.key) for a registry"},
          {.name = "--plain-http", .help = "Reach a registry without TLS"},
          {.name = "--network-timeout",
           .value_name = "SECONDS",
           .help = "How long to wait for a silent or busy server before trying again (default: 30)"}};
}

net::Settings network_settings(const Arguments& arguments) {
  net::Settings settings{.plain_http = arguments.has("--plain-http")};
  if (const auto folder = arguments.one("--cert-dir")) {
    if (!std::filesystem::is_directory(*folder)) throw util::Error("--cert-dir: there is no folder " + *folder);
    settings.certificate_folders = {*folder};
  }
  if (const auto text = arguments.one("--network-timeout")) {
    const std::uint64_t seconds = util::parse_unsigned(*text).value_or(0);
    if (seconds < 1 || seconds > 3600) throw util::Error("--network-timeout takes 1 to 3600 seconds, not " + *text);
    settings.patience = std::chrono::seconds(seconds);
  }
  return settings;
}

}  // namespace gfxstack::cli
