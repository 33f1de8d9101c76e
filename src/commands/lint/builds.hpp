#pragma once

// The commands that compile, and of what.

#include "commands/lint/files.hpp"
#include "domain/catalogue/recipe_facts.hpp"

namespace gfxstack::lint {

using Project = catalogue::RecipeFacts::Project;

struct Compilation {
  enum class Tool { hipcc, cmake, make, script, python };

  Tool tool = Tool::make;
  const Command* command = nullptr;
  Span span;
  std::string folder;
  const Made* source = nullptr;
  const Project* project = nullptr;
  bool installs = false;  // its result goes elsewhere
  bool is_editable = false;
};

std::vector<Compilation> compilations(const dockerfile::Trace& trace, const std::vector<PythonCall>& python,
                                      const Files& files, const catalogue::RecipeFacts& facts);

// Whether a git ref names what will not change: a commit, a tag, or what cannot be told.
bool is_pinned(std::string_view ref);

// Whether it is the name of an ARG that says which revision to build.
bool names_revision(std::string_view name);

}  // namespace gfxstack::lint
