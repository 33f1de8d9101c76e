#include "cli/host_options.hpp"

#include <filesystem>

#include "cli/progress.hpp"
#include "host/kernel_text.hpp"
#include "host/own_gpus.hpp"
#include "host/pick.hpp"
#include "util/text.hpp"

namespace gfxstack::cli {

Option sysroot_option() {
  return {.name = "--sysroot",
          .value_name = "DIR",
          .help = "Read DIR/sys, DIR/proc and DIR/dev in place of this machine's"};
}

host::Sysroot sysroot_from(const Arguments& arguments) {
  const auto folder = arguments.one("--sysroot");
  if (std::error_code ignored; folder && !std::filesystem::is_directory(*folder, ignored))
    throw util::Error("--sysroot: there is no folder " + *folder, "unpack a capture first, with tar -xpf");
  return host::Sysroot(folder.value_or(""));
}

std::uint64_t min_free_of(const Arguments& arguments) {
  const std::string text = arguments.one("--min-free").value_or("0");
  if (const auto bytes = host::parse_memory_size(text)) return *bytes;
  throw util::Error("--min-free takes a size such as 20G or 512M, not '" + text + "'");
}

std::optional<std::size_t> pick_count_of(const Arguments& arguments) {
  const auto text = arguments.one("--pick");
  if (!text) return std::nullopt;
  if (const unsigned count = host::parse_index(*text).value_or(0); count > 0) return count;
  throw util::Error("--pick takes a number of GPUs from 1, not '" + *text + "'");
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

}  // namespace gfxstack::cli
