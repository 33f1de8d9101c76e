#include "commands/render/component_script.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "commands/render/shell.hpp"

namespace gfxstack::render {
namespace {

using Lines = std::vector<std::string>;
using spec::BuildKind;
using spec::Component;

std::string without_last_line_feeds(std::string text) {
  while (text.ends_with('\n')) text.pop_back();
  return text;
}

std::string prefix_variable(const Component& component) {
  std::string name = component.name + "_PREFIX";
  for (char& c : name) c = std::isalnum(static_cast<unsigned char>(c)) != 0 ? static_cast<char>(std::toupper(c)) : '_';
  return std::isdigit(static_cast<unsigned char>(name[0])) != 0 ? "_" + name : name;
}

Lines exports_for_needs(const std::vector<const Component*>& needs) {
  Lines lines;
  Lines prefixes{"/usr", "/usr/local"};
  for (const Component* need : needs) {
    if (need->is_wheel()) continue;
    lines.push_back(export_line(prefix_variable(*need), need->prefix));
    if (util::has(prefixes, need->prefix)) continue;
    prefixes.push_back(need->prefix);
    for (const auto& [name, folder] : {std::pair<std::string, std::string>("PATH", "/bin"),
                                       {"CPATH", "/include"},
                                       {"LIBRARY_PATH", "/lib"},
                                       {"PKG_CONFIG_PATH", "/lib/pkgconfig"},
                                       {"CMAKE_PREFIX_PATH", ""}})
      lines.push_back(export_line(name, need->prefix + folder + ":${" + name + "}"));
  }
  return lines;
}

Lines exports_of(const Component& component, const ScriptContext& context) {
  Lines lines = exports_for_needs(context.needs);
  if (!context.rocm_version.empty()) lines.push_back(export_line("ROCM_VERSION", context.rocm_version));
  if (component.build == BuildKind::make) util::append(lines, context.gpus.make_exports());
  if (const spec::CatalogueFacts& known = component.known; !known.target_variable.empty())
    lines.push_back(
        export_line(known.target_variable, context.gpus.value_of(known.target_variable, known.target_separator)));
  for (const std::string& name : component.secrets)
    lines.push_back(fmt::format("export {0}=\"$(cat /run/secrets/{0})\"", name));
  for (const auto& [name, value] : component.env) {
    // With no lock the version is not known, and the project's own stands.
    if (util::contains(value, "@VERSION@") && context.version.empty()) continue;
    lines.push_back(export_line(name, util::replace_all(value, "@VERSION@", context.version)));
  }
  if (component.debug) {
    for (const std::string name : {"CFLAGS", "CXXFLAGS"})
      lines.push_back(fmt::format("export {0}=\"${{{0}:--O2}} -g\"", name));
    lines.emplace_back(R"(export HIPCC_COMPILE_FLAGS_APPEND="${HIPCC_COMPILE_FLAGS_APPEND:-} -g" STRIP=true)");
  }
  return lines;
}

std::string arguments_of(const Component& component) {
  std::string text;
  if (const spec::CatalogueFacts& known = component.known; known.passes_targets)
    text += fmt::format(" {0}{1}=\"${1}\"", component.build == BuildKind::cmake ? "-D" : "", known.target_variable);
  for (const std::string& argument : component.args) text += " " + literal_word(argument);
  return text;
}

Lines cmake_lines(const Component& component, const GpuList& gpus) {
  Lines lines{
      // Targets that link to hip::device need a C++ compiler that knows HIP.
      fmt::format(R"(CXX="${{CXX:-hipcc}}" cmake -S . -B /src/.build -DCMAKE_BUILD_TYPE={} \)",
                  component.debug ? "RelWithDebInfo" : "Release"),
      R"(  -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_INSTALL_LIBDIR=lib --no-warn-unused-cli \)",
      "  " + util::join(gpus.cmake_arguments(), " ") + arguments_of(component),
      R"(cmake --build /src/.build --parallel "$JOBS")",
      "cmake --install /src/.build",
  };
  // Where the components that need this one can see it.
  if (component.keep_source.empty()) lines.emplace_back("[ -e build ] || mv /src/.build build");
  return lines;
}

Lines make_lines(const Component& component) {
  const std::string arguments = R"(PREFIX="$PREFIX" prefix="$PREFIX")" + arguments_of(component);
  return {R"(make -j"$JOBS" )" + arguments, "make install " + arguments};
}

Lines autotools_lines(const Component& component) {
  return {"make-configure", R"(./configure --prefix="$PREFIX" --libdir="$PREFIX/lib")" + arguments_of(component),
          R"(make -j"$JOBS")", "make install"};
}

Lines script_lines(const Component& component) {
  const std::string arguments = arguments_of(component);
  if (arguments.empty()) return {without_last_line_feeds(component.script)};
  return {"set --" + arguments, without_last_line_feeds(component.script)};
}

Lines wheel_lines(const Component& component) {
  if (component.script.empty() && !component.keep_source.empty()) {
    return {
        "had_build=$(ls -d build 2>/dev/null || true)",
        "pip-run install --verbose --no-build-isolation --no-deps --no-compile --editable ." + arguments_of(component),
        R"([ -n "$had_build" ] || rm -rf build)"};
  }
  Lines lines{R"(pip-run wheel --verbose --no-build-isolation --no-deps --wheel-dir "$WHEELS" .)" +
              arguments_of(component)};
  if (!component.script.empty()) lines = {"(", util::join(script_lines(component), "\n"), ")"};
  lines.emplace_back(R"(pip-run install --no-deps --no-compile --force-reinstall "$WHEELS"/*.whl)");
  return lines;
}

Lines build_lines(const Component& component, const GpuList& gpus) {
  switch (component.build) {
    case BuildKind::script:
      return script_lines(component);
    case BuildKind::cmake:
      return cmake_lines(component, gpus);
    case BuildKind::make:
      return make_lines(component);
    case BuildKind::autotools:
      return autotools_lines(component);
    case BuildKind::wheel:
      return wheel_lines(component);
    case BuildKind::none:
      break;
  }
  return {"true"};
}

}  // namespace

std::string component_script(const Component& component, const ScriptContext& context) {
  Lines lines = exports_of(component, context);
  if (!component.subdirectory.empty()) lines.push_back("cd ./" + component.subdirectory);
  // In a subshell, so that its `cd` does not move the build.
  for (const std::string& prepare : component.prepare)
    util::append(lines, {"(", without_last_line_feeds(prepare), ")"});
  util::append(lines, build_lines(component, context.gpus));
  for (const std::string& library : component.replaces) {
    lines.push_back(fmt::format(
        R"(compgen -G "$PREFIX/lib*/{0}.so*" >/dev/null || {{ echo "{1} is to replace {0}, but installed none" >&2; exit 1; }})",
        library, component.name));
  }
  return util::join(lines, "\n");
}

}  // namespace gfxstack::render
