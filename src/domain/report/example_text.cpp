#include "domain/report/example_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "base/util/error.hpp"
#include "base/util/text.hpp"

namespace gfxstack::report {
namespace {

// The English for one word of a notation. What follows the word fills in these fields:
//   {all}            all of it, as it is written
//   {head}, {tail}   what comes before and after its first blank or @
//   {list}, {names}  its comma-separated items as "a, b and c", without and with backquotes
struct Wording {
  std::string_view word;
  std::string_view english;
};

constexpr auto kImageStatements = std::to_array<Wording>({
    {"gpu", "It is checked for {list}."},
    {"deep", "It is checked with `--deep`."},
    {"given", "It is checked with `--env {all}`."},
    {"require", "The settings under `[check]` require `{all}`."},
    {"forbid", "The settings under `[check]` forbid `{all}`."},
    {"env", "The image sets `{all}`."},
    {"label", "The image has the label `{all}`."},
    {"command", "The image's command is `{all}`."},
    {"workdir", "The image's working directory is `{all}`."},
    {"user", "The image runs as user {all}."},
    {"layer", "The files below are in a later layer, from `{all}`."},
    {"end-of-base", "Everything above comes from the base image."},
    {"component", "`{tail}` belongs to the component {head}."},
    {"dpkg", "The Debian package {head} is installed, with the version and files `{tail}`."},
});

constexpr auto kHostStatements = std::to_array<Wording>({
    {"gpu", "The host has a {all} GPU."},
    {"driver", "Version {all} of the amdgpu driver is loaded."},
    {"no-driver", "The amdgpu driver is not loaded."},
    {"wsl", "The host runs under WSL."},
    {"rdma-adapter", "The host has an RDMA adapter."},
    {"env", "`{all}` is set."},
    {"user", "`doctor` runs as user {all}, with no extra groups."},
    {"image", "`doctor` is given an image with code for {list}."},
    {"docker", "Docker reports its operating system as \"{all}\"."},
    {"temporary-folder", "The temporary folder is on a tmpfs with `size={all}`."},
    {"file", "`{head}` contains `{tail}`."},
    {"without", "`{all}` does not exist."},
    {"mode", "`{head}` has mode {tail}."},
});

constexpr auto kRunStatements = std::to_array<Wording>({
    {"gpu", "The stand-in GPU is a {all}."},
    {"options", "The test is run with `{all}`."},
});

// Each of these continues a sentence that starts with a file's path.
constexpr auto kFileProperties = std::to_array<Wording>({
    {"elf", "is a shared library"},
    {"program", "is a program"},
    {"link", "is a symbolic link to `{all}`"},
    {"mode", "is a folder with mode {all}"},
    {"content", "holds the {all} data"},
    {"damaged", "is truncated"},
    {"code", "has GPU code for {list}"},
    {"kernel", "is a kernel file for {list}"},
    {"embedded", "has embedded kernels for {list}"},
    {"empty", "has only empty kernels for {all}"},
    {"version", "uses code object version {all}"},
    {"compressed", "uses version {all} of the compressed bundle format"},
    {"cuda", "has CUDA code"},
    {"shards", "is a Tensile index that lists {names}"},
    {"soname", "has the soname `{all}`"},
    {"needs", "links to {names}"},
    {"opens", "opens {names} at run time"},
    {"rpath", "has the RPATH `{all}`"},
    {"runpath", "has the RUNPATH `{all}`"},
    {"uses", "needs version `{tail}` of `{head}`"},
    {"defines", "provides symbol version {names}"},
    {"wants", "needs the symbol {names}"},
    {"exports", "defines the symbol `{all}`"},
    {"misaligned", "has a segment that is not page-aligned"},
    {"execstack", "asks for an executable stack"},
});

// These are the arguments of the tests' HIP program. One whose English has a field is followed by a number.
constexpr auto kProgramActions = std::to_array<Wording>({
    {"launch", "launches a kernel"},
    {"allocate", "allocates {all} GiB of GPU memory"},
    {"listen", "keeps listening on port 8080"},
    {"crash", "crashes"},
    {"exit", "exits with status {all}"},
});

// Returns what comes before and after the first of `marks`.
std::pair<std::string_view, std::string_view> cut_at(std::string_view text, std::string_view marks) {
  const std::size_t at = text.find_first_of(marks);
  return {text.substr(0, at), at == std::string_view::npos ? std::string_view() : text.substr(at + 1)};
}

std::string items_in_words(std::string_view items, std::string_view quote) {
  std::vector<std::string> words;
  for (const std::string_view item : util::split(items, ",")) words.push_back(fmt::format("{0}{1}{0}", quote, item));
  return util::join_words(words, "and");
}

std::string_view english_for(std::span<const Wording> wordings, std::string_view word) {
  const auto found = std::ranges::find(wordings, word, &Wording::word);
  if (found == wordings.end()) throw util::Error(fmt::format("a rule's example has the unknown word '{}'", word));
  return found->english;
}

std::string filled_in(std::string_view english, std::string_view value) {
  const auto [head, tail] = cut_at(value, " @");
  return fmt::format(fmt::runtime(english), fmt::arg("all", value), fmt::arg("head", head), fmt::arg("tail", tail),
                     fmt::arg("list", items_in_words(value, "")), fmt::arg("names", items_in_words(value, "`")));
}

std::string file_property_in_words(std::string_view property) {
  const auto [key, value] = cut_at(property, "=");
  if (key == "size") return "takes " + util::human_bytes(util::parse_unsigned(value).value_or(0));
  if (key != "code" || !util::contains(value, "|")) return filled_in(english_for(kFileProperties, key), value);
  std::vector<std::string> bundles;
  for (const std::string_view targets : util::split(value, "|"))
    bundles.push_back("one source file compiled for " + items_in_words(targets, ""));
  return "has " + util::join(bundles, ", and ");
}

std::string file_in_words(std::string_view path, std::string_view properties) {
  if (properties.starts_with("text=")) return fmt::format("`{}` contains `{}`.", path, cut_at(properties, "=").second);
  std::vector<std::string> clauses;
  for (const std::string_view property : util::split(properties, " "))
    clauses.push_back(file_property_in_words(property));
  return fmt::format("`{}` {}.", path, clauses.empty() ? "exists" : util::join_words(clauses, "and"));
}

// The words are "SITE NAME VERSION" for any package and "SITE VERSION hip=VERSION" for torch. Its requirements and
// owns=PATHS may follow.
std::string python_package_in_words(bool is_torch, const std::vector<std::string_view>& words) {
  std::vector<std::string> clauses{fmt::format("is installed in `{}`", words.at(0))};
  const std::string title = fmt::format("{} {}", is_torch ? "torch" : words.at(1), words.at(is_torch ? 1 : 2));
  if (is_torch) {
    const auto [platform, version] = cut_at(words.at(2), "=");
    clauses.push_back(fmt::format("was built for {} {}", platform == "hip" ? "HIP" : "CUDA", version));
  }
  for (const std::string_view word : std::span(words).subspan(3))
    clauses.push_back(word.starts_with("owns=") ? filled_in("owns {names}", cut_at(word, "=").second)
                                                : fmt::format("requires `{}`", word));
  return fmt::format("{} {}.", title, util::join_words(clauses, "and"));
}

std::string test_command_in_words(const std::vector<std::string_view>& words) {
  std::vector<std::string> actions;
  for (std::size_t at = 1; at < words.size(); ++at) {
    const std::string_view english = english_for(kProgramActions, words[at]);
    actions.push_back(filled_in(english, util::contains(english, "{") ? words.at(++at) : ""));
  }
  return fmt::format("The command is `{}`, which {}.", words.at(0),
                     actions.empty() ? "exits without using the GPU" : util::join_words(actions, "and then"));
}

std::string statement_in_words(ExampleKind kind, std::string_view line) {
  const auto [word, rest] = cut_at(util::trim(line), " ");
  if (word.starts_with('/')) return file_in_words(word, rest);
  if (kind == ExampleKind::host) {
    const bool is_empty_file = word == "file" && !util::contains(rest, " ");
    return is_empty_file ? file_in_words(rest, "") : filled_in(english_for(kHostStatements, word), rest);
  }
  if (kind == ExampleKind::run)
    return word == "run" ? test_command_in_words(util::split(rest, " "))
                         : filled_in(english_for(kRunStatements, word), rest);
  return word == "pip" || word == "torch" ? python_package_in_words(word == "torch", util::split(rest, " "))
                                          : filled_in(english_for(kImageStatements, word), rest);
}

}  // namespace

std::vector<std::string> describe_example(ExampleKind kind, std::string_view example) {
  std::vector<std::string> sentences;
  std::string_view previous;
  for (const std::string_view line : util::split(example, "\n")) {
    // A host's notation repeats the line of a GPU for each further one of that kind.
    const bool is_repeated = std::exchange(previous, line) == line;
    const std::string sentence = statement_in_words(kind, line);
    sentences.push_back(is_repeated ? util::replace_all(sentence, " has a ", " has another ") : sentence);
  }
  return sentences;
}

}  // namespace gfxstack::report
