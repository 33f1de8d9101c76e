#include "commands/lock/sources.hpp"

#include "base/util/lists.hpp"
#include "base/util/output_file.hpp"
#include "base/util/text.hpp"
#include "inputs/image/archive_reader.hpp"
#include "inputs/image/package.hpp"
#include "inputs/image/pipeline.hpp"
#include "inputs/spec/names.hpp"

namespace gfxstack::lock {
namespace {

std::string git(std::vector<std::string> arguments, const Access& access) {
  if (!util::find_program("git")) throw util::Error("pinning a repository needs git, which is not installed");
  arguments.insert(arguments.begin(), "git");
  const util::Completed completed = access.run(arguments);
  if (completed.status != 0) throw util::Error("git says: " + util::one_line(completed.errors, 400));
  return completed.output;
}

void make_repository(const util::Path& folder, const std::string& url, const Access& access) {
  git({"init", "--quiet", "--bare", folder}, access);
  git({"-C", folder, "remote", "add", "origin", url}, access);
}

// Only the history can tell what the start of a commit's name stands for.
std::string commit_starting_with(const std::string& start, const std::string& url, const Access& access) {
  const util::ScratchFolder scratch;
  make_repository(scratch.path(), url, access);
  git({"-C", scratch.path(), "fetch", "--quiet", "--filter=tree:0", "--tags", "origin"}, access);
  const std::string commits = git({"-C", scratch.path(), "rev-list", "--all"}, access);
  std::vector<std::string_view> found = util::split(commits, "\n");
  std::erase_if(found, [&](std::string_view commit) { return !commit.starts_with(start); });
  if (found.size() != 1)
    throw util::Error(url + " has " + util::count_of(found.size(), "commit") + " starting with " + start);
  return std::string(found[0]);
}

std::string commit_of(const std::string& url, const std::string& ref, const Access& access) {
  if (spec::is_commit(ref)) return ref;
  const std::string listing = git({"ls-remote", url}, access);
  std::map<std::string, std::string> commits;
  std::vector<std::string> names;
  for (const std::string_view line : util::split(listing, "\n")) {
    const std::vector<std::string_view> fields = util::split(line, "\t");
    if (fields.size() != 2) continue;
    // The commit of an annotated tag follows the tag itself.
    commits[util::replace_all(fields[1], "^{}", "")] = fields[0];
    for (const std::string_view start : {"refs/heads/", "refs/tags/"})
      if (fields[1].starts_with(start) && !fields[1].ends_with("^{}"))
        names.emplace_back(fields[1].substr(start.size()));
  }
  for (const char* start : {"", "refs/", "refs/tags/", "refs/heads/"})
    if (const auto found = commits.find(start + (ref.empty() ? "HEAD" : ref)); found != commits.end())
      return found->second;
  if (ref.size() >= 6 && ref.find_first_not_of("0123456789abcdef") == std::string::npos)
    return commit_starting_with(ref, url, access);
  const std::vector<std::string> close = util::nearest(ref, names);
  throw util::Error(url + " has no branch or tag '" + ref + "'",
                    close.empty() ? "" : "did you mean '" + close[0] + "'?");
}

// A file that is no archive has no members.
void visit_archive(const util::Path& file, const image::Visitor& visit) {
  const util::SourcePtr bytes = util::source_of(util::File::open(file));
  if (image::starts_zip(bytes->head(image::kTarBlock))) return image::ArchiveReader(bytes).visit_all(visit);
  image::Pipeline tar(util::producer_of(bytes), nullptr);
  if (image::starts_tar(tar.input().peek(image::kTarBlock)))
    image::ArchiveReader(tar.input(), image::ArchiveReader::Format::tar).visit_all(visit);
}

}  // namespace

spec::LockedComponent pin_source(const spec::Component& component, const spec::LockedComponent* earlier,
                                 Access& access) {
  spec::LockedComponent pin{
      .name = component.name, .git = component.git, .url = component.url, .sha256 = component.sha256};
  if (!pin.git.empty()) {
    pin.ref = component.ref;
    const bool is_same = earlier != nullptr && earlier->git == pin.git && earlier->ref == pin.ref;
    pin.commit = is_same ? earlier->commit : commit_of(pin.git, pin.ref, access);
  } else if (!pin.url.empty() && pin.sha256.empty()) {
    pin.sha256 = earlier != nullptr && earlier->url == pin.url ? earlier->sha256 : access.sha256_of(pin.url);
  }
  return pin;
}

void SourceFiles::fetch() {
  const util::Path folder = scratch_.emplace().path();
  if (!pin_.git.empty()) {
    make_repository(folder, pin_.git, access_);
    try {
      git({"-C", folder, "fetch", "--quiet", "--depth=1", "--filter=blob:none", "origin", pin_.commit}, access_);
    } catch (const util::Error&) {
      // Some servers give only what a branch or tag names.
      git({"-C", folder, "fetch", "--quiet", "--filter=blob:none", "--tags", "origin"}, access_);
    }
    git({"-C", folder, "cat-file", "-e", pin_.commit}, access_);
    return;
  }
  const std::string found = access_.sha256_of(pin_.url, folder / "archive");
  if (found != pin_.sha256) throw util::Error(pin_.url + " has the SHA-256 " + found + ", not " + pin_.sha256);
  std::vector<std::string> members;
  visit_archive(folder / "archive",
                [&](const image::Entry& entry, const util::Content* /*content*/) { members.push_back(entry.path); });
  if (members.empty()) return;
  top_folder_ = members[0].substr(0, members[0].find('/', 2) + 1);
  if (!std::ranges::all_of(members, [&](std::string_view member) { return member.starts_with(top_folder_); }))
    top_folder_ = members[0].starts_with("./") ? "./" : "";
}

std::optional<std::string> SourceFiles::read(const std::string& name) {
  const util::Path path = (util::Path(component_.subdirectory) / name).lexically_normal();
  if (!component_.path.empty()) {
    const util::Path file = spec_folder_ / component_.path / path;
    return std::filesystem::is_regular_file(file) ? std::optional(util::read_file(file)) : std::nullopt;
  }
  if (!scratch_) fetch();
  if (!pin_.git.empty()) {
    if (git({"-C", scratch_->path(), "ls-tree", pin_.commit, path}, access_).empty()) return std::nullopt;
    return git({"-C", scratch_->path(), "cat-file", "blob", pin_.commit + ":" + path.string()}, access_);
  }
  std::optional<std::string> text;
  visit_archive(scratch_->path() / "archive", [&](const image::Entry& entry, const util::Content* content) {
    if (content != nullptr && entry.path == top_folder_ + path.string())
      text = content->input.read(image::kLargestDocument);
  });
  return text;
}

}  // namespace gfxstack::lock
