#include "stack/component_script.hpp"

#include "stack/shell.hpp"
#include "util/text.hpp"

namespace gfxstack::stack {
namespace {

std::string arguments_of(const spec::Component& component) {
  std::string text;
  for (const std::string& argument : component.args) text += " " + literal_word(argument);
  return text;
}

std::vector<std::string> cmake_lines(const spec::Component& component, const GpuList& gpus) {
  return {
      // Targets that link to hip::device need a C++ compiler that knows HIP.
      R"(CXX="${CXX:-hipcc}" cmake -S . -B /src/.build -DCMAKE_BUILD_TYPE=Release \)",
      R"(  -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_INSTALL_LIBDIR=lib --no-warn-unused-cli \)",
      "  " + util::join(gpus.cmake_arguments(), " ") + arguments_of(component),
      R"sh(cmake --build /src/.build --parallel "$(nproc)")sh",
      "cmake --install /src/.build",
  };
}

std::vector<std::string> make_lines(const spec::Component& component) {
  const std::string arguments = R"(PREFIX="$PREFIX" prefix="$PREFIX")" + arguments_of(component);
  return {R"sh(make -j"$(nproc)" )sh" + arguments, "make install " + arguments};
}

std::string without_last_line_feeds(std::string text) {
  while (text.ends_with('\n')) text.pop_back();
  return text;
}

}  // namespace

std::string component_script(const spec::Component& component, const GpuList& gpus) {
  std::vector<std::string> lines;
  if (component.build == spec::BuildKind::make) lines = gpus.make_exports();
  for (const auto& [name, value] : component.env) lines.push_back(export_line(name, value));
  if (!component.prepare.empty()) {
    // In a subshell, so that its `cd` does not move the build.
    lines.insert(lines.end(), {"(", without_last_line_feeds(component.prepare), ")"});
  }
  std::vector<std::string> build;
  switch (component.build) {
    case spec::BuildKind::script:
      build = {without_last_line_feeds(component.script)};
      break;
    case spec::BuildKind::cmake:
      build = cmake_lines(component, gpus);
      break;
    case spec::BuildKind::make:
      build = make_lines(component);
      break;
  }
  lines.insert(lines.end(), build.begin(), build.end());
  return util::join(lines, "\n");
}

}  // namespace gfxstack::stack
