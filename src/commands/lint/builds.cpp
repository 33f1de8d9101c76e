#include "commands/lint/builds.hpp"

#include <algorithm>

#include "base/util/text.hpp"

namespace gfxstack::lint {
namespace {

using dockerfile::path_in;
using Tool = Compilation::Tool;

bool has_word(const Command& command, Names words) {
  return std::ranges::any_of(arguments_of(command), [&](const Argument& word) { return is_one_of(word.text, words); });
}

std::optional<Compilation> cmake_call(const Command& command) {
  const Options options(arguments_of(command), {"-S", "-B", "-G", "-D", "-C", "--build", "--install", "--preset"});
  if (options.has({"--version", "-E", "-P", "--help"})) return std::nullopt;
  const bool configures = !options.has({"--build", "--install"});
  const std::string given = options.value({"-S", "--build", "--install"});
  return Compilation{.tool = configures ? Tool::cmake : Tool::make,
                     .folder = path_in(command.folder, given.empty() && configures ? options.operand(0) : given),
                     .installs = options.has({"--install"}) || has_word(command, {"install"})};
}

std::optional<Compilation> plain_call(const Command& command) {
  const std::string& program = command.program;
  if (has_word(command, {"--version", "--help"})) return std::nullopt;
  if (program == "cmake") return cmake_call(command);
  if (program == "hipcc") return Compilation{.tool = Tool::hipcc, .folder = command.folder};
  if (is_one_of(program, {"make", "gmake", "ninja"}) && !(command.words.size() == 2 && has_word(command, {"clean"})))
    return Compilation{.folder = path_in(command.folder, Options(arguments_of(command), {"-C"}).value({"-C"})),
                       .installs = has_word(command, {"install", "install/strip"})};
  if (is_one_of(program, {"configure", "install.sh", "build.sh"}))
    return Compilation{.tool = Tool::script,
                       .folder = path_in(command.folder, util::parent_path(command.words[0].text)),
                       .installs = program == "install.sh" && (mentions(command, "--prefix") ||
                                                               has_word(command, {"-i", "--install", "-id", "-di"}))};
  const bool is_setup =
      mentions(command, "setup.py") && has_word(command, {"install", "develop", "bdist_wheel", "build_ext"});
  if (!is_python(program) || !(is_setup || (has_word(command, {"-m"}) && has_word(command, {"build"}))))
    return std::nullopt;
  return Compilation{.tool = Tool::python,
                     .folder = command.folder,
                     .installs = has_word(command, {"install"}),
                     .is_editable = has_word(command, {"develop"})};
}

}  // namespace

std::vector<Compilation> compilations(const dockerfile::Trace& trace, const std::vector<PythonCall>& python,
                                      const Files& files, const catalogue::RecipeFacts& facts) {
  std::vector<Compilation> all;
  const auto add = [&](Compilation one, const Command& command, Span span) {
    one.command = &command;
    one.span = span;
    one.source = files.holding(one.folder, command, true);
    const bool is_clone = one.source != nullptr && !one.source->url.empty();
    if (one.project == nullptr) one.project = facts.project(util::base_name(is_clone ? one.source->url : one.folder));
    // A package in a subfolder is not the project's own.
    if (is_clone && one.tool == Tool::python && one.folder != one.source->path) one.project = nullptr;
    all.push_back(std::move(one));
  };
  for (const Command& command : trace.commands)
    if (std::optional<Compilation> one = plain_call(command)) add(std::move(*one), command, command.span);
  for (const PythonCall& call : python) {
    if (!call.installs() && call.verb != "wheel") continue;
    for (const NamedPackage& wanted : call.wanted) {
      const Project* project = facts.project(wanted.name);
      const bool is_tree = !wanted.path.empty() && !is_archive(wanted.path) && !wanted.path.ends_with('*');
      const bool is_fetched =
          project != nullptr && (wanted.url.starts_with("git+") || (wanted.is_from_index() && project->is_only_source &&
                                                                    call.index.empty() && call.other_sources.empty()));
      if (!is_tree && !is_fetched && !util::has(facts.cmake_packages, wanted.name)) continue;
      add({.tool = Tool::python,
           .folder = wanted.path,
           .project = project,
           .installs = call.installs() && !wanted.is_editable,
           .is_editable = wanted.is_editable},
          *call.command, is_tree ? call.command->span : wanted.span);
    }
  }
  std::ranges::stable_sort(all, {}, &Compilation::command);
  return all;
}

bool is_pinned(std::string_view ref) {
  if (!is_known(ref) || util::contains(ref, "tags/")) return true;
  if (ref.starts_with("origin/")) ref.remove_prefix(std::string_view("origin/").size());
  constexpr std::size_t kShortestCommit = 6;
  if (ref.size() >= kShortestCommit && ref.find_first_not_of("0123456789abcdef") == std::string_view::npos) return true;
  const std::size_t digit = ref.find_first_of("0123456789");
  return digit != std::string_view::npos && !util::contains(ref, "/") && !ref.ends_with(".x");
}

bool names_revision(std::string_view name) {
  return name.ends_with("_COMMIT") || name.ends_with("_REF") || name.ends_with("_BRANCH");
}

}  // namespace gfxstack::lint
