#pragma once

// What calls of package managers ask for.

#include <optional>

#include "commands/lint/options.hpp"
#include "domain/catalogue/recipe_facts.hpp"

namespace gfxstack::lint {

struct NamedPackage {
  std::string name;  // in its normal form; empty if it cannot be told
  std::string extras;
  std::string specifier;  // "==2.9.1+rocm6.4"
  std::string url;
  std::string path;  // of a wheel or a source tree
  bool is_editable = false;
  Span span;

  bool is_from_index() const { return url.empty() && path.empty(); }
};

// Of pip or uv.
struct PythonCall {
  const Command* command = nullptr;
  bool is_uv = false;
  std::string verb;  // "install", "uninstall", "wheel", ...; uv's own `sync` is "project-sync"
  Options options;
  std::vector<NamedPackage> wanted;
  std::vector<Argument> index;  // none or one, from the options, the variables or an earlier `pip config`
  std::vector<Argument> other_sources;
  bool has_constraints = false;
  bool has_unseen = false;  // requirements that a file or an unknown word holds

  bool installs() const { return verb == "install" && !options.has({"--dry-run"}); }
  bool reinstalls() const { return options.has({"--force-reinstall", "--reinstall", "--ignore-installed", "-I"}); }
  bool upgrades() const { return options.has({"--upgrade", "-U", "-qU"}); }
  const NamedPackage* find(std::string_view name) const;
};

// Of apt, dnf or zypper.
struct SystemCall {
  const Command* command = nullptr;
  std::string verb;  // "install", "remove", "update", ...
  Options options;
  std::vector<Argument> packages;
};

std::vector<PythonCall> python_calls(const dockerfile::Trace& trace, const catalogue::RecipeFacts& facts);
std::vector<SystemCall> system_calls(const dockerfile::Trace& trace);

bool is_python(std::string_view program);
// Whether an index, a list of files or a file is of ROCm builds.
bool is_rocm_source(std::string_view url);

}  // namespace gfxstack::lint
