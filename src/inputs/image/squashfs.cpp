#include "inputs/image/squashfs.hpp"

#include <fmt/core.h>

#include <set>

#include "base/util/text.hpp"
#include "inputs/image/squashfs_volume.hpp"

namespace gfxstack::image {
namespace {

using InodeId = SquashVolume::InodeId;
using VolumePtr = std::shared_ptr<SquashVolume>;

class SquashedFile final : public util::Source {
 public:
  SquashedFile(VolumePtr volume, InodeId id, std::uint64_t size)
      : volume_(std::move(volume)), extents_(volume_->extents(id)), size_(size) {}

  std::uint64_t size() const override { return size_; }
  std::size_t read_some(std::uint64_t offset, std::span<char> buffer) const override {
    const util::Bytes bytes = volume_->bytes_of(extents_.at(offset / volume_->block_size()));
    return bytes.copy(buffer.data(), buffer.size(), offset % volume_->block_size());
  }

  // Roughly where its bytes are stored, which is how far a walk in the order of names has come.
  std::uint64_t position() const { return extents_.empty() ? 0 : extents_.front().position; }

 private:
  VolumePtr volume_;
  std::vector<SquashVolume::Extent> extents_;
  std::uint64_t size_;
};

class VolumeWalk {
 public:
  VolumeWalk(VolumePtr volume, const Visitor& visit, Meter& meter)
      : volume_(std::move(volume)), visit_(visit), meter_(meter) {}

  void descend(InodeId folder, const std::string& prefix) {
    if (!folders_.insert(folder).second) throw util::Error("the SquashFS file system has a loop of folders");
    for (const auto& [name, id] : volume_->children(folder)) {
      auto [entry, has_other_names] = volume_->inode(id);
      const AttributeReader attributes = [this, inode = id] { return volume_->attributes(inode); };
      entry.attributes = &attributes;
      entry.path = prefix + name;
      if (entry.path.size() > kLongestPath)
        throw util::Error(fmt::format("a file's name is longer than the limit of {} bytes", kLongestPath));
      if (has_other_names && !first_names_.try_emplace(id, entry.path).second) {
        entry.type = EntryType::hard_link;
        entry.size = 0;
        entry.link = first_names_.at(id);
        visit_(entry, nullptr);
      } else if (entry.type == EntryType::file) {
        visit_file(entry, id);
      } else {
        visit_(entry, nullptr);
        if (entry.type == EntryType::folder) descend(id, entry.path + "/");
      }
    }
  }

  void advance_to(std::uint64_t position) {
    position = std::min(position, volume_->stored_bytes());
    if (position > reached_) meter_ += position - std::exchange(reached_, position);
  }

 private:
  void visit_file(const Entry& entry, InodeId id) try {
    const auto file = std::make_shared<SquashedFile>(volume_, id, entry.size);
    util::Input input(util::stream_of(file));
    const util::Content content{input, entry.size, file};
    visit_(entry, &content);
    advance_to(file->position());
  } catch (const util::Error& error) {
    throw error.within("/" + entry.path);
  }

  VolumePtr volume_;
  const Visitor& visit_;
  Meter& meter_;
  std::uint64_t reached_ = 0;
  std::set<InodeId> folders_;
  std::map<InodeId, std::string> first_names_;
};

std::optional<InodeId> look_up(SquashVolume& volume, const std::string& path) {
  InodeId id = volume.root();
  for (const std::string_view name : util::split(path, "/")) {
    const std::map<std::string, InodeId> children = volume.children(id);
    const auto child = children.find(std::string(name));
    if (child == children.end()) return std::nullopt;
    id = child->second;
  }
  return id;
}

}  // namespace

bool starts_squashfs(util::Bytes head) { return head.starts_with("hsqs"); }

SquashFs::SquashFs(util::File file, std::uint64_t offset, std::uint64_t size)
    : volume_(std::make_shared<SquashVolume>(std::move(file), offset, size)) {
  if (volume_->inode(volume_->root()).entry.type != EntryType::folder)
    throw util::Error("the SquashFS file system is damaged, in its root");
}

void SquashFs::visit_all(const Visitor& visit, Meter& meter) const {
  VolumeWalk walk(volume_, visit, meter);
  walk.descend(volume_->root(), "");
  walk.advance_to(volume_->stored_bytes());
}

util::SourcePtr SquashFs::open(const std::string& path) const {
  const std::optional<InodeId> id = look_up(*volume_, path);
  if (!id) return nullptr;
  const Entry entry = volume_->inode(*id).entry;
  return entry.type == EntryType::file ? std::make_shared<SquashedFile>(volume_, *id, entry.size) : nullptr;
}

std::vector<std::string> SquashFs::list(const std::string& path) const {
  std::vector<std::string> names;
  if (const std::optional<InodeId> id = look_up(*volume_, path))
    for (const auto& [name, child] : volume_->children(*id)) names.push_back(name);
  return names;
}

}  // namespace gfxstack::image
