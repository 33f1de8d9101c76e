#include "commands/slim/file_lists.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/codec/base64.hpp"
#include "base/codec/digest.hpp"
#include "base/util/text.hpp"
#include "base/util/value.hpp"
#include "commands/slim/guard_list.hpp"
#include "inputs/host/guard_facts.hpp"
#include "inputs/image/package.hpp"
#include "inputs/inventory/extractor.hpp"
#include "inputs/inventory/record_line.hpp"

namespace gfxstack::slim {
namespace {

using inventory::Node;

constexpr std::string_view kSums = ".md5sums";
constexpr std::size_t kMd5Digits = 32;

bool is_record(const Node& list) { return list.name == "RECORD" && list.depth > 1; }

bool is_conda_record(const Node& list) { return list.parent->name == "conda-meta" && list.name.ends_with(".json"); }

// The paths in both are relative to the folder above their own, and both have SHA-256 sums.
bool is_of_environment(const Node& list) { return is_record(list) || is_conda_record(list); }

std::string as_in_record(const std::string& sha256) {
  const std::string text = codec::to_base64(codec::digest_bytes(sha256));
  return "sha256=" + util::replace_all(util::replace_all(text.substr(0, text.find('=')), "+", "-"), "/", "_");
}

}  // namespace

FileLists::FileLists(const inventory::Inventory& inventory, const Plan& plan) : inventory_(inventory), plan_(plan) {
  if (const Node* guard = inventory.tree().find(host::GuardFacts::kPath);
      guard != nullptr && guard->is_file() && guard->size() <= inventory::kLargestText)
    lists_.emplace(guard->stored, guard);
  for (const Node* list : inventory::Tree::below(inventory.tree().root())) {
    if (!list->is_file() || !(is_of_environment(*list) || list->name.ends_with(".list")) ||
        list->facts().packages.empty())
      continue;
    const Node* sums = list->parent->child(std::string(list->name.substr(0, list->name.rfind('.'))).append(kSums));
    if (sums != nullptr && !sums->is_file()) sums = nullptr;
    for (const std::string& path : list->facts().packages[0].files) {
      const Node* file = named_by(*list, path);
      if (file == nullptr || !(plan.drops(*file) || plan.change_of(*file) != nullptr)) continue;
      lists_.emplace(list->stored, list);
      if (is_of_environment(*list)) needs_[file->stored].sha256 = true;
      if (sums == nullptr) continue;
      lists_.emplace(sums->stored, sums);
      needs_[file->stored].md5 = true;
    }
  }
}

Sums::Needs FileLists::needs_of(const inventory::Stored* file) const {
  const auto found = needs_.find(file);
  return found == needs_.end() ? Sums::Needs() : found->second;
}

// Links in the folders are followed, but not one at the end.
const Node* FileLists::named_by(const Node& list, const std::string& path) const {
  const std::string installed = inventory_.artifact().source == "wheel" ? image::path_once_installed(path) : path;
  const std::string_view name = util::base_name(installed);
  const Node* folder = inventory_.tree().find(std::string_view(installed).substr(0, installed.size() - name.size()),
                                              is_of_environment(list) ? list.parent->parent : nullptr);
  return folder == nullptr ? nullptr : folder->child(name);
}

// Empty for a line that goes. `line` has its ending.
std::string FileLists::corrected_line(const Node& list, std::string_view line) const {
  const std::string_view words = line.substr(0, line.find_last_not_of("\r\n") + 1);
  const bool has_md5 = list.name.ends_with(kSums) && words.size() > kMd5Digits + 2;
  const Node* file = named_by(list, is_record(list) ? inventory::path_in_record(words)
                                                    : std::string(words.substr(has_md5 ? kMd5Digits + 2 : 0)));
  if (file != nullptr && plan_.drops(*file)) return "";
  const Change* change = file == nullptr ? nullptr : plan_.change_of(*file);
  // A file that a package sums but does not list is not its own.
  if (change != nullptr && has_md5 && needs_of(file->stored).md5)
    return std::string(codec::digest_hex(change->sums.md5)).append(line.substr(kMd5Digits));
  if (change == nullptr || !is_record(list)) return std::string(line);
  const std::string_view before_size = words.substr(0, words.rfind(','));
  return fmt::format("{},{},{}{}", before_size.substr(0, before_size.rfind(',')), as_in_record(change->sums.sha256),
                     file->size() - change->bytes, line.substr(words.size()));
}

std::string FileLists::corrected_conda_record(const Node& list, std::string_view text) const {
  using util::Value;
  const auto is_dropped = [&](const Value& path) {
    const Node* file = named_by(list, path.string());
    return file != nullptr && plan_.drops(*file);
  };
  const Value record = util::parse_json(text);
  Value::Array files = record["files"].array();
  std::erase_if(files, is_dropped);
  Value::Array paths = record["paths_data"]["paths"].array();
  std::erase_if(paths, [&](const Value& entry) { return is_dropped(entry["_path"]); });
  for (Value& entry : paths) {
    const Node* file = named_by(list, entry["_path"].string());
    const Change* change = file == nullptr ? nullptr : plan_.change_of(*file);
    if (change == nullptr || change->sums.sha256.empty()) continue;
    for (const char* key : {"sha256", "sha256_in_prefix"})
      if (!entry[key].is_null()) entry = entry.with(key, codec::digest_hex(change->sums.sha256));
    if (!entry["size_in_bytes"].is_null()) entry = entry.with("size_in_bytes", file->size() - change->bytes);
  }
  Value result = record.with("files", files);
  if (!record["paths_data"].is_null()) result = result.with("paths_data", record["paths_data"].with("paths", paths));
  return util::to_json(result) + "\n";
}

std::string FileLists::corrected(const inventory::Stored& list, std::string_view text) const {
  const Node& file = *lists_.at(&list);
  if (&file == inventory_.tree().find(host::GuardFacts::kPath)) return corrected_guard_facts(text, plan_.subject);
  if (is_conda_record(file)) return corrected_conda_record(file, text);
  std::string result;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    result += corrected_line(file, line);
    text.remove_prefix(line.size());
  }
  return result;
}

}  // namespace gfxstack::slim
