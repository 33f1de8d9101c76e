#include "inputs/inventory/layer_scan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/codec/content_hash.hpp"
#include "base/util/text.hpp"
#include "inputs/binary/excerpt.hpp"
#include "inputs/inventory/extractor.hpp"

namespace gfxstack::inventory {
namespace {

std::unique_ptr<Facts> damaged(std::string reason) {
  return std::make_unique<Facts>(Facts{.damage = std::move(reason)});
}

// Shows `use` the content, and hashes all of it on the way.
template <class Use>
std::uint64_t hash_while(const util::Content& content, Use use) {
  codec::ContentHasher hasher;
  util::Input input(util::stream_of([&] {
    const util::Bytes chunk = content.input.take();
    hasher.update(chunk);
    return chunk;
  }));
  use(util::Content{input, content.size, content.source});
  input.skip();
  return hasher.finish();
}

// Where files can be opened at will, only those that may be alike are read in full.
void hash_lookalikes(const image::Layer& layer, LayerFacts& files) {
  std::map<std::uint64_t, std::vector<FileRecord*>> by_size;
  for (FileRecord& file : files)
    if (file.entry.size >= kSmallestHashed && file.entry.problem.empty()) by_size[file.entry.size].push_back(&file);
  for (const auto& [size, same_size] : by_size) {
    if (same_size.size() < 2) continue;
    std::map<std::string, std::vector<FileRecord*>> by_sample;
    for (FileRecord* file : same_size) {
      const util::SourcePtr source = layer.reopen(file->entry.path);
      by_sample[source->head(4 * util::kKiB) + source->read(size / 2, 4 * util::kKiB, file->entry.path)].push_back(
          file);
    }
    for (const auto& [sample, alike] : by_sample) {
      if (alike.size() < 2) continue;
      for (FileRecord* file : alike) {
        util::Input input(util::stream_of(layer.reopen(file->entry.path)));
        file->hash = hash_while({input, size, nullptr}, [](const util::Content& /*content*/) {});
      }
    }
  }
}

}  // namespace

void ScanContext::count_files(std::uint64_t count) {
  if (files.fetch_add(count) + count > kMostFiles)
    throw util::Error(fmt::format("it has more than the limit of {} files", kMostFiles));
}

LayerScan scan_layer(const image::Layer& layer, ScanContext& context) {
  LayerScan scan;
  const auto visit = [&](const image::Entry& entry, const util::Content* content) {
    if (context.cancelled) throw util::Error("cancelled");
    context.count_files(1);
    FileRecord& file = scan.files.emplace_back(FileRecord{.entry = entry});
    file.entry.attributes = nullptr;
    if (!entry.problem.empty()) file.facts = damaged(entry.problem);
    if (content == nullptr || content->size == 0) return;
    const auto extract = [&](const util::Content& bytes) {
      try {
        file.facts = extract_facts(util::base_name(entry.path), bytes, context.options);
      } catch (const binary::BytesNotKept& error) {
        file.facts = damaged(error.what());
        scan.incomplete.push_back(scan.files.size() - 1);
      }
    };
    if (content->size < kSmallestHashed || layer.reopen) {
      extract(*content);
    } else {
      file.hash = hash_while(*content, extract);
    }
  };
  context.first_reader ? context.first_reader(layer, visit, context.meter) : layer.read(visit, context.meter);
  if (layer.reopen) hash_lookalikes(layer, scan.files);
  scan.files.shrink_to_fit();
  return scan;
}

void complete_scan(const image::Layer& layer, ScanContext& context, LayerScan& scan) {
  std::size_t next = 0;
  const auto visit = [&](const image::Entry& entry, const util::Content* content) {
    const std::size_t index = next++;
    if (content == nullptr || !std::ranges::binary_search(scan.incomplete, index)) return;
    const util::SourcePtr whole = binary::keep_whole(content->input, content->size);
    util::Input input(util::stream_of(whole));
    scan.files[index].facts =
        extract_facts(util::base_name(entry.path), {input, content->size, whole}, context.options);
    ++context.files_read_twice;
  };
  image::Meter unwatched{0};
  layer.read(visit, unwatched);
  scan.incomplete.clear();
}

}  // namespace gfxstack::inventory
