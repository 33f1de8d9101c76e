#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/util/text.hpp"
#include "commands/lint/rule.hpp"
#include "domain/gpu/target_text.hpp"

namespace gfxstack::lint {
namespace {

class MalformedValueFinder {
 public:
  MalformedValueFinder(const Subject& subject, Findings& findings)
      : subject_(subject), findings_(findings), release_(subject.rocm_of_base()) {}

  void look_at(const std::string& name, const std::string& value, Span span, bool is_cmake_option) {
    const std::string_view first = std::string_view(value).substr(0, value.find(' '));
    if (value.starts_with('=') && !value.starts_with("==") && !util::contains(name, "VERSION"))
      add(span, shown(name) + " gets the value " + shown(value) + ", because the = is doubled", "write one =");
    if (is_one_of(name, {"CC", "CXX", "FC"}) && !first.starts_with('=') &&
        (first.ends_with(',') || util::contains(first, "=")))
      add(span, fmt::format("{}={} names no compiler", name, shown(value)), "correct it, as in " + name + "=gcc-10");
    const std::optional<std::string> separator = separator_of(name, is_cmake_option);
    if (!separator) return;
    look_at_targets(value, span);
    const std::string_view wrong = *separator == "," ? ";" : ",";
    if (separator->empty() || !util::contains(value, std::string(wrong) + "gfx") ||
        !told_.insert(name + "=" + value).second)
      return;
    findings_.add(name == "PYTORCH_ROCM_ARCH" && builds_only_extensions() ? Severity::warning : Severity::error,
                  fmt::format("{} separates its GPUs with '{}', not '{}'", name, *separator, wrong), span,
                  fmt::format("write \"{}\"", shown(util::replace_all(value, wrong, *separator))));
  }

  void look_at_targets(const std::string& list, Span span) {
    for (const std::string_view id : util::split(list, ";, ")) {
      if (!id.starts_with("gfx") || !is_known(id) || !told_.emplace(id).second) continue;
      const std::optional<gpu::Target> target = gpu::Target::parse(id);
      const gpu::Processor* processor = target ? subject_.knowledge.gpus.find(target->processor) : nullptr;
      if (processor == nullptr) {
        add(span, shown(id) + " is not a GPU target", suggestion_for(id));
      } else if (!release_.empty() && is_too_new(*processor)) {
        add(span, fmt::format("{} is newer than the base's ROCm {}", shown(id), release_.major_minor()),
            "use a newer base, or leave that GPU out");
      }
    }
  }

  void add(Span span, std::string message, std::string help) {
    findings_.add(Severity::error, std::move(message), span, std::move(help));
  }

 private:
  // torch gives an extension's compiler the list as one option, in which commas happen to work.
  bool builds_only_extensions() const {
    return !subject_.builds.empty() && std::ranges::none_of(subject_.builds, [](const Compilation& build) {
      return build.project != nullptr && is_one_of(build.project->name, {"pytorch", "vllm"});
    });
  }

  // The table's releases were sampled, so the one before may know it too.
  bool is_too_new(const gpu::Processor& processor) const {
    const util::Version& since = processor.known_since;
    return release_.part(0) == since.part(0) ? release_.part(1) + 1 < since.part(1) : release_ < since;
  }

  // Nothing for a variable that is no list of GPUs. Empty for one that scripts also read, each in its own way.
  std::optional<std::string> separator_of(const std::string& name, bool is_cmake_option) const {
    if (const auto* known = util::find_named(subject_.knowledge.build_variables, name))
      return known->for_cmake && !is_cmake_option ? "" : known->separator;
    const auto& projects = subject_.knowledge.facts.projects;
    const auto project = std::ranges::find(projects, name, &Project::variable);
    if (name.empty() || project == projects.end()) return std::nullopt;
    return project->separator == " " ? "" : project->separator;
  }

  std::string suggestion_for(std::string_view id) const {
    constexpr std::size_t kLongestId = 40;
    std::vector<std::string> names;
    for (const gpu::Processor& processor : subject_.knowledge.gpus.processors())
      if (!processor.products.empty()) names.push_back(processor.name);
    const std::vector<std::string> close = util::nearest(id.substr(0, kLongestId), names, 2);
    return close.empty() ? "`gfxstack gpus` shows a machine's targets"
                         : "did you mean " + util::join_words(close, "or") + "?";
  }

  const Subject& subject_;
  Findings& findings_;
  util::Version release_;
  std::set<std::string> told_;
};

// Returns the number of the build of llama.cpp that is compiled. One that follows a branch is newer than any.
std::optional<std::uint64_t> build_of_llama(const Compilation& build, const Subject& subject) {
  constexpr std::uint64_t kNewest = UINT64_MAX;
  if (build.source != nullptr && util::base_name(build.source->url) == "llama.cpp") {
    const std::string& ref = build.source->ref.text;
    if (!is_pinned(ref)) return kNewest;
    return ref.starts_with('b') && ref.size() <= 6 ? util::parse_unsigned(ref.substr(1)) : std::nullopt;
  }
  for (const PythonCall& call : subject.python)
    if (const NamedPackage* wanted = call.command == build.command ? call.find("llama-cpp-python") : nullptr)
      if (wanted->is_from_index() && wanted->specifier.empty() && call.other_sources.empty()) return kNewest;
  return std::nullopt;
}

void check_removed_options(const Compilation& build, const Subject& subject, Findings& findings) {
  const std::optional<std::uint64_t> number = build_of_llama(build, subject);
  if (!number) return;
  std::vector<Argument> words = build.command->words;
  const std::string more = subject.trace.variable(*build.command, "CMAKE_ARGS").value_or("");
  if (build.tool == Compilation::Tool::python)
    for (const std::string_view word : util::split(more, " \t\n")) words.push_back({std::string(word), build.span});
  const auto find_option = [&](const std::string& name) {
    return std::ranges::find_if(words, [&](const Argument& word) { return word.text.starts_with("-D" + name + "="); });
  };
  for (const auto& [name, removed] : subject.knowledge.facts.removed_options) {
    const auto word = find_option(name);
    if (word == words.end() || *number < (removed.since == 0 ? UINT64_MAX : removed.since)) continue;
    const bool loses_hip =
        !removed.instead.empty() && find_option(removed.instead) == words.end() && !word->text.ends_with("=OFF");
    findings.add(loses_hip ? Severity::error : Severity::warning,
                 fmt::format("llama.cpp no longer has the option {}{}", name,
                             loses_hip ? ", so this builds it for the CPU alone" : ", and ignores it"),
                 word->span, loses_hip ? fmt::format("write -D{}=ON", removed.instead) : "take it out");
  }
}

void check_malformed_value(const Subject& subject, Findings& findings) {
  for (const Compilation& build : subject.builds) check_removed_options(build, subject, findings);
  MalformedValueFinder judge(subject, findings);
  std::set<std::string> seen;
  for (const dockerfile::Setting& setting : subject.trace.settings)
    if (!subject.is_history() || seen.insert(setting.name + "=" + setting.value).second)
      judge.look_at(setting.name, setting.value, setting.span, false);
  for (const Command& command : subject.trace.commands) {
    if (command.program.starts_with("gfx") &&
        subject.knowledge.gpus.find(gpu::processor_of(command.program)) != nullptr)
      judge.add(command.words[0].span,
                "the ; before " + shown(command.program) + " ends the command, so the shell runs it as a program",
                "quote the list");
    if (!is_one_of(command.program, {"cmake", "make", "configure", "hipcc"})) continue;
    for (const auto& [text, span] : arguments_of(command)) {
      const std::size_t equals = text.find('=');
      if (equals == std::string::npos) continue;
      const std::size_t start = text.starts_with("-D") ? 2 : 0;
      const std::string name = text.substr(start, std::min(equals, text.find(':')) - start);
      if (is_one_of(name, {"--offload-arch", "--amdgpu-target"})) judge.look_at_targets(text.substr(equals + 1), span);
      if (!name.starts_with('-')) judge.look_at(name, text.substr(equals + 1), span, command.program == "cmake");
    }
  }
}

}  // namespace

extern const Rule malformed_value{
    .id = "malformed-value",
    .summary = "a list of GPUs, a compiler or another setting is misspelt",
    .why =
        "Builds skip a target that they do not know, or read the whole list as one name, and a shell ends the command "
        "at an unquoted semicolon.",
    .remedy = "correct the value",
    .bad =
        "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
        "ENV PYTORCH_ROCM_ARCH=gfx90a,gfx942\n",
    .good =
        "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
        "ENV PYTORCH_ROCM_ARCH=\"gfx90a;gfx942\"\n",
    .check = check_malformed_value,
    .properties = {.reads_history = true},
};

}  // namespace gfxstack::lint
