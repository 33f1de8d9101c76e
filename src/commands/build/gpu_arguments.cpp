#include "commands/build/gpu_arguments.hpp"

#include <algorithm>
#include <cctype>

#include "base/util/text.hpp"
#include "commands/lint/target_lists.hpp"
#include "commands/render/gpu_list.hpp"
#include "inputs/dockerfile/word.hpp"

namespace gfxstack::build {
namespace {

using catalogue::BuildVariable;

struct Declaration {
  bool is_argument = false;
  std::string name;
  std::string value;  // as written
};

std::vector<Declaration> declarations_of(const dockerfile::Recipe& recipe) {
  std::vector<Declaration> all;
  const auto read = [&](const std::vector<dockerfile::Instruction>& instructions) {
    for (const dockerfile::Instruction& instruction : instructions) {
      if (instruction.keyword != "ARG" && instruction.keyword != "ENV") continue;
      for (const dockerfile::Text& word : dockerfile::raw_words(instruction.text, recipe.escape)) {
        const std::size_t equals = std::min(word.value().find('='), word.size());
        all.push_back({instruction.keyword == "ARG", word.value().substr(0, equals),
                       word.value().substr(std::min(equals + 1, word.size()))});
      }
    }
  };
  read(recipe.global_arguments);
  for (const dockerfile::Stage& stage : recipe.stages) read(stage.instructions);
  return all;
}

// Returns whether the text has READER=$NAME. It has lost its quotes and braces.
bool is_assigned(std::string_view text, const std::string& reader, const std::string& name) {
  const std::string assignment = reader + "=$" + name;
  for (std::size_t at = text.find(assignment); at != std::string_view::npos; at = text.find(assignment, at + 1)) {
    const std::string_view next = text.substr(at + assignment.size(), 1);
    if (next.empty() || (std::isalnum(static_cast<unsigned char>(next[0])) == 0 && next != "_")) return true;
  }
  return false;
}

const BuildVariable* reader_of(const std::string& name, std::string_view text,
                               const std::vector<BuildVariable>& readers) {
  for (const BuildVariable& reader : readers)
    if (is_assigned(text, reader.name, name)) return &reader;
  for (const BuildVariable& reader : readers)
    if (name == reader.name || name.ends_with("_" + reader.name)) return &reader;
  return nullptr;
}

}  // namespace

dockerfile::BuildArguments gpu_arguments(const dockerfile::Recipe& recipe, const std::vector<gpu::Gpu>& gpus,
                                         const data::DataFiles& data) {
  const gpu::Table table(data);
  std::vector<BuildVariable> readers = catalogue::build_variables(data);
  readers.push_back({.name = "--offload-arch", .separator = ","});
  const render::GpuList list(gpus, readers);
  const std::string text = util::join(util::split(recipe.source, "\"'{"), "");
  std::map<std::string, std::string> defaults;
  for (const Declaration& each : declarations_of(recipe))
    if (each.is_argument && defaults[each.name].empty()) defaults[each.name] = each.value;

  dockerfile::BuildArguments arguments;
  for (const auto& [name, value] : defaults) {
    const BuildVariable* reader = reader_of(name, text, readers);
    const std::size_t listed = lint::targets_in(value, table).size();
    // One target that goes to no known reader may be part of an address or a tag, where a list would not fit.
    if (reader == nullptr && (listed == 0 || (listed == 1 && gpus.size() > 1))) continue;
    const std::string separator = listed > 1          ? value.substr(value.find_first_of(";, "), 1)
                                  : reader != nullptr ? reader->separator
                                                      : ";";
    arguments[name] = list.value_of(reader != nullptr ? reader->name : name, separator);
  }
  return arguments;
}

std::set<std::string> variables_set_by(const dockerfile::Recipe& recipe) {
  std::set<std::string> names;
  for (const Declaration& each : declarations_of(recipe)) names.insert(each.name);
  return names;
}

}  // namespace gfxstack::build
