// Small files of a Python environment. They are read as text and never run.

#include "base/util/text.hpp"
#include "inputs/inventory/extractor.hpp"

namespace gfxstack::inventory {
namespace {

// Lines such as `home = /usr/bin` and `hip: Optional[str] = '6.4'`. None is left out.
void extract_assignments(std::string_view /*name*/, const util::Content& content, Facts& facts) {
  const std::string text = content.input.read(4 * util::kKiB);
  for (const std::string_view line : util::split(text, "\r\n")) {
    const std::size_t equals = line.find('=');
    if (equals == std::string_view::npos || line.starts_with(' ') || line.starts_with('#')) continue;
    std::string_view value = util::trim(line.substr(equals + 1));
    if (value.starts_with('\'') || value.starts_with('"')) value = value.substr(1, value.find(value[0], 1) - 1);
    if (!value.starts_with("None"))
      facts.settings.push_back(
          {std::string(util::trim(line.substr(0, std::min(equals, line.find(':'))))), std::string(value)});
  }
}

// MAPPING = {'package': '/src/package', ...}
void extract_mapping(std::string_view /*name*/, const util::Content& content, Facts& facts) {
  const std::string text = read_text(content);
  for (const std::string_view line : util::split(text, "\n")) {
    if (!line.starts_with("MAPPING")) continue;
    const std::vector<std::string_view> pieces = util::split(line, "'\"");
    for (std::size_t i = 1; i + 2 < pieces.size(); i += 4)
      facts.settings.push_back({std::string(pieces[i]), std::string(pieces[i + 2])});
  }
}

void extract_paths(std::string_view /*name*/, const util::Content& content, Facts& facts) {
  const std::string text = content.input.read(64 * util::kKiB);
  for (const std::string_view line : util::split(text, "\r\n"))
    if (!line.starts_with('#') && !line.starts_with("import "))
      facts.settings.push_back({"path", std::string(util::trim(line))});
}

// The wrapper looks each function up as it is imported. Newer ones do so, indented, inside a try.
void extract_smi_functions(std::string_view /*name*/, const util::Content& content, Facts& facts) {
  const std::string text = read_text(content);
  for (const std::string_view line : util::split(text, "\r\n"))
    if (line.starts_with("amdsmi_") && util::contains(line, " = _libraries["))
      facts.settings.push_back({"function", std::string(line.substr(0, line.find(' ')))});
}

}  // namespace

// Each variable is a setting.
extern const Extractor python_version{
    .wants =
        [](std::string_view name, util::Bytes head) {
          return name == "version.py" || (name == "__init__.py" && util::contains(head, "__version__"));
        },
    .extract = extract_assignments,
};

extern const Extractor venv_config{
    .wants = [](std::string_view name, util::Bytes /*head*/) { return name == "pyvenv.cfg"; },
    .extract = extract_assignments,
};

// A "path" for each folder that it adds to the search path. torch saves models under the same suffix.
extern const Extractor path_file{
    .wants = [](std::string_view name,
                util::Bytes head) { return name.ends_with(".pth") && head.find('\0') == util::Bytes::npos; },
    .extract = extract_paths,
};

// From each module of an editable install to its folder.
extern const Extractor editable_finder{
    .wants = [](std::string_view name,
                util::Bytes /*head*/) { return name.starts_with("__editable__") && name.ends_with("_finder.py"); },
    .extract = extract_mapping,
};

// A "function" for each that the library must have.
extern const Extractor amdsmi_wrapper{
    .wants = [](std::string_view name, util::Bytes /*head*/) { return name == "amdsmi_wrapper.py"; },
    .extract = extract_smi_functions,
};

}  // namespace gfxstack::inventory
