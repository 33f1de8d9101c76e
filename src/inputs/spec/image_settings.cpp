#include "inputs/spec/image_settings.hpp"

#include <algorithm>

#include "base/util/text.hpp"
#include "inputs/spec/names.hpp"

namespace gfxstack::spec {
namespace {

Pairs read_labels(const Field& table) {
  Pairs labels;
  for (const Field& label : table.members()) {
    if (!is_plain_path(label.key())) label.refuse("a label cannot be named '" + label.key() + "'");
    if (label.key().starts_with("gfxstack.")) label.refuse("labels that start with gfxstack. are set by gfxstack");
    if (label.is_table()) label.refuse_value("is a table", "put a name that has dots in quotes");
    labels.emplace_back(label.key(), label.line());
  }
  return labels;
}

// Something more than slashes and stars, so that it cannot match everything.
bool is_removal(std::string_view text) {
  return (text.starts_with('/') || text.starts_with('*')) && !text.ends_with('/') &&
         text.find_first_not_of("/*?") != std::string_view::npos;
}

bool is_user(std::string_view text) {
  const std::vector<std::string_view> parts = util::split(text, ":");
  return !parts.empty() && parts.size() <= 2 && util::join(parts, ":") == text &&
         std::ranges::all_of(parts, is_project_name);
}

bool is_slimming(std::string_view text) { return text == "data" || text == "all" || text == "run-time"; }

bool is_folder(std::string_view text) { return is_plain_path(text) && text[0] == '/'; }

std::vector<std::string> read_commands(const Field& list) {
  std::vector<std::string> commands;
  for (const Field& item : list.items()) {
    commands.emplace_back(util::trim(item.lines()));
    if (commands.back().empty()) item.refuse_value("has an empty command");
  }
  return commands;
}

}  // namespace

ImageSettings read_image_settings(const Field& table) {
  table.allow_only({"env", "labels", "files", "remove", "user", "workdir", "entrypoint", "cmd", "run", "test",
                    "gpu_test", "selftest", "guard", "slim", "warm", "expose", "healthcheck", "volumes",
                    "stop_signal"});
  ImageSettings image{
      .env = read_variables(table["env"]),
      .labels = read_labels(table["labels"]),
      .files = read_file_map(table["files"]),
      .remove = table["remove"].items_that(is_removal, "match whole paths: /opt/app/doc, or */__pycache__"),
      .run = read_commands(table["run"]),
      .test = read_commands(table["test"]),
      .gpu_test = read_commands(table["gpu_test"]),
      .warm = read_commands(table["warm"])};
  image.serving = read_serving_settings(table);
  if (table["user"].is_set()) image.user = table["user"].line_that(is_user, "write NAME, UID or UID:GID");
  if (table["workdir"].is_set())
    image.workdir = table["workdir"].line_that(is_folder, "use an absolute path with no spaces, such as /workspace");
  if (table["entrypoint"].is_set()) image.entrypoint = table["entrypoint"].item_lines();
  if (table["cmd"].is_set()) image.cmd = table["cmd"].item_lines();
  if (table["slim"].is_set()) image.slim = table["slim"].line_that(is_slimming, R"(write "data", "all" or "run-time")");
  image.selftest = table["selftest"].flag();
  image.guard = table["guard"].flag();
  return image;
}

}  // namespace gfxstack::spec
