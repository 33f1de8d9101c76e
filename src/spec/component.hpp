#pragma once

#include <string>
#include <vector>

#include "spec/values.hpp"

namespace gfxstack::spec {

enum class BuildKind { script, cmake, make };

struct Component {
  std::string name;
  util::Path path;
  BuildKind build = BuildKind::script;
  std::string prepare;
  std::string script;
  std::vector<std::string> args;
  Pairs env;
  std::vector<std::string> build_packages;
  std::string prefix = "/usr/local";
};

std::vector<Component> read_components(const Field& tables);

}  // namespace gfxstack::spec
