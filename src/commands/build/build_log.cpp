#include "commands/build/build_log.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <ctime>

#include "base/util/error.hpp"
#include "base/util/mask.hpp"
#include "base/util/text.hpp"

namespace gfxstack::build {
namespace {

std::string advice_for(const engine::Step& step, const data::DataFiles& data) {
  const std::string output = util::join(step.last_lines, "\n");
  return data.load("build-errors.toml", [&](const util::Value& document) {
    for (const util::Value& error : document["error"].array())
      for (const std::string& text : error["texts"].strings())
        if (util::contains(output, text)) return error["advice"].string();
    return std::string();
  });
}

}  // namespace

BuildLog::BuildLog(const util::Path& folder, std::string_view name, data::DataFiles data, Progress progress)
    : path_(folder / fmt::format("{}-{}-{}.log", util::base_name(name), std::time(nullptr), getpid())),
      data_(std::move(data)),
      progress_(std::move(progress)) {
  util::make_folders(folder);
  file_ = util::File::create(path_);
}

void BuildLog::write(std::string_view line) const {
  const std::string masked = util::mask_addresses(line);
  file_.write(masked + "\n");
  heartbeat_.hear(engine::without_colours(masked));
}

void BuildLog::announce(std::string_view activity) const {
  const std::string line = fmt::format("==> {}", activity);
  write(line);
  heartbeat_.start(activity);
  progress_(line);
}

void BuildLog::note(std::string_view text) const {
  const std::string line = fmt::format("note: {}", text);
  write(line);
  progress_(line);
}

void BuildLog::fail(std::string_view activity, const engine::Step& step, std::string_view hint) const {
  for (const std::string& line : step.last_lines) progress_("  | " + util::replace_all(line, "\t", "    "));
  throw util::Error(fmt::format("{} failed", activity),
                    fmt::format("{}{}\nthe whole log is {}", advice_for(step, data_), hint, path_.string()));
}

void BuildLog::discard() const {
  std::error_code ignored;
  std::filesystem::remove(path_, ignored);
}

}  // namespace gfxstack::build
