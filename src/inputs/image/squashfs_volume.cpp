#include "inputs/image/squashfs_volume.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <array>

extern "C" {
#include <squashfuse.h>
#include <sys/sysmacros.h>
}

namespace gfxstack::image {
namespace {

using Block = std::unique_ptr<sqfs_block, void (*)(sqfs_block*)>;

constexpr std::size_t kSuperblockSize = 96;
constexpr std::size_t kRecentBlocks = 16;
constexpr std::size_t kMostChildren = 5'000'000;

void require(bool sound, std::string_view part) {
  if (!sound) throw util::Error("the SquashFS file system is damaged, in " + std::string(part));
}

// The library allocates and divides by these before anything can be asked of it.
void require_sound_superblock(const util::File& file, std::uint64_t offset, std::uint64_t size) {
  std::string bytes(std::min<std::uint64_t>(kSuperblockSize, size), '\0');
  bytes.resize(file.read_at(offset, bytes));
  util::Cursor superblock(bytes, "the SquashFS superblock");
  const std::uint32_t block_size = superblock.skip(12).u32();
  const std::uint32_t fragments = superblock.u32();
  const std::uint16_t block_log = superblock.skip(2).u16();
  if (superblock.skip(16).u64() > size) throw util::Error("the SquashFS file system is cut short");
  require(block_log >= 12 && block_log <= 20 && block_size == 1U << block_log && fragments <= size, "its superblock");
}

EntryType type_of(mode_t mode) {
  if (S_ISREG(mode)) return EntryType::file;
  if (S_ISDIR(mode)) return EntryType::folder;
  return S_ISLNK(mode) ? EntryType::symlink : EntryType::special;
}

}  // namespace

SquashVolume::SquashVolume(util::File file, std::uint64_t offset, std::uint64_t size)
    : file_(std::move(file)), size_(size), fs_(nullptr, [](sqfs* fs) {
        sqfs_table_destroy(&fs->xattr_table);  // which the next call forgets
        sqfs_destroy(fs);
        delete fs;
      }) {
  require_sound_superblock(file_, offset, size);
  // The library cleans up after a failed start by itself.
  auto fs = std::make_unique<sqfs>();
  const sqfs_err status = sqfs_init(fs.get(), file_.descriptor(), offset);
  if (status == SQFS_BADVERSION || status == SQFS_BADCOMP)
    throw util::Error("the SquashFS file system has a version or a compression that cannot be read");
  require(status == SQFS_OK, "its tables");
  fs_.reset(fs.release());
  require_table(fs_->id_table.blocks, std::uint64_t{fs_->sb.no_ids} * fs_->id_table.each);
  require_table(fs_->frag_table.blocks, std::uint64_t{fs_->sb.fragments} * fs_->frag_table.each);
}

SquashVolume::~SquashVolume() = default;

SquashVolume::InodeId SquashVolume::root() const { return fs_->sb.root_inode; }
std::uint32_t SquashVolume::block_size() const { return fs_->sb.block_size; }

std::size_t SquashVolume::metadata_size(std::uint64_t position) {
  if (const auto known = metadata_sizes_.find(position); known != metadata_sizes_.end()) return known->second;
  sqfs_block* block = nullptr;
  std::size_t stored = 0;
  require(
      position < size_ && sqfs_md_block_read(fs_.get(), static_cast<sqfs_off_t>(position), &stored, &block) == SQFS_OK,
      "its tables");
  return metadata_sizes_[position] = Block(block, sqfs_block_dispose)->size;
}

void SquashVolume::require_table(const std::uint64_t* blocks, std::uint64_t bytes) {
  constexpr std::uint64_t kEach = SQUASHFS_METADATA_SIZE;
  for (std::uint64_t at = 0; at < bytes; at += kEach)
    require(metadata_size(blocks[at / kEach]) >= std::min(bytes - at, kEach), "its tables");
}

// An id is the position of a metadata block, and in its low 16 bits an offset within that.
void SquashVolume::load(InodeId id, sqfs_inode& inode) {
  require(id >> 48U == 0 && (id & 0xFFFFU) < metadata_size(fs_->sb.inode_table_start + (id >> 16U)) &&
              sqfs_inode_get(fs_.get(), &inode, id) == SQFS_OK,
          "an inode");
  // The library adds the type to these bits, and a wrong one would select the wrong member of a union.
  inode.base.mode = static_cast<std::uint16_t>((inode.base.mode & 07777U) | sqfs_mode(inode.base.inode_type));
}

SquashVolume::Inode SquashVolume::inode(InodeId id) {
  sqfs_inode inode{};
  load(id, inode);
  Entry entry{.type = type_of(inode.base.mode), .mode = inode.base.mode & 07777U};
  require(std::max(inode.base.uid, inode.base.guid) < fs_->sb.no_ids &&
              sqfs_id_get(fs_.get(), inode.base.uid, &entry.owner) == SQFS_OK &&
              sqfs_id_get(fs_.get(), inode.base.guid, &entry.group) == SQFS_OK,
          "an inode");
  if (entry.type == EntryType::file) entry.size = inode.xtra.reg.file_size;
  require(entry.size <= kLargestFile, "the size of a file");
  if (entry.type == EntryType::symlink) {
    require(inode.xtra.symlink_size <= kLongestPath, "a symbolic link");
    entry.link.resize(inode.xtra.symlink_size);
    require(sqfs_md_read(fs_.get(), &inode.next, entry.link.data(), entry.link.size()) == SQFS_OK, "a symbolic link");
  }
  return {entry, entry.type == EntryType::file && inode.nlink > 1};
}

Attributes SquashVolume::attributes(InodeId id) {
  constexpr std::size_t kLargest = 64 * util::kKiB;  // as in Linux
  sqfs_inode inode{};
  load(id, inode);
  Attributes attributes{.seconds = inode.base.mtime, .special_type = inode.base.mode & static_cast<unsigned>(S_IFMT)};
  if (S_ISCHR(inode.base.mode) || S_ISBLK(inode.base.mode))
    attributes.device =
        makedev(static_cast<unsigned>(inode.xtra.dev.major), static_cast<unsigned>(inode.xtra.dev.minor));
  if (fs_->xattr_info.xattr_ids == 0 || inode.xattr == SQUASHFS_INVALID_XATTR) return attributes;
  constexpr std::string_view kPart = "a file's extended attributes";
  require(inode.xattr < fs_->xattr_info.xattr_ids, kPart);
  require_table(fs_->xattr_table.blocks, std::uint64_t{fs_->xattr_info.xattr_ids} * fs_->xattr_table.each);
  sqfs_xattr list{};
  require(sqfs_xattr_open(fs_.get(), &inode, &list) == SQFS_OK, kPart);
  while (list.remain > 0) {
    std::size_t size = 0;
    require(sqfs_xattr_read(&list) == SQFS_OK, kPart);
    std::string name(sqfs_xattr_name_size(&list), '\0');
    require(sqfs_xattr_name(&list, name.data(), true) == SQFS_OK && sqfs_xattr_value_size(&list, &size) == SQFS_OK &&
                size <= kLargest,
            kPart);
    require(sqfs_xattr_value(&list, attributes.extended[name].assign(size, '\0').data()) == SQFS_OK, kPart);
  }
  return attributes;
}

std::map<std::string, SquashVolume::InodeId> SquashVolume::children(InodeId id) {
  sqfs_inode inode{};
  load(id, inode);
  // The size counts three bytes for "." and "..", which are not stored.
  if (!S_ISDIR(inode.base.mode) || inode.xtra.dir.dir_size <= 3) return {};
  sqfs_dir folder{};
  require(inode.xtra.dir.offset < metadata_size(fs_->sb.directory_table_start + inode.xtra.dir.start_block) &&
              sqfs_dir_open(fs_.get(), &inode, &folder, 0) == SQFS_OK,
          "a folder");
  // Room for whatever a 16-bit length says, which the library does not hold to the format's 256.
  thread_local std::array<char, 65538> name{};
  sqfs_dir_entry child{};
  sqfs_dentry_init(&child, name.data());
  std::map<std::string, InodeId> found;
  sqfs_err status = SQFS_OK;
  while (sqfs_dir_next(fs_.get(), &folder, &child, &status)) {
    const std::string_view text(name.data(), child.name_size);
    require(text.size() <= SQUASHFS_NAME_LEN && text.find('/') == std::string_view::npos && text != "." &&
                text != ".." && found.size() < kMostChildren && found.emplace(text, child.inode).second,
            "a folder");
  }
  require(status == SQFS_OK, "a folder");
  return found;
}

std::vector<SquashVolume::Extent> SquashVolume::extents(InodeId id) {
  sqfs_inode inode{};
  load(id, inode);
  std::uint64_t left = inode.xtra.reg.file_size;
  std::vector<Extent> extents;
  sqfs_blocklist blocks{};
  sqfs_blocklist_init(fs_.get(), &inode, &blocks);
  while (blocks.remain > 0) {
    require(sqfs_blocklist_next(&blocks) == SQFS_OK && blocks.input_size <= block_size(), "a file's list of blocks");
    const auto size = static_cast<std::uint32_t>(std::min<std::uint64_t>(left, block_size()));
    extents.push_back({.position = blocks.block, .header = blocks.input_size == 0 ? 0 : blocks.header, .size = size});
    left -= size;
  }
  if (left == 0) return extents;
  squashfs_fragment_entry tail{};
  require(inode.xtra.reg.frag_idx < fs_->sb.fragments &&
              sqfs_frag_entry(fs_.get(), &tail, inode.xtra.reg.frag_idx) == SQFS_OK && tail.size != 0,
          "a file's list of blocks");
  extents.push_back({tail.start_block, tail.size, inode.xtra.reg.frag_off, static_cast<std::uint32_t>(left)});
  return extents;
}

util::Bytes SquashVolume::bytes_of(const Extent& extent) {
  if (extent.header == 0) return zeros_.assign(extent.size, '\0');
  auto found = std::ranges::find(recent_blocks_, extent.position, [](const auto& block) { return block.first; });
  if (found == recent_blocks_.end()) {
    const std::uint32_t stored = extent.header & ~std::uint32_t{SQUASHFS_COMPRESSED_BIT_BLOCK};
    sqfs_block* read = nullptr;
    require(
        stored <= block_size() && util::fits(extent.position, stored, size_) &&
            sqfs_data_block_read(fs_.get(), static_cast<sqfs_off_t>(extent.position), extent.header, &read) == SQFS_OK,
        "a file's content");
    const Block block(read, sqfs_block_dispose);
    if (recent_blocks_.size() == kRecentBlocks) recent_blocks_.pop_back();
    recent_blocks_.emplace_front(extent.position, std::string(static_cast<const char*>(block->data), block->size));
    found = recent_blocks_.begin();
  }
  require(util::fits(extent.offset, extent.size, found->second.size()), "a file's content");
  return util::Bytes(found->second).substr(extent.offset, extent.size);
}

}  // namespace gfxstack::image
