#include "slim/file_lists.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "codec/base64.hpp"
#include "codec/digest.hpp"
#include "image/package.hpp"
#include "inventory/record_line.hpp"
#include "util/text.hpp"

namespace gfxstack::slim {
namespace {

using inventory::Node;

constexpr std::string_view kSums = ".md5sums";
constexpr std::size_t kMd5Digits = 32;

bool is_record(const Node& list) { return list.name == "RECORD" && list.depth > 1; }

std::string as_in_record(const std::string& sha256) {
  const std::string text = codec::to_base64(codec::digest_bytes(sha256));
  return "sha256=" + util::replace_all(util::replace_all(text.substr(0, text.find('=')), "+", "-"), "/", "_");
}

}  // namespace

FileLists::FileLists(const inventory::Inventory& inventory, const Plan& plan) : inventory_(inventory), plan_(plan) {
  for (const Node* list : inventory::Tree::below(inventory.tree().root())) {
    if (!list->is_file() || !(is_record(*list) || list->name.ends_with(".list")) || list->facts().packages.empty())
      continue;
    const Node* sums = list->parent->child(std::string(list->name.substr(0, list->name.rfind('.'))).append(kSums));
    if (sums != nullptr && !sums->is_file()) sums = nullptr;
    for (const std::string& path : list->facts().packages[0].files) {
      const Node* file = named_by(*list, path);
      if (file == nullptr || !(plan.drops(*file) || plan.change_of(*file) != nullptr)) continue;
      lists_.emplace(list->stored, list);
      if (is_record(*list)) needs_[file->stored].sha256 = true;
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
                                              is_record(list) ? list.parent->parent : nullptr);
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

std::string FileLists::corrected(const inventory::Stored& list, std::string_view text) const {
  std::string result;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    result += corrected_line(*lists_.at(&list), line);
    text.remove_prefix(line.size());
  }
  return result;
}

}  // namespace gfxstack::slim
