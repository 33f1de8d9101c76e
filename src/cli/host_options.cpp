#include "cli/host_options.hpp"

#include <filesystem>

#include "base/util/text.hpp"
#include "cli/option_values.hpp"
#include "cli/progress.hpp"
#include "inputs/host/own_gpus.hpp"

namespace gfxstack::cli {

Option sysroot_option() {
  return {
      .name = "--sysroot", .value_name = "DIR", .help = "Read DIR/sys, DIR/proc and DIR/dev instead of this machine's"};
}

host::Sysroot sysroot_from(const Arguments& arguments) {
  const auto folder = arguments.one("--sysroot");
  if (std::error_code ignored; folder && !std::filesystem::is_directory(*folder, ignored))
    throw util::Error("--sysroot: there is no folder " + *folder, "unpack a capture first, with tar -xpf");
  return host::Sysroot(folder.value_or(""));
}

std::uint64_t min_free_of(const Arguments& arguments) { return size_of(arguments, "--min-free").value_or(0); }

std::optional<std::size_t> pick_count_of(const Arguments& arguments) {
  constexpr std::uint64_t kMostGpus = 65536;
  return number_of(arguments, "--pick", 1, kMostGpus);
}

gpu::HostLookup host_lookup(const Arguments& arguments) {
  return [arguments] {
    static const std::string kList = [&] {
      const host::OwnGpus own = host::own_gpus(host::read_host(sysroot_from(arguments)));
      print_progress(own.remark);
      return util::join(own.processors, ",");
    }();
    return kList;
  };
}

std::vector<gpu::Gpu> named_gpus(const Arguments& arguments) {
  return gpu::Table(arguments.data(), host_lookup(arguments)).resolve(arguments.all("--gpu"));
}

std::vector<std::pair<std::string, std::optional<std::string>>> given_variables(const Arguments& arguments,
                                                                                bool may_be_bare) {
  std::vector<std::pair<std::string, std::optional<std::string>>> variables;
  for (const std::string& setting : arguments.all("--env")) {
    const std::size_t equals = setting.find('=');
    if (setting.empty() || equals == 0 || (equals == std::string::npos && !may_be_bare))
      throw util::Error("--env needs NAME=VALUE, not '" + setting + "'");
    variables.emplace_back(setting.substr(0, equals),
                           equals == std::string::npos ? std::nullopt : std::optional(setting.substr(equals + 1)));
  }
  return variables;
}

catalogue::Bind bind_of(const std::string& text, const Arguments& arguments) {
  const std::string source = text.substr(0, text.find(':'));
  // Docker would make an empty folder of a misspelt one.
  if (std::error_code ignored; source.empty() || (!arguments.has("--as") && !std::filesystem::exists(source, ignored)))
    throw util::Error("--bind: there is no file or folder '" + source + "'");
  std::string whole = std::filesystem::absolute(source).lexically_normal();
  if (whole.size() > 1 && whole.ends_with('/')) whole.pop_back();
  return catalogue::read_bind(whole + text.substr(source.size()));
}

}  // namespace gfxstack::cli
