#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <string_view>
#include <vector>
#include "commands/test/container.hpp"
#include "domain/report/ignore.hpp"

namespace gfxstack::test {

// The bytes of the programs of src/stand_in.
struct Programs {
  std::string_view supervisor;
  std::string_view driver;
  std::string_view sweep;
  std::string_view empty;
};

struct Request {
  data::DataFiles data;
  Programs programs;
  Place place;
  unsigned count = 1;                   // of cards
  std::optional<std::uint64_t> memory;  // of each GPU, in place of the card's
  Words command;                        // with none, all that the image has is loaded
  std::map<std::string, std::string> variables;
  std::chrono::seconds time_limit{1800};
  std::vector<int> accepted_statuses{0};
  unsigned port = 0;  // on which the command is to listen
  std::string ready_path;
  std::vector<report::Ignore> ignores;
  std::function<void(std::string_view)> progress;
  std::function<void(std::string_view)> on_output;  // takes the command's lines; it may be empty
};

}  // namespace gfxstack::test
