#include "inputs/spec/requirements.hpp"

#include <fmt/core.h>

#include <span>

#include "base/codec/digest.hpp"
#include "base/util/encoding.hpp"
#include "base/util/error.hpp"
#include "base/util/lists.hpp"
#include "base/util/names.hpp"
#include "base/util/output_file.hpp"
#include "base/util/text.hpp"
#include "domain/python/requirement.hpp"
#include "inputs/spec/names.hpp"

namespace gfxstack::spec {
namespace {

// pip takes what follows " #" for a comment and what follows " -" for options, and replaces ${NAME}.
bool says_more_than_a_requirement(std::string_view line) {
  return line.find_first_of("$\\`") != std::string_view::npos || util::contains(line, " #") ||
         util::contains(line, " -") || util::printable(line) != line;
}

void add_requirement(std::string_view text, const util::Path& from, Logins& logins, Requirements& into) {
  std::string line(util::trim(text));
  if (const std::size_t scheme = line.find("://"); scheme != std::string::npos) {
    const std::size_t start = line.find_last_of(" @", scheme) + 1;
    const std::size_t length = line.substr(start).find(' ');
    line.replace(start, length, without_login(line.substr(start, length), logins));
  } else if (line.ends_with(".whl")) {
    const util::Path wheel(
        util::trim(std::string_view(line).substr(line.find(" @ ") == std::string::npos ? 0 : line.find(" @ ") + 3)));
    if (!is_plain_path(wheel.filename().string())) throw util::Error("'" + line + "' is not the name of a wheel");
    util::add_once(into.wheels, (from / wheel).lexically_normal());
    return;
  } else if (util::contains(line.substr(0, line.find(';')), "/") || line.starts_with('.')) {
    throw util::Error("'" + line + "' is a local path, but no wheel", "build a local project as a component");
  }
  if (!is_project_name(line.substr(0, 1)) || says_more_than_a_requirement(line))
    throw util::Error("'" + line + "' is not a requirement", "write NAME, NAME[EXTRA]>=VERSION or NAME @ ADDRESS");
  util::add_once(into.lines, line);
}

// `options` is what follows the requirement on its line: --hash=sha256:DIGITS, any number of times.
void add_hashes(std::string_view requirement, std::string_view options, Hashes& hashes) {
  if (options.empty()) return;
  const bool is_file = requirement.ends_with(".whl") && !util::contains(requirement, "@");
  const std::string name =
      python::Requirement::parse(is_file ? util::split(util::base_name(requirement), "-").at(0) : requirement).name;
  if (!is_project_name(name)) throw util::Error("a requirement with a hash needs a name", "write NAME @ ADDRESS");
  for (const std::string_view word : util::split(options, " =")) {
    if (word == "--hash") continue;
    const std::string digest = util::lower(word);
    if (!digest.starts_with("sha256:") || !codec::is_digest(digest))
      throw util::Error("'" + std::string(word) + "' is not a hash that can be checked", "write --hash=sha256:DIGITS");
    hashes.sha256_by_name[name].emplace(codec::digest_hex(digest));
  }
}

class FileReader {
 public:
  FileReader(util::Path folder, Logins& logins) : folder_(std::move(folder)), logins_(logins) {}

  void read(const util::Path& file, Requirements& into) {
    if (++files_ > kMostRequirementFiles)
      throw util::Error(
          fmt::format("more than {} files are included; does one include itself?", kMostRequirementFiles));
    // pip ends a line at a lone carriage return too.
    const std::string text =
        util::replace_all(util::with_plain_encoding(util::read_file(folder_ / file), file.string()), "\r", "\n") + "\n";
    into.files.push_back(util::real_path(folder_ / file));
    const std::size_t earlier_logins = logins_.size();
    std::string joined;
    unsigned number = 0;
    for (std::string_view rest = text; !rest.empty(); rest.remove_prefix(rest.find('\n') + 1)) {
      ++number;
      const std::string line = " " + util::replace_all(rest.substr(0, rest.find('\n')), "\t", " ");
      joined += util::trim(std::string_view(line).substr(0, line.find(" #")));
      if (joined.ends_with('\\') && rest.size() > line.size()) {
        joined.back() = ' ';
        continue;
      }
      try {
        if (!util::trim(joined).empty()) read_line(util::trim(joined), file.parent_path(), into);
      } catch (const util::Error& error) {
        if (files_ > kMostRequirementFiles) throw;
        throw error.within(fmt::format("{}:{}", file.string(), number));
      }
      joined.clear();
    }
    for (Login& login : std::span(logins_).subspan(earlier_logins))
      if (login.file.empty()) login.file = folder_ / file;
  }

 private:
  void read_line(std::string_view line, const util::Path& from, Requirements& into) {
    if (!line.starts_with('-')) {
      const std::string_view requirement = line.substr(0, line.find(" --hash"));
      add_requirement(requirement, from, logins_, into);
      return add_hashes(requirement, line.substr(requirement.size()), into.hashes);
    }
    const std::string_view option = line.substr(0, line.starts_with("--") ? line.find_first_of(" =") : 2);
    std::string_view value = util::trim(line.substr(option.size()));
    if (value.starts_with('=')) value.remove_prefix(1);
    const auto is = [&](std::string_view brief, std::string_view full) { return option == brief || option == full; };
    const auto address = [&] {
      std::string plain = without_login(value, logins_);
      return plain.erase(plain.find_last_not_of('/') + 1);
    };
    if (is("-r", "--requirement")) {
      read(from / value, into);
    } else if (is("-c", "--constraint")) {
      std::swap(into.lines, into.constraints);
      read(from / value, into);
      std::swap(into.lines, into.constraints);
    } else if (is("-e", "--editable")) {
      add_requirement(value, from, logins_, into);
    } else if (is("-i", "--index-url")) {
      const std::string index = address();
      if (!into.index.empty() && into.index != index)
        throw util::Error("another index is named already: " + into.index, "make one of them an --extra-index-url");
      into.index = index;
    } else if (option == "--extra-index-url") {
      into.extra_indexes.push_back(address());
    } else if (is("-f", "--find-links")) {
      into.find_links.push_back(address());
    } else if (option == "--require-hashes") {
      into.hashes.are_required = true;
    } else if (option != "--prefer-binary") {
      throw util::Error(fmt::format("the option {} is not supported", option),
                        "a file can have -r, -c, -e, -f, -i, --extra-index-url, --hash and --require-hashes");
    }
  }

  util::Path folder_;
  Logins& logins_;
  std::size_t files_ = 0;
};

}  // namespace

std::string plain_requirement(std::string_view line, Logins& logins) {
  Requirements read;
  add_requirement(line, "", logins, read);
  if (read.lines.empty()) throw util::Error("'" + std::string(line) + "' is a local wheel");
  return read.lines[0];
}

void read_requirement_list(const Field& list, Logins& logins, Requirements& into) {
  for (const Field& item : list.items()) {
    const std::string line = item.line();
    try {
      add_requirement(line, "", logins, into);
    } catch (const util::Error& error) {
      item.refuse(error.what(), error.help());
    }
  }
}

void read_requirements_file(const util::Path& folder, const util::Path& file, Logins& logins, Requirements& into) {
  FileReader(folder, logins).read(file, into);
}

}  // namespace gfxstack::spec
