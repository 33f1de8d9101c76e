#include "commands/lint/subject.hpp"

#include <algorithm>

#include "base/util/text.hpp"
#include "commands/lint/place.hpp"

namespace gfxstack::lint {
namespace {

bool speaks_of_rocm(const Subject& subject) {
  const auto is_sign = [](std::string_view text) {
    const std::string lower = util::lower(text);
    return util::contains(lower, "rocm") || util::contains(lower, "amdgpu") || util::contains(lower, "radeon.com") ||
           lower.starts_with("hsa_") || lower.starts_with("hipcc");
  };
  const auto has_sign = [&](const Command& command) {
    return !is_one_of(command.program, {"echo", "printf", "[", "test"}) &&
           std::ranges::any_of(command.words, is_sign, &Argument::text);
  };
  const auto is_set = [&](const dockerfile::Setting& setting) {
    return setting.kind == dockerfile::Setting::Kind::image && (is_sign(setting.name) || is_sign(setting.value));
  };
  const std::string& image = subject.trace.image.text;
  return is_sign(image) ||
         (!util::contains(image, "nvidia") && (std::ranges::any_of(subject.trace.commands, has_sign) ||
                                               std::ranges::any_of(subject.trace.settings, is_set)));
}

}  // namespace

Knowledge::Knowledge(const data::DataFiles& data)
    : gpus(data),
      facts(data),
      stacks(data),
      build_variables(catalogue::build_variables(data)),
      releases(catalogue::releases(data)),
      torch_indexes(catalogue::torch_indexes(data)),
      secrets(data),
      torch_family(data) {}

Subject::Subject(const dockerfile::Recipe& whole, const dockerfile::Lines& lines, const dockerfile::Trace& followed,
                 const Knowledge& known)
    : recipe(whole),
      trace(followed),
      knowledge(known),
      base(known.facts.base(trace.image.text)),
      base_name(catalogue::without_registry(trace.image.text)),
      python(python_calls(trace, known.facts)),
      system(system_calls(trace)),
      files(trace, python),
      builds(compilations(trace, python, files, known.facts)),
      is_for_rocm(speaks_of_rocm(*this)),
      lines_(lines) {}

std::string Subject::rocm_of_base() const {
  const std::string release = knowledge.facts.rocm_release_of(base_name);
  return release.empty() ? "" : util::Version(release).major_minor();
}

util::Version Subject::torch_of_base() const {
  constexpr std::string_view kWords = "pytorch_release_";
  const std::size_t at = base_name.find(kWords);
  return at == std::string::npos ? util::Version() : util::Version(base_name.substr(at + kWords.size()));
}

std::string Subject::place_of(Span span) const {
  return (is_history() ? "step " : "line ") + std::to_string(lines_.holding(span.begin) + 1);
}

std::string_view Subject::text_of(Span span) const {
  return std::string_view(recipe.source)
      .substr(std::min<std::size_t>(span.begin, recipe.source.size()), span.end - span.begin);
}

void Subject::locate(report::Finding& finding, Span span) const { finding.place = lint::place_of(span, lines_); }

}  // namespace gfxstack::lint
