#include "commands/render/context.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/codec/content_hash.hpp"
#include "base/util/error.hpp"
#include "base/util/interrupt.hpp"
#include "base/util/lists.hpp"
#include "base/util/output_file.hpp"
#include "base/util/text.hpp"

namespace gfxstack::render {
namespace {

namespace fs = std::filesystem;

// Lists what was written at the top of a context, and so may be replaced.
constexpr std::string_view kManifest = ".gfxstack-context";

// make goes by the time.
void copy_with_time(const util::Path& from, const util::Path& to) {
  fs::copy_file(from, to);
  fs::last_write_time(to, fs::last_write_time(from));
}

void copy_tree(const util::Path& from, const util::Path& to, const std::set<util::Path>& left_out) {
  util::make_folders(to);
  for (const fs::directory_entry& entry : fs::directory_iterator(from)) {
    util::throw_if_interrupted();
    const util::Path target = to / entry.path().filename();
    if (entry.path().filename() == ".git" || left_out.contains(entry.path())) continue;
    if (entry.is_directory() && !entry.is_symlink()) {
      if (!fs::exists(entry.path() / kManifest)) copy_tree(entry.path(), target, left_out);
    } else if (fs::exists(fs::symlink_status(target))) {
      continue;  // one component's folder lies inside another's
    } else if (entry.is_symlink()) {
      fs::copy_symlink(entry.path(), target);
    } else if (entry.is_regular_file()) {
      copy_with_time(entry.path(), target);
    }
  }
}

std::vector<std::string> names_in(const util::Path& folder) {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

void add_to_fingerprint(const util::Path& path, codec::ContentHasher& hasher) {
  const fs::file_status status = fs::symlink_status(path);
  hasher.update(fmt::format("/{}/{}/", static_cast<int>(status.type()), static_cast<unsigned>(status.permissions())));
  if (fs::is_symlink(status)) {
    hasher.update(fs::read_symlink(path).string());
  } else if (fs::is_directory(status)) {
    for (const std::string& name : names_in(path)) {
      hasher.update(name);
      add_to_fingerprint(path / name, hasher);
    }
    hasher.update("/end/");
  } else if (fs::is_regular_file(status)) {
    const util::File file = util::File::open(path);
    std::vector<char> buffer(std::min<std::uint64_t>(file.size() + 1, 1U << 18U));
    while (const std::size_t count = file.read(buffer)) hasher.update({buffer.data(), count});
  }
}

}  // namespace

void require_source(const Source& source) {
  if (source.on_disk.empty())
    throw util::Error(source.user + " needs " + source.in_context.filename().string() + ", which is not installed");
  std::error_code ignored;
  if (fs::is_directory(source.on_disk, ignored) ||
      (!source.must_be_folder && fs::is_regular_file(source.on_disk, ignored)))
    return;
  throw util::Error(
      source.user + " has no " + (source.must_be_folder ? "folder" : "file") + " at " + source.on_disk.string(),
      "a path starts from the spec's folder");
}

void require_sources(const Plan& plan, bool private_too) {
  for (const Source& source : plan.sources)
    if (private_too || !source.is_private) require_source(source);
}

std::string fingerprint_of(const util::Path& path) {
  codec::ContentHasher hasher;
  if (std::error_code ignored; fs::exists(path, ignored)) add_to_fingerprint(fs::canonical(path), hasher);
  return fmt::format("{:016x}", hasher.finish());
}

void write_context(const Plan& plan, const util::Path& folder, const std::vector<util::Path>& left_out) {
  require_sources(plan);
  util::make_folders(folder);
  util::write_file(folder / "Containerfile", plan.containerfile());
  for (const auto& [name, text] : plan.written) {
    util::make_folders((folder / name).parent_path());
    util::write_file(folder / name, text);
    // The image keeps the mode, which must not follow the builder's umask.
    fs::permissions(folder / name, static_cast<fs::perms>(util::has(plan.programs, name) ? 0755 : 0644));
  }
  std::vector<util::Path> resolved{fs::canonical(folder)};
  for (const util::Path& path : left_out) resolved.push_back(fs::weakly_canonical(fs::absolute(path)));
  for (const util::Path& path : plan.left_out) resolved.push_back(fs::canonical(path));
  for (const Source& source : plan.sources)
    if (source.is_private) resolved.push_back(fs::canonical(source.on_disk));
  for (const Source& source : plan.sources) {
    const util::Path target = folder / source.in_context;
    try {
      if (fs::is_directory(source.on_disk)) {
        std::set<util::Path> skipped(resolved.begin(), resolved.end());
        skipped.insert(source.left_out.begin(), source.left_out.end());
        copy_tree(fs::canonical(source.on_disk), target, skipped);
      } else if (!fs::exists(fs::symlink_status(target))) {
        util::make_folders(target.parent_path());
        copy_with_time(source.on_disk, target);
      }
    } catch (const fs::filesystem_error& error) {
      throw util::Error("cannot copy " + error.path1().string() + " for " + source.user + ": " +
                        error.code().message());
    }
  }
}

void export_context(const Plan& plan, const util::Path& spec_file, const util::Path& folder) {
  require_sources(plan);
  const util::Path destination = util::real_path(folder);
  if (!fs::exists(destination)) {
    util::make_folders(destination.parent_path());
    const util::PendingOutput pending(destination);
    write_context(plan, pending.path(), {pending.path().parent_path()});
    util::write_file(pending.path() / kManifest, util::join(names_in(pending.path()), "\n") + "\n");
    pending.commit();
    return;
  }

  const bool is_context = fs::is_directory(destination) && fs::exists(destination / kManifest);
  if (!is_context && !(fs::is_directory(destination) && fs::is_empty(destination))) {
    throw util::Error(folder.string() + " exists, and is not a context that gfxstack wrote",
                      "name a new or empty folder, or redirect the output of `gfxstack render` to a file");
  }
  // The folder itself stays, with the base's archive and whatever else was added to it.
  const std::string earlier = is_context ? util::read_file(destination / kManifest) : "";
  const std::vector<std::string_view> replaceable = util::split(earlier, "\n");
  for (const std::string_view name : replaceable) {
    const auto is_replaced = [&](const util::Path& input) {
      return !input.empty() && util::lies_within(input, destination / name);
    };
    if (is_replaced(spec_file) || std::ranges::any_of(plan.sources, is_replaced, &Source::on_disk))
      throw util::Error("writing " + folder.string() + " would replace the spec or its sources", "name another folder");
  }
  const util::ScratchFolder scratch(destination);
  const util::Path fresh = scratch.path() / "context";
  write_context(plan, fresh, {destination});
  const std::vector<std::string> names = names_in(fresh);
  for (const std::string& name : names) {
    if (fs::exists(destination / name) && std::ranges::count(replaceable, name) == 0)
      throw util::Error((folder / name).string() + " is in the way, and gfxstack did not write it");
  }
  util::write_file_atomically(destination / kManifest, util::join(names, "\n") + "\n");
  for (const std::string& name : names_in(destination))
    if (std::ranges::count(replaceable, name) > 0) fs::rename(destination / name, scratch.path() / ("old-" + name));
  for (const std::string& name : names) fs::rename(fresh / name, destination / name);
}

}  // namespace gfxstack::render
