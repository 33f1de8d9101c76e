#include "commands/slim/layer_parts.hpp"

#include <fmt/core.h>

#include "base/util/text.hpp"
#include "inputs/image/saved_image.hpp"

namespace gfxstack::slim {

using image::EntryType;

// Each holds a file and a chunk of memory until the layer ends.
constexpr std::size_t kMostParts = 128;

LayerParts::Part::Part(const util::Path& file, codec::Compression compression)
    : blob(file, compression),
      tar(image::ArchiveWriter::Format::tar, [this](util::Bytes bytes) { blob.write(bytes); }) {}

LayerParts::LayerParts(util::Path stem, codec::Compression compression, std::uint64_t largest)
    : stem_(std::move(stem)), compression_(compression), largest_(largest) {
  start_part();
}

void LayerParts::start_part() {
  if (parts_.size() == kMostParts)
    throw util::Error(fmt::format("it would become more than the limit of {} layers", kMostParts),
                      "raise --max-layer-size");
  rest();
  parts_.emplace_back(fmt::format("{}-{}", stem_.string(), parts_.size()), compression_);
}

LayerParts::Part& LayerParts::part_for(const image::Entry& entry, const inventory::Stored* stored) {
  if (util::base_name(entry.path).starts_with(".wh.")) return parts_.front();
  if (entry.type == EntryType::hard_link) return homes_.contains(stored) ? *homes_.at(stored) : parts_.front();
  // By the size before compression, which is known in time and does not depend on the codec. The margin is for
  // headers, late links and data that grows when it is compressed.
  if (parts_.back().has_content && parts_.back().blob.inflated_size() + entry.size > largest_ - largest_ / 50)
    start_part();
  if (stored != nullptr && parts_.size() > 1) homes_[stored] = &parts_.back();
  parts_.back().has_content = parts_.back().has_content || entry.size > 0;
  return parts_.back();
}

// Engines give a folder that a layer does not list the owner root and the mode 755.
void LayerParts::add_parents(const std::string& name, Part& part) const {
  for (std::size_t end = 0; end != std::string::npos; end = name.find('/', end + 1)) {
    const auto folder = folders_.find(name.substr(0, end));
    if (folder != folders_.end() && part.folders.insert(folder->first).second)
      part.tar.add(folder->second.first, folder->second.second);
  }
}

LayerParts::Part& LayerParts::prepare_for(const image::Entry& entry, const inventory::Stored* stored) {
  Part& part = part_for(entry, stored);
  if (parts_.size() > 1) add_parents(image::member_name(entry.path), part);
  return part;
}

void LayerParts::add(const image::Entry& entry, const image::Attributes& attributes, util::Input* content,
                     const inventory::Stored* stored) {
  Part& part = prepare_for(entry, stored);
  if (content != nullptr && stored != nullptr && has_own_chunks(stored->record->entry)) {
    return part.tar.add_around(entry, attributes, [&] {
      part.blob.cut();
      const std::uint64_t start = part.blob.inflated_size();
      for (util::Bytes chunk; !(chunk = content->take()).empty();) part.blob.write(chunk);
      if (part.blob.inflated_size() - start != entry.size)
        throw util::Error(entry.path + " is not the size that its header declares");
      part.blob.cut();
    });
  }
  part.tar.add(entry, attributes, content);
  if (entry.type != EntryType::folder) return;
  const std::string name = image::member_name(entry.path);
  folders_[name] = {entry, attributes};
  part.folders.insert(name);
}

void LayerParts::add_packed(const image::Entry& entry, const image::Attributes& attributes,
                            const codec::Packed& content, const inventory::Stored* stored) {
  Part& part = prepare_for(entry, stored);
  part.tar.add_around(entry, attributes, [&] { part.blob.splice(content); });
}

void LayerParts::rest() {
  for (Part& part : parts_) part.blob.rest();
}

void LayerParts::finish() {
  for (Part& part : parts_) {
    part.tar.finish();
    blobs_.push_back(part.blob.finish());
  }
  parts_.clear();
  folders_.clear();
}

}  // namespace gfxstack::slim
