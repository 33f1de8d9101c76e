#include "commands/render/debian_base.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/codec/digest.hpp"
#include "base/util/error.hpp"
#include "base/util/process.hpp"
#include "base/util/text.hpp"

namespace gfxstack::render {
namespace {

constexpr std::string_view kKeyring = "/usr/share/keyrings/debian-archive-keyring.gpg";
// A snapshot or a cache of the archive is usable only with these off.
constexpr std::array<std::string_view, 2> kCarriedOptions{"Acquire::Check-Valid-Until ", "Acquire::Check-Date "};
constexpr std::array<std::string_view, 2> kSuitesWithoutSecurity{"sid", "unstable"};

// The address, if a container can use it and it holds no password, which would end up in the image.
std::string usable_mirror(std::string_view uri) {
  std::string mirror(uri);
  // Debian's cloud images keep the address in a file.
  if (constexpr std::string_view kList = "mirror+file:"; uri.starts_with(kList)) {
    std::string list(uri.substr(kList.size()));
    if (list.ends_with('/')) list.pop_back();
    std::error_code ignored;
    const std::string text = std::filesystem::is_regular_file(list, ignored) ? util::read_file(list) : "";
    for (const std::string_view line : util::split(text, "\n"))
      if (line.starts_with("http")) return usable_mirror(util::split(line, " \t")[0]);
  }
  while (mirror.ends_with('/')) mirror.pop_back();
  const bool is_remote = mirror.starts_with("http://") || mirror.starts_with("https://");
  return is_remote && mirror.find_first_of("@ ") == std::string::npos ? mirror : "";
}

// The suite comes from the same mirror as the one beneath it, and wins only for its ROCm packages.
std::string hook_that_adds(const catalogue::DebianSuite& suite) {
  const std::string pin = fmt::format("Package: src:{}\\nPin: release a={}\\nPin-Priority: 990\\n",
                                      util::join(suite.takes, " src:"), suite.name);
  return fmt::format(
      R"(cd "$1/etc/apt" && sed -n {} sources.list >sources.list.d/rocm.list && printf {} >preferences.d/rocm)",
      util::shell_quote(fmt::format("s/ {} / {} /p", suite.over, suite.name)), util::shell_quote(pin));
}

}  // namespace

AptSettings AptSettings::parse(std::string_view targets, std::string_view configuration) {
  AptSettings settings;
  for (const std::string_view line : util::split(targets, "\n")) {
    const std::vector<std::string_view> fields = util::split(line, "|");
    if (fields.size() != 4) continue;
    const std::string uri = usable_mirror(fields[2]);
    const bool is_security = fields[1] == "Debian-Security" || fields[3].ends_with("-security");
    // Before the first `apt-get update` apt knows no origin, and only the address tells. Vendors' repositories
    // often end in /debian too, but not directly after the host.
    const bool is_debian =
        fields[0].starts_with("$(")
            ? uri.ends_with(is_security ? "/debian-security" : "/debian") && util::split(uri, "/").size() == 3
            : fields[0] == "Debian" && (is_security || fields[1] == "Debian");
    std::string& mirror = is_security ? settings.security_mirror : settings.mirror;
    if (is_debian && mirror.empty()) mirror = uri;
  }
  for (const std::string_view line : util::split(configuration, "\n;"))
    for (const std::string_view option : kCarriedOptions)
      if (util::lower(line).starts_with(util::lower(option))) settings.options.emplace_back(line);
  return settings;
}

AptSettings AptSettings::of_this_machine() {
  AptSettings settings;
  if (util::find_program("apt-get") && util::find_program("apt-config")) {
    std::vector<std::string> argv{"apt-get", "indextargets", "--format", "$(ORIGIN)|$(LABEL)|$(REPO_URI)|$(RELEASE)"};
    std::string targets = util::run({.argv = argv}).output;
    argv.emplace_back("--no-release-info");
    if (util::trim(targets).empty()) targets = util::run({.argv = argv}).output;
    settings = parse(targets, util::run({.argv = {"apt-config", "dump"}}).output);
  }
  // Ubuntu's apt does not trust Debian's keys, even when they are installed.
  if (std::error_code ignored; std::filesystem::exists(kKeyring, ignored)) settings.keyring = kKeyring;
  return settings;
}

std::string DebianBase::cache_name() const {
  const std::string digest = codec::digest_of(util::join(command(file_name()), "\n"));
  return fmt::format("debian-{}-{:.12}.tar", suite_.name, codec::digest_hex(digest));
}

std::vector<std::string> DebianBase::command(const util::Path& archive) const {
  // Engines supply the devices and the two files, which would otherwise be copies of this machine's.
  std::vector<std::string> argv{"mmdebstrap", "--variant=apt", "--architectures=amd64", "--skip=output/dev",
                                R"(--customize-hook=rm -f "$1/etc/hostname" "$1/etc/resolv.conf")"};
  if (!apt_.keyring.empty()) argv.push_back("--keyring=" + apt_.keyring);
  for (const std::string& option : apt_.options) argv.push_back("--aptopt=" + option);
  if (!suite_.over.empty()) argv.push_back("--customize-hook=" + hook_that_adds(suite_));
  const std::string& system = suite_.over.empty() ? suite_.name : suite_.over;
  argv.push_back(system);
  argv.push_back(archive.string());
  if (apt_.mirror.empty()) return argv;
  argv.push_back(fmt::format("deb {} {} main", apt_.mirror, system));
  if (!apt_.security_mirror.empty() && std::ranges::count(kSuitesWithoutSecurity, system) == 0)
    argv.push_back(fmt::format("deb {} {}-security main", apt_.security_mirror, system));
  return argv;
}

}  // namespace gfxstack::render
