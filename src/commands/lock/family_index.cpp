#include "commands/lock/family_index.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <optional>

#include "base/util/lists.hpp"
#include "base/util/names.hpp"
#include "base/util/parallel.hpp"
#include "base/util/text.hpp"
#include "domain/python/device_wheels.hpp"
#include "domain/python/requirement.hpp"
#include "inputs/spec/names.hpp"

namespace gfxstack::lock {
namespace {

constexpr std::uint64_t kLargestPage = 64 * util::kMiB;
constexpr std::size_t kMostConnections = 8;

struct Fetched {
  std::string address;  // after redirects
  std::vector<Link> links;
};

// Nothing if the index does not have it. AMD's answers 403 for that.
std::optional<Fetched> fetch_page(const std::string& address, Access& access) {
  if (address.starts_with("file://")) {
    const util::Path file = net::percent_decode(address.substr(7)) + "index.html";
    if (!std::filesystem::exists(file)) return std::nullopt;
    return Fetched{address, links_in(util::read_file(file, kLargestPage))};
  }
  net::Download download = access.download(address, {"Accept: text/html"});
  try {
    const std::string html = download.read_all(kLargestPage);
    return Fetched{download.answering_url().text(), links_in(html)};
  } catch (const net::StatusError& error) {
    if (error.status() == 403 || error.status() == 404) return std::nullopt;
    throw util::Error(error.what(), error.status() == 401 ? "give its credentials in the address or in ~/.netrc" : "");
  }
}

bool is_archive(std::string_view file) { return file.ends_with(".whl") || file.ends_with(".tar.gz"); }

bool is_build(const Link& link, const std::string& build) {
  const std::string_view local = python::local_version(link.file);
  const std::size_t at = local.substr(0, local.find('-')).find(build);
  if (at == std::string_view::npos) return false;
  // rocm7.1 is not rocm7.14.
  return build == "rocm" ||
         std::isdigit(static_cast<unsigned char>(link.file[link.file.size() - local.size() + at + build.size()])) == 0;
}

std::vector<std::string> guessed_names(const std::string& url, const python::TorchFamily& family,
                                       const catalogue::PythonStacks& stacks, const std::vector<gpu::Gpu>& gpus) {
  std::vector<std::string> names = family.members();
  std::erase_if(names, [](const std::string& name) { return util::contains(name, "*"); });
  for (const std::string& pattern : stacks.unlisted) {
    for (const gpu::Gpu& gpu : gpus) {
      const std::string name = util::replace_all(pattern, "@GPU@", gpu.target.processor);
      util::add_once(names, util::normal_name(util::replace_all(name, "@LEAF@", util::base_name(url))));
    }
  }
  return names;
}

void write_page(const util::Path& folder, const std::string& body) {
  util::make_folders(folder);
  util::write_file(folder / "index.html", "<!DOCTYPE html>\n<html>" + body + "</html>\n");
}

}  // namespace

std::vector<Link> links_in(std::string_view html) {
  std::vector<Link> links;
  const std::string lower = util::lower(html);
  for (std::size_t start = 0; (start = lower.find("<a", start)) != std::string::npos;) {
    const std::size_t end = lower.find("</a>", start);
    if (end == std::string::npos) break;
    const std::size_t href = std::string_view(lower).substr(start, end - start).find("href=");
    if (href != std::string_view::npos) {
      const std::vector<std::string_view> words =
          util::split(html.substr(start + href + 5, end - start - href - 5), "\"'> ");
      std::string_view address = words.empty() ? "" : words[0].substr(0, words[0].find_first_of("#?"));
      if (address.ends_with('/')) address.remove_suffix(1);
      links.push_back(
          {net::percent_decode(util::base_name(address)), std::string(html.substr(start, end + 4 - start))});
    }
    start = end;
  }
  return links;
}

void FamilyIndex::fetch(const std::string& url, const python::TorchFamily& family,
                        const catalogue::PythonStacks& stacks, const std::vector<gpu::Gpu>& gpus, Access& access) {
  const Fetched root = fetch_page(url + "/", access).value_or(Fetched());
  std::vector<std::string> processors;
  for (const gpu::Gpu& gpu : gpus) util::add_once(processors, gpu.target.processor);
  std::vector<std::string> names;
  for (const Link& link : root.links) {
    const std::string name =
        util::normal_name(is_archive(link.file) ? link.file.substr(0, link.file.find('-')) : link.file);
    if (!spec::is_project_name(name) || !family.is_member(name)) continue;
    if (python::is_device_wheel_of_others(name, processors)) {
      util::add_once(of_other_gpus_, name);
    } else if (is_archive(link.file)) {
      pages_[name].base = root.address;
      pages_[name].links.push_back(link);
    } else {
      util::add_once(names, name);
    }
  }
  if (names.empty() && pages_.empty()) names = guessed_names(url, family, stacks, gpus);

  std::vector<std::optional<Fetched>> pages(names.size());
  std::atomic<bool> cancelled{false};
  util::run_in_parallel(names.size(), kMostConnections, cancelled,
                        [&](std::size_t i) { pages[i] = fetch_page(url + "/" + names[i] + "/", access); });
  for (std::size_t i = 0; i < names.size(); ++i)
    if (pages[i] && !pages[i]->links.empty()) pages_[names[i]] = {pages[i]->address, pages[i]->links};
}

bool FamilyIndex::has_device_wheels() const {
  return !of_other_gpus_.empty() ||
         std::ranges::any_of(pages_, [](const auto& page) { return util::glob_match("*-device-*", page.first); });
}

bool FamilyIndex::has_build(const std::string& name, const std::string& build) const {
  return has(name) &&
         std::ranges::any_of(pages_.at(name).links, [&](const Link& link) { return is_build(link, build); });
}

void FamilyIndex::keep_build(const std::string& name, const std::string& build) {
  if (!has(name)) return;
  std::erase_if(pages_[name].links, [&](const Link& link) { return !is_build(link, build); });
  if (pages_[name].links.empty()) pages_.erase(name);
}

void FamilyIndex::write(const util::Path& folder, const std::vector<Provided>& provided) const {
  util::make_folders(folder);
  for (const auto& [name, page] : pages_) {
    std::string body =
        fmt::format("<head><base href=\"{}\"></head><body>\n", util::replace_all(page.base, "\"", "%22"));
    for (const Link& link : page.links) body += link.anchor + "\n";
    write_page(folder / name, body + "</body>");
  }
  // uv is told their metadata and a hash, and so never opens these files.
  for (const Provided& package : provided) {
    const std::string file = fmt::format("{}-{}-py3-none-any.whl", util::replace_all(package.name, "-", "_"),
                                         util::replace_all(package.version, "-", "."));
    write_page(folder / package.name, fmt::format("<body><a href=\"{0}#sha256={1:064}\">{0}</a></body>", file, 0));
    util::write_file(folder / package.name / file, "");
  }
}

}  // namespace gfxstack::lock
