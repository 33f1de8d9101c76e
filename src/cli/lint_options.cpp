#include "cli/lint_options.hpp"

#include "base/util/file.hpp"
#include "base/util/lists.hpp"
#include "cli/host_options.hpp"

namespace gfxstack::cli {

Option build_argument_option() {
  return {.name = "--build-arg",
          .value_name = "NAME[=VALUE]",
          .help = "The value of one of the Dockerfile's ARGs",
          .repeats = true};
}

Option target_option() {
  return {
      .name = "--target", .value_name = "STAGE", .help = "The Dockerfile's stage that is shipped (default: the last)"};
}

lint::Request lint_request(const Arguments& arguments) {
  lint::Request request{.target = arguments.one("--target").value_or("")};
  request.gpus = named_gpus(arguments);
  for (const std::string& text : arguments.all("--build-arg")) {
    const std::size_t equals = text.find('=');
    if (equals == 0 || text.empty()) throw util::Error("--build-arg takes NAME=VALUE or NAME, not '" + text + "'");
    const std::optional<std::string> value =
        equals == std::string::npos ? util::environment_variable(text.c_str()) : text.substr(equals + 1);
    if (value) request.arguments[text.substr(0, equals)] = *value;
  }
  return request;
}

void apply_lint_ignores(std::vector<report::Ignore> ignores, std::vector<report::Finding>& findings,
                        const report::Manual& known) {
  for (report::Ignore& ignore : ignores)
    if (ignore.origin.starts_with("--ignore") && ignore.path.empty()) std::swap(ignore.path, ignore.package);
  const report::Manual manual = lint::manual();
  report::apply_ignores(ignores, manual, report::today(), findings);
  std::erase_if(ignores, [&](const report::Ignore& ignore) {
    return !ignore.origin.starts_with("--ignore") || report::find_entry(known, ignore.rule) != nullptr ||
           ignore.rule == report::kUnusedIgnore.id;
  });
  util::append(findings, report::apply_ignores(ignores, manual, report::today(), findings));
}

}  // namespace gfxstack::cli
