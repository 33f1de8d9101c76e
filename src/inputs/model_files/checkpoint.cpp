#include "inputs/model_files/checkpoint.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/util/encoding.hpp"
#include "base/util/lists.hpp"
#include "base/util/parallel.hpp"
#include "base/util/text.hpp"
#include "inputs/model_files/safetensors.hpp"

namespace gfxstack::model_files {
namespace {

using Names = std::vector<std::string>;
using util::FormatError;

constexpr std::uint64_t kLongestDocument = 100'000'000;
constexpr std::size_t kMostParts = 2000;
constexpr std::size_t kMostPartsAtOnce = 16;

// Python's json module, and so transformers, writes Infinity and NaN. No size can be either, so they become zeros of
// the same length, which keeps the positions in error messages right.
std::string without_pythons_constants(std::string text) {
  bool is_in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') is_in_string = !is_in_string;
    if (is_in_string && text[at] == '\\') ++at;
    for (const std::string_view constant : {"Infinity", "NaN"})
      if (!is_in_string && text.compare(at, constant.size(), constant) == 0)
        text.replace(at, constant.size(), "0." + std::string(constant.size() - 2, '0'));
  }
  return text;
}

// All of NAME-00002-of-00003.ENDING; any other name stands alone.
Names parts_like(const std::string& name) {
  const std::size_t of = name.rfind("-of-");
  const std::size_t dash = of == std::string::npos || of == 0 ? std::string::npos : name.rfind('-', of - 1);
  if (dash == std::string::npos) return {name};
  const std::size_t digits = of - dash - 1;
  const std::uint64_t count = util::parse_unsigned(name.substr(of + 4, name.find('.', of) - of - 4)).value_or(0);
  if (count == 0 || count > kMostParts || !util::parse_unsigned(name.substr(dash + 1, digits))) return {name};
  Names parts;
  for (std::uint64_t i = 1; i <= count; ++i)
    parts.push_back(fmt::format("{}-{:0{}}{}", name.substr(0, dash), i, digits, name.substr(of)));
  return parts;
}

Names shards_in(const util::Source& index) {
  const util::Value document = read_document(index);
  std::set<std::string> names;
  for (const auto& [tensor, file] : document["weight_map"].object()) names.insert(file.string());
  if (names.empty() || names.size() > kMostParts) throw FormatError("it lists no shards, or too many");
  for (const std::string& name : names)
    if (name.starts_with('/') || util::has(util::split(name, "/"), "..") || name.find('\0') != std::string::npos)
      throw FormatError("it names a shard outside the model's folder");
  return {names.begin(), names.end()};
}

// Returns the names of those that are missing.
Names read_each(const Files& files, const Names& names,
                const std::function<void(std::size_t, const util::SourcePtr&)>& read) {
  Names missing = names;
  std::atomic<bool> cancelled{false};
  util::run_in_parallel(names.size(), kMostPartsAtOnce, cancelled, [&](std::size_t index) {
    const util::SourcePtr file = files.open(names[index]);
    if (!file) return;
    naming(names[index], [&] {
      if (file->head(32).starts_with("version https://git-lfs"))
        throw FormatError("it is a Git LFS pointer, not the weights", "run git lfs pull, or name the model on the hub");
      read(index, file);
    });
    missing[index].clear();
  });
  std::erase(missing, "");
  return missing;
}

void add_tensors(std::vector<Tensor>& all, const std::vector<Tensor>& more) {
  util::append(all, more);
  if (all.size() > kMostTensors) throw util::Error(fmt::format("it has more than {} tensors", kMostTensors));
}

}  // namespace

util::Value read_document(const util::Source& file) {
  if (file.size() > kLongestDocument) throw FormatError("it is beyond the limit of 100 MB");
  return util::parse_json(
      without_pythons_constants(util::with_plain_encoding(file.head(file.size()), "the JSON file")));
}

Checkpoint read_safetensors_parts(const Files& files, const std::string& chosen) {
  const bool names_shard = util::lower(chosen).ends_with(".safetensors");
  const std::string index_name = chosen.empty() || names_shard ? "model.safetensors.index.json" : chosen;
  Names names;
  if (const util::SourcePtr index = files.open(index_name))
    names = naming(index_name, [&] { return shards_in(*index); });
  if (names_shard && !util::has(names, chosen)) names = parts_like(chosen);
  if (names.empty()) names = {"model.safetensors"};

  std::vector<std::vector<Tensor>> shards(names.size());
  const Names missing = read_each(
      files, names, [&](std::size_t index, const util::SourcePtr& file) { shards[index] = read_safetensors(*file); });
  if (missing.size() == names.size())
    return {.notes = {"it has no safetensors here, so the weights are worked out from the configuration"}};
  if (!missing.empty()) throw util::Error(fmt::format("the shard {} is missing", missing.front()));
  Checkpoint checkpoint;
  for (const std::vector<Tensor>& shard : shards) add_tensors(checkpoint.tensors, shard);
  return checkpoint;
}

Gguf read_gguf_parts(const Files& files, const std::string& name) {
  const Names names = parts_like(name);
  std::vector<Gguf> parts(names.size());
  const Names missing =
      read_each(files, names, [&](std::size_t index, const util::SourcePtr& file) { parts[index] = read_gguf(file); });
  if (!missing.empty()) throw util::Error(fmt::format("the part {} is missing", missing.front()));
  if (const std::int64_t count = parts[0].settings["split.count"].integer(); count > std::ssize(parts))
    throw util::Error(fmt::format("it is one of {} parts, but is not named as NAME-00001-of-{:05}.gguf", count, count));
  for (std::size_t i = 1; i < parts.size(); ++i) add_tensors(parts[0].tensors, parts[i].tensors);
  return std::move(parts[0]);
}

std::string choose_gguf(const Files& files, const std::string& part) {
  Names models;
  for (const std::string& name : files.gguf_names())
    if (!util::contains(name, "mmproj")) util::add_once(models, parts_like(name).front());
  if (models.empty())
    throw util::Error(part.empty() ? "it has no config.json and no GGUF file" : "it has no file " + part);
  // Q4_K is a part of Q4_K_M too, so a whole word comes first.
  for (const std::string& word : {util::lower(part) + ".gguf", util::lower(part)}) {
    Names matching = models;
    std::erase_if(matching, [&](const std::string& name) { return !util::contains(util::lower(name), word); });
    if (matching.size() == 1) return matching.front();
  }
  throw util::Error("say which of its GGUF files is meant, as MODEL:FILE or MODEL:Q4_K_M",
                    "it has " + util::one_line(util::join(models, ", "), 2000));
}

}  // namespace gfxstack::model_files
