#pragma once

// The trees and large files that a recipe makes, and what becomes of them.

#include <deque>
#include <map>

#include "commands/lint/packages.hpp"

namespace gfxstack::lint {

struct Removal {
  std::string pattern;  // a whole path, with * for what is unknown
  const Command* command = nullptr;
  Span span;
  bool is_recursive = false;
  bool is_inside = false;  // `find` deletes some of what is under it
  bool has_hit = false;    // it names something that was made, or something within that
};

struct Made {
  enum class Kind { clone, unpacked, download, copy, environment, folder, cache };

  Kind kind = Kind::folder;
  std::string path;
  Span span;
  std::size_t step = 0;
  std::size_t moment = 0;  // the number of commands before it
  const Removal* removal = nullptr;

  // Of a clone.
  std::string url;
  Argument ref;  // empty for the default branch
  bool has_submodules = false;
  const Command* stale_checkout = nullptr;  // which left its submodules behind

  bool is_source() const { return kind == Kind::clone || kind == Kind::unpacked; }
};

// A command that writes to the path, which `from` may have been the source of.
struct Placement {
  std::string path;
  std::string from;
  Span span;
  bool is_link = false;
};

class Files {
 public:
  Files(const dockerfile::Trace& trace, const std::vector<PythonCall>& python);
  Files(const Files&) = delete;
  Files& operator=(const Files&) = delete;

  // The nearest thing, other than a plain folder, that is or holds the path when the command runs.
  const Made* holding(std::string_view path, const Command& command, bool only_sources = false) const;
  // Whether a mount of the step hides it from the layer.
  bool is_mounted(const std::string& path, std::size_t step) const;
  // Whether some removal after the command could take it.
  bool may_be_removed(const std::string& path, const Command& after) const;

  // Returns whether what was made is surely still in the image at the end, given that it was there at `after`.
  bool stays(const Made& thing, const Command& after) const;

  std::deque<Made> made;
  std::deque<Removal> removals;
  std::vector<Placement> placements;

 private:
  Made* add(Made::Kind kind, const std::string& path, Span span, std::size_t step);
  void read_step(std::size_t step);
  void read(const Command& command);
  void read_git(const Command& command);
  void read_download(const Command& command);
  void read_unpacking(const Command& command);
  void read_copying(const Command& command);
  void read_find(const Command& command);
  void read_python(const PythonCall& call);
  void remove(const Command& command, const Argument& path, bool is_recursive, bool is_inside = false);

  const dockerfile::Trace& trace_;
  std::size_t moment_ = 0;
  std::map<std::string, Made*> present_;
  std::map<std::string, std::vector<Made*>, std::less<>> ever_;
};

bool is_within(std::string_view path, std::string_view folder);
bool is_archive(std::string_view path);

}  // namespace gfxstack::lint
