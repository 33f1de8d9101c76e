#include <fmt/core.h>

#include <set>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "commands/check/absent_libraries.hpp"
#include "commands/check/load_problems.hpp"

namespace gfxstack::check {
namespace {

using inventory::Node;

struct MissingLinks {
  LoadProblem problem;
  std::set<std::string> names;
  std::string command;  // that makes the first of them
};

void find_missing_links(const catalogue::Opener& opener, const Run& run, std::size_t index, const Subject& subject,
                        AbsentLibraries& absent, MissingLinks& missing) {
  const Node& file = *run.process.objects[index].file;
  for (const std::string& name : opener.names) {
    if ((opener.is_in_its_strings && !util::has(file.facts().binary.gpu_code.names, name)) ||
        subject.is_provided(name) || subject.system.loader.find(name, run.process, index) != nullptr)
      continue;
    const Node* versioned = nullptr;
    for (const std::string& other : absent.whereabouts(name).others)
      if (versioned == nullptr) versioned = subject.system.loader.find(other, run.process, index);
    // A file that also has the versioned name tries both.
    const auto is_versioned = [&](const std::string& each) { return each.starts_with(name + "."); };
    if (opener.is_in_its_strings ? std::ranges::any_of(file.facts().binary.gpu_code.names, is_versioned)
                                 : versioned == nullptr)
      continue;
    missing.problem.add(run, file, opener.feature.empty() ? Severity::error : Severity::warning);
    missing.names.insert(name);
    if (versioned != nullptr && missing.command.empty())
      missing.command = fmt::format("ln -s {} {}", util::shell_quote(versioned->name),
                                    util::shell_quote(versioned->parent->path() + "/" + name));
  }
}

void check_missing_library_link(const Subject& subject, Findings& findings) {
  AbsentLibraries absent(subject);
  for (const catalogue::Opener& opener : subject.knowledge.loading.openers) {
    MissingLinks missing;
    for (const Run& run : subject.stack.runs())
      for (std::size_t index = run.first; index < run.process.objects.size() && absent.is_complete(run); ++index)
        if (const Node& file = *run.process.objects[index].file;
            opener.stems.has(file.name) && uses_rocm(file, subject.knowledge.loading))
          find_missing_links(opener, run, index, subject, absent, missing);
    if (missing.names.empty()) continue;
    const std::vector<std::string> names(missing.names.begin(), missing.names.end());
    Finding& finding = findings.add(
        missing.problem.severity,
        fmt::format("{} {}, which the loader would not find under {}{}", missing.problem.who(subject, "open"),
                    util::join_words(names, "and"), names.size() == 1 ? "that name" : "those names",
                    opener.feature.empty() ? "" : Role::feature(opener.feature).consequence()),
        missing.problem.files);
    finding.subjects = names;
    if (!missing.command.empty()) finding.help += fmt::format("\nfor example: {} && ldconfig", missing.command);
  }
}

}  // namespace

extern const Rule missing_library_link{
    .id = "missing-library-link",
    .summary = "a library opens another by its unversioned name, and that symbolic link is missing",
    .why =
        "TensorFlow and some of ROCm's libraries open others by names such as libhipblaslt.so, which only development "
        "packages have. TensorFlow then says \"Could not load dynamic library\", and goes on with the CPU alone.",
    .remedy = "install the library's development package, or create the link",
    .bad = "/usr/lib/libc.so.6 elf\n/site/libtensorflow_cc.so.2 code=gfx942\n/usr/lib/libhipfft.so.0 elf",
    .good =
        "/usr/lib/libc.so.6 elf\n/site/libtensorflow_cc.so.2 code=gfx942\n/usr/lib/libhipfft.so.0 "
        "elf\n/usr/lib/libhipfft.so link=libhipfft.so.0",
    .check = check_missing_library_link,
    .properties = {.escapes_loading = true},
};

}  // namespace gfxstack::check
