#pragma once

// Where torch and its companions come from.

#include <set>
#include <string>
#include "base/util/version.hpp"
#include "commands/lint/subject.hpp"

namespace gfxstack::lint {

// Where a call of pip or uv would take torch from, from the safest to the worst.
enum class Source { rocm, unsure, mixed, general, cuda };

Source source_of(const PythonCall& call);

// Returns whether a file, a local version or a constraint decides which build the call installs.
bool is_held(const NamedPackage& wanted, const PythonCall& call);

// Follows what is installed as the calls of pip go by.
class Environment {
 public:
  explicit Environment(const Subject& subject);

  bool has(const std::string& name) const { return has_.contains(name); }
  // Returns whether the only torch is in the call's own --prefix or --target, where pip does not look for it.
  bool hides_torch(const PythonCall& call) const;
  // Returns the first script that ran before the call and may have installed anything, or null.
  const Command* script_before(const PythonCall& call) const {
    return script_ != nullptr && script_ < call.command ? script_ : nullptr;
  }
  bool may_have(const std::string& name, const PythonCall& call) const {
    return has(name) || call.command->step >= unseen_from_;
  }

  // Returns whether pip would leave what is there.
  bool satisfies(const NamedPackage& wanted, const PythonCall& call) const;
  bool brings_torch(const NamedPackage& wanted, const PythonCall& call) const;
  void apply(const PythonCall& call);

 private:
  const Subject& subject_;
  std::set<std::string> has_;
  util::Version torch_of_base_;
  const Command* script_ = nullptr;
  std::string staged_torch_;                     // the folder of the only torch, if that is off the path
  std::size_t unseen_from_ = std::string::npos;  // the first step that may install what the recipe does not name
};

}  // namespace gfxstack::lint
