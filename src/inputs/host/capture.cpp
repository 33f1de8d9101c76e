#include "inputs/host/capture.hpp"

#include <map>

#include "base/util/error.hpp"
#include "base/util/text.hpp"
#include "inputs/host/bare_cards.hpp"
#include "inputs/host/host.hpp"
#include "inputs/host/kernel_text.hpp"
#include "inputs/host/links.hpp"
#include "inputs/host/overrides.hpp"
#include "inputs/host/topology.hpp"

namespace gfxstack::host {
namespace {

struct Entry {
  std::string content;
  unsigned mode = 0644;
  unsigned group = 0;
};

// By path, without the leading slash. A folder's ends with one.
using Entries = std::map<std::string, Entry>;

// Equal numbers stay equal, and zero stays zero.
class Aliases {
 public:
  std::uint64_t of(std::uint64_t number) {
    return number == 0 ? 0 : aliases_.try_emplace(number, aliases_.size() + 1).first->second;
  }

 private:
  std::map<std::uint64_t, std::uint64_t> aliases_;
};

class Anonymiser {
 public:
  std::string path(const std::string& original) {
    const std::string processes = std::string(kKfdFolder) + "/proc/";
    if (original.starts_with(processes)) {
      const std::string_view id = util::base_name(util::parent_path(original));
      return processes + std::to_string(processes_.of(parse_index(id).value_or(0))) + "/" +
             std::string(util::base_name(original));
    }
    if (original.starts_with(kCgroups))
      return kCgroups + unnamed(util::parent_path(original).substr(std::string_view(kCgroups).size())) + "/" +
             std::string(util::base_name(original));
    return original;
  }

  std::string content(const std::string& path, const std::string& text) {
    if (path == "/proc/self/cgroup") {
      const std::string entry = util::header_value(text, "0");
      const std::string group = unnamed(entry.empty() ? "" : entry.substr(1));
      return entry.empty() ? "" : "0::" + (group.empty() ? "/" : group) + "\n";
    }
    if (!path.ends_with("/properties")) return text;
    std::string clean;
    for (const std::string_view line : util::split(text, "\n")) {
      const std::string key(line.substr(0, line.find(' ')));
      const auto id = key == "unique_id" || key == "hive_id" ? Properties(std::string(line)).id(key) : std::nullopt;
      if (id)
        clean += key + " " + std::to_string(serials_.of(*id)) + "\n";
      else if (key != "unique_id" && key != "hive_id")
        clean.append(line).append("\n");
    }
    return clean;
  }

  // A UUID in a mask, or the start of one, must go on naming its GPU.
  std::string mask(const std::string& value, const Host& host) {
    std::string clean;
    for (std::size_t start = 0; start <= value.size();) {
      const std::size_t end = std::min(value.find(',', start), value.size());
      clean += (start == 0 ? "" : ",") + token(value.substr(start, end - start), host);
      start = end + 1;
    }
    return clean;
  }

 private:
  static constexpr const char* kCgroups = "/sys/fs/cgroup";

  static std::string unnamed(std::string_view group) {
    std::string path;
    for (std::size_t depth = util::split(group, "/").size(); depth > 0; --depth) path += "/group";
    return path;
  }

  std::string token(const std::string& text, const Host& host) {
    const std::string wanted = util::lower(util::trim(text));
    if (!util::contains(wanted, "gpu-") || wanted == "gpu-xx") return text;
    for (const Gpu& gpu : host.gpus)
      if (util::lower(gpu.uuid).starts_with(wanted))
        return "GPU-" + to_hex(serials_.of(parse_hex(gpu.uuid.substr(4)).value_or(0)), 16);
    return "GPU-ffffffffffffffff";
  }

  Aliases serials_;
  Aliases processes_;
};

void put_octal(std::string& header, std::size_t offset, std::size_t digits, std::uint64_t value) {
  for (std::size_t i = digits; i > 0; --i, value >>= 3U) header[offset + i - 1] = static_cast<char>('0' + (value & 7U));
}

// POSIX ustar, written here because this folder links no library.
std::string tar_header(const std::string& path, const Entry& entry) {
  constexpr std::size_t kName = 100;
  constexpr std::size_t kPrefix = 155;
  const std::size_t cut = path.size() <= kName ? std::string::npos : path.find('/', path.size() - kName - 1);
  if (path.size() > kName && cut > kPrefix) throw util::Error("the path " + path + " is too long for a capture");
  std::string header(512, '\0');
  path.copy(header.data(), kName, cut + 1);
  if (cut != std::string::npos) path.copy(&header[345], cut);
  put_octal(header, 100, 7, entry.mode);
  put_octal(header, 108, 7, 0);
  put_octal(header, 116, 7, entry.group < 1U << 21U ? entry.group : 65534);
  put_octal(header, 124, 11, entry.content.size());
  put_octal(header, 136, 11, 946'684'800);  // tar warns of time 0
  header.replace(148, 8, 8, ' ');
  header[156] = path.ends_with('/') ? '5' : '0';
  header.replace(257, 5, "ustar").replace(263, 2, "00");
  std::uint64_t sum = 0;
  for (const char byte : header) sum += static_cast<unsigned char>(byte);
  put_octal(header, 148, 7, sum);
  return header;
}

std::string tar_of(const Entries& entries) {
  std::string archive;
  for (const auto& [path, entry] : entries) {
    archive += tar_header(path, entry) + entry.content;
    archive.resize((archive.size() + 511) / 512 * 512);
  }
  return archive + std::string(1024, '\0');
}

std::string variables_of(const Caller& caller, const Host& host, Anonymiser& anonymiser) {
  std::string script;
  for (const Mask& mask : host.masks)
    script += "export " + mask.variable + "=" + util::shell_quote(anonymiser.mask(mask.value, host)) + "\n";
  for (const auto& [name, value] : caller.variables)
    if (name == kOverride || name == "HSA_XNACK" || name == "HSA_ENABLE_SRAMECC" ||
        (name.starts_with(std::string(kOverride) + "_") && parse_index(name.substr(name.rfind('_') + 1)) &&
         name.rfind('_') == std::string_view(kOverride).size()))
      script += "export " + name + "=" + util::shell_quote(value) + "\n";
  return script;
}

}  // namespace

std::string capture(const Sysroot& root, const Caller& caller) {
  Entries entries;
  Anonymiser anonymiser;
  Sysroot watched = root;
  watched.observe([&](const std::string& path, const FileText& file) {
    if (file.error == 0 || file.denied())
      entries[anonymiser.path(path).substr(1)] = {anonymiser.content(path, file.text), file.denied() ? 0U : 0644U};
  });
  const Host host = read_host(watched, caller);
  read_links(watched, host);
  if (!host.has_topology) read_bare_cards(watched);

  const auto add_folder = [&](const std::string& path) { entries[path.substr(1) + "/"] = {.mode = 0755}; };
  const auto add_device = [&](const DeviceFile& file) {
    if (file.on_host) entries[file.path.substr(1)] = {.mode = file.mode, .group = file.group};
  };
  add_folder("/dev");
  if (const std::string processes = std::string(kKfdFolder) + "/proc"; root.numbered(processes)) add_folder(processes);
  add_device(host.kfd);
  add_device(host.dxg);
  for (const Gpu& gpu : host.gpus) {
    add_folder(node_folder(gpu.node));
    add_device(gpu.render);
  }
  entries["variables.sh"] = {variables_of(caller, host, anonymiser)};
  return tar_of(entries);
}

}  // namespace gfxstack::host
