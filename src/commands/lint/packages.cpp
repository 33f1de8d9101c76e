#include "commands/lint/packages.hpp"

#include <algorithm>

#include "base/util/names.hpp"
#include "base/util/text.hpp"
#include "domain/python/requirement.hpp"

namespace gfxstack::lint {
namespace {

std::string normal(std::string_view name) { return is_known(name) ? util::normal_name(name) : ""; }

std::string name_of_file(std::string_view location) {
  std::string_view file = util::base_name(location.substr(0, location.find_first_of("#?")));
  if (location.starts_with("git+")) return normal(file.substr(0, std::min(file.find('@'), file.find(".git"))));
  return file.ends_with(".whl") ? normal(file.substr(0, file.find_first_of("-*"))) : "";
}

NamedPackage package_named_by(const Argument& word, const std::string& folder) {
  const std::string_view text = util::trim(word.text);
  NamedPackage wanted{.span = word.span};
  const std::size_t end = std::min(text.find_first_of("[=<>!~;@ "), text.size());
  const std::size_t scheme = text.find("://");
  if (scheme != std::string_view::npos) {
    const std::size_t at = text.find('@');
    wanted.url = at < scheme ? util::trim(text.substr(at + 1)) : text;
    wanted.name = at < scheme ? normal(text.substr(0, end)) : name_of_file(text);
  } else if (text.starts_with('.') || text.ends_with(".whl") || util::contains(text.substr(0, end), "/")) {
    wanted.path = dockerfile::path_in(folder, text.substr(0, text.find('[')));
    wanted.name = name_of_file(text);
  } else {
    python::Requirement requirement = python::Requirement::parse(text);
    wanted.name = normal(requirement.name);
    wanted.extras = std::move(requirement.extras);
    wanted.specifier = std::move(requirement.specifier);
  }
  return wanted;
}

// Where the words of pip's or uv's own start.
std::optional<std::size_t> start_of_call(const Command& command, bool& is_uv) {
  std::string_view program = command.program;
  std::size_t at = 1;
  if (is_python(program) && command.words.size() > 2 && command.words[1].text == "-m") {
    program = command.words[2].text;
    at = 3;
  }
  is_uv = program == "uv";
  const bool is_pip =
      program.starts_with("pip") && program.find_first_not_of("0123456789.\x01", 3) == std::string::npos;
  return is_uv || is_pip ? std::optional(at) : std::nullopt;
}

class PythonReader {
 public:
  PythonReader(const dockerfile::Trace& trace, const catalogue::RecipeFacts& facts)
      : trace_(trace), value_options_(facts.pip_value_options.begin(), facts.pip_value_options.end()) {
    const auto is_settings = [](std::string_view path) {
      return path.ends_with("pip.conf") || path.ends_with("uv.toml");
    };
    for (const dockerfile::Write& write : trace.writes)
      if (is_settings(write.path)) unseen_settings_from_ = std::min(unseen_settings_from_, write.step);
    for (std::size_t step = 0; step < trace.steps.size(); ++step)
      for (const Argument& word : trace.steps[step].words)
        if (is_settings(word.text)) unseen_settings_from_ = std::min(unseen_settings_from_, step);
  }

  std::optional<PythonCall> read(const Command& command) {
    PythonCall call{.command = &command};
    const std::optional<std::size_t> start = start_of_call(command, call.is_uv);
    if (!start) return std::nullopt;
    call.options = Options(std::span(command.words).subspan(*start), value_options_);
    const std::size_t verb = call.is_uv && call.options.operand(0) == "pip" ? 1 : 0;
    call.verb = (call.is_uv && verb == 0 ? "project-" : "") + call.options.operand(verb);
    if (call.verb == "config") remember(call.options);
    for (std::size_t i = verb + 1; i < call.options.operands.size(); ++i)
      call.wanted.push_back(package_named_by(call.options.operands[i], command.folder));
    for (const Argument& word : call.options.all({"-e", "--editable"})) {
      const bool is_url = util::contains(word.text, "://") || word.text.starts_with('/');
      call.wanted.push_back(package_named_by({is_url ? word.text : "./" + word.text, word.span}, command.folder));
      call.wanted.back().is_editable = true;
    }
    call.has_unseen = call.options.has({"-r", "--requirement", "--requirements"}) ||
                      std::ranges::any_of(call.wanted, [](const NamedPackage& one) { return one.name.empty(); });
    add_sources(call);
    return call;
  }

 private:
  void remember(const Options& options) {
    if (options.operands.size() != 4 || options.operand(1) != "set") return;
    (options.operand(2).ends_with(".index-url") ? index_ : other_sources_).assign(1, options.operands[3]);
  }

  void add_sources(PythonCall& call) const {
    const Command& command = *call.command;
    const auto given = [&](Names options, Names variables) {
      std::vector<Argument> values = call.options.all(options);
      for (const std::string_view name : variables)
        if (const auto value = trace_.variable(command, (call.is_uv ? "UV_" : "PIP_") + std::string(name)))
          values.push_back({*value, command.words[0].span});
      return values;
    };
    call.index = given({"-i", "--index-url", "--default-index"}, {"INDEX_URL", "DEFAULT_INDEX"});
    call.other_sources = given({"--extra-index-url", "--index", "-f", "--find-links", "--torch-backend"},
                               {"EXTRA_INDEX_URL", "INDEX", "FIND_LINKS", "TORCH_BACKEND"});
    call.has_constraints =
        !given({"-c", "--constraint", "--constraints", "--override", "--overrides"}, {"CONSTRAINT", "OVERRIDE"})
             .empty();
    if (!call.is_uv) {
      util::append(call.index, index_);
      util::append(call.other_sources, other_sources_);
    }
    if (command.step >= unseen_settings_from_ || trace_.variables.is_clouded(command.moment))
      call.index.push_back({std::string(dockerfile::kUnknownText), command.span});
    call.index.resize(std::min<std::size_t>(call.index.size(), 1));
  }

  const dockerfile::Trace& trace_;
  std::vector<std::string_view> value_options_;
  std::vector<Argument> index_;
  std::vector<Argument> other_sources_;
  std::size_t unseen_settings_from_ = std::string::npos;
};

}  // namespace

const NamedPackage* PythonCall::find(std::string_view name) const { return util::find_named(wanted, name); }

bool is_python(std::string_view program) { return program.starts_with("python") && !util::contains(program, "config"); }

bool is_rocm_source(std::string_view url) {
  const std::string text = util::lower(url);
  return util::contains(text, "rocm") || util::contains(text, "/gfx") || util::contains(text, ".amd.com");
}

std::vector<PythonCall> python_calls(const dockerfile::Trace& trace, const catalogue::RecipeFacts& facts) {
  PythonReader reader(trace, facts);
  std::vector<PythonCall> calls;
  for (const Command& command : trace.commands)
    if (std::optional<PythonCall> call = reader.read(command)) calls.push_back(std::move(*call));
  return calls;
}

std::vector<SystemCall> system_calls(const dockerfile::Trace& trace) {
  std::vector<SystemCall> calls;
  for (const Command& command : trace.commands) {
    if (!is_one_of(command.program, {"apt", "apt-get", "dnf", "yum", "microdnf", "tdnf", "zypper"})) continue;
    SystemCall call{.command = &command, .options = Options(arguments_of(command), {"-o", "-t", "-x", "--repo"})};
    call.verb = call.options.operand(0);
    if (is_one_of(call.verb, {"in", "localinstall", "groupinstall"})) call.verb = "install";
    if (is_one_of(call.verb, {"purge", "erase", "rm", "autoremove"})) call.verb = "remove";
    if (!call.verb.empty()) call.packages.assign(call.options.operands.begin() + 1, call.options.operands.end());
    calls.push_back(std::move(call));
  }
  return calls;
}

}  // namespace gfxstack::lint
