#include "inputs/spec/serving_settings.hpp"

#include <fmt/core.h>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "inputs/spec/names.hpp"

namespace gfxstack::spec {
namespace {

constexpr std::int64_t kLastPort = 65'535;
constexpr std::int64_t kSecondsOfADay = 86'400;

unsigned number_up_to(const Field& field, std::int64_t most, unsigned if_unset) {
  if (!field.is_set()) return if_unset;
  if (field.integer() < 1 || field.integer() > most) field.refuse_value(fmt::format("must be 1 to {}", most));
  return static_cast<unsigned>(field.integer());
}

std::string read_port(const Field& item) {
  if (!item.is_text()) return fmt::format("{}/tcp", number_up_to(item, kLastPort, 0));
  const std::string text = item.line();
  const std::size_t slash = std::min(text.find('/'), text.size());
  const std::uint64_t number = util::parse_unsigned(text.substr(0, slash)).value_or(0);
  const std::string protocol = slash == text.size() ? "tcp" : text.substr(slash + 1);
  if (number < 1 || number > kLastPort || (protocol != "tcp" && protocol != "udp"))
    item.refuse_value("cannot hold '" + text + "'", R"(write a port of the container, as in 8080 or "5353/udp")");
  return fmt::format("{}/{}", number, protocol);
}

bool is_request_path(std::string_view text) { return text.starts_with('/') && !util::glob_match("*[!!-~]*", text); }

HealthCheck read_health_check(const Field& field, const std::vector<std::string>& ports) {
  HealthCheck check;
  if (field.is_table()) {
    field.allow_only({"command", "path", "port", "interval", "timeout", "start_period", "retries"});
    check.interval = number_up_to(field["interval"], kSecondsOfADay, check.interval);
    check.timeout = number_up_to(field["timeout"], kSecondsOfADay, check.timeout);
    check.start_period = number_up_to(field["start_period"], kSecondsOfADay, check.start_period);
    check.retries = number_up_to(field["retries"], kLastPort, check.retries);
    if (field["path"].is_set()) check.path = field["path"].line_that(is_request_path, "write a path such as /health");
    check.port = number_up_to(field["port"], kLastPort, 0);
  }
  check.command = util::trim(field.is_table() ? field["command"].lines() : field.lines());
  if (check.command.empty() == check.path.empty())
    field.refuse_value("needs either a command or a path", R"(write { path = "/health" }, or a Bash command)");
  if (check.path.empty() && check.port != 0) field["port"].refuse_value("has no effect without a path");
  for (const std::string& port : ports)
    if (check.port == 0 && port.ends_with("/tcp")) check.port = static_cast<unsigned>(std::stoul(port));
  if (!check.path.empty() && check.port == 0) field.refuse_value("has no port to ask", "name one in image.expose");
  return check;
}

bool is_volume(std::string_view text) { return is_plain_path(text) && text.size() > 1 && text[0] == '/'; }

bool is_stop_signal(std::string_view text) {
  return util::matches_any(
      {"SIGTERM", "SIGINT", "SIGQUIT", "SIGHUP", "SIGKILL", "SIGUSR[12]", "SIGWINCH", "SIGPWR", "SIGRTMIN+[1-9]"},
      text);
}

}  // namespace

ServingSettings read_serving_settings(const Field& image) {
  ServingSettings settings;
  for (const Field& item : image["expose"].items()) util::add_once(settings.ports, read_port(item));
  if (image["healthcheck"].is_set()) settings.health_check = read_health_check(image["healthcheck"], settings.ports);
  settings.volumes = image["volumes"].items_that(is_volume, "use an absolute path with no spaces, such as /models");
  if (image["stop_signal"].is_set())
    settings.stop_signal = image["stop_signal"].line_that(is_stop_signal, "name a signal, such as SIGINT");
  return settings;
}

}  // namespace gfxstack::spec
