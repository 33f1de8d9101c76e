#pragma once

// The keys of [image] that say how a server is reached, watched and stopped.

#include <optional>
#include <string>
#include <vector>

#include "inputs/spec/field.hpp"

namespace gfxstack::spec {

// It has either a Bash command, or the path and port of an HTTP request.
struct HealthCheck {
  std::string command;
  std::string path;
  unsigned port = 0;
  unsigned interval = 30;  // these three are seconds
  unsigned timeout = 10;
  unsigned start_period = 600;  // a server loads its model first
  unsigned retries = 3;
};

struct ServingSettings {
  std::vector<std::string> ports;  // as in "8080/tcp"
  std::optional<HealthCheck> health_check;
  std::vector<std::string> volumes;
  std::string stop_signal;
};

// Reads `expose`, `healthcheck`, `volumes` and `stop_signal`.
ServingSettings read_serving_settings(const Field& image);

}  // namespace gfxstack::spec
