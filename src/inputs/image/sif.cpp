#include "inputs/image/sif.hpp"

namespace gfxstack::image {
namespace {

using util::Cursor;
using util::FormatError;

constexpr std::size_t kMagicAt = 32;
constexpr std::size_t kHeaderSize = 128;
constexpr std::uint64_t kDescriptorSize = 585;
constexpr std::uint64_t kMostDescriptors = 10'000;

constexpr std::uint32_t kTypePartition = 0x4004;
constexpr std::uint32_t kTypeOciIndex = 0x400A;
constexpr std::uint32_t kRolePrimarySystem = 2;
constexpr std::uint32_t kRoleOverlay = 4;
constexpr std::uint32_t kSquashFs = 1;
constexpr std::uint32_t kExt3 = 2;

void require_readable(std::uint32_t file_system, std::uint32_t role) {
  const std::string help = "check the folder that `apptainer build --sandbox` makes of it";
  // Judging the root alone would give a verdict on files that the overlay may have changed.
  if (role == kRoleOverlay) throw util::Error("it has an overlay, which cannot be read", "check the image without it");
  if (role != kRolePrimarySystem || file_system == kSquashFs) return;
  throw util::Error(file_system == kExt3 ? "its root is ext3, not SquashFS" : "its root is encrypted or not SquashFS",
                    help);
}

}  // namespace

bool starts_sif(util::Bytes head) { return head.size() > kMagicAt && head.substr(kMagicAt).starts_with("SIF_MAGIC"); }

SifContents read_sif(const util::Source& sif) {
  const std::string header_bytes = sif.read(0, kHeaderSize, "the SIF header");
  Cursor header(header_bytes, "the SIF header");
  const std::uint64_t count = header.skip(88).u64();
  if (count > kMostDescriptors) throw FormatError("the SIF header is damaged");
  const std::string table = sif.read(header.u64(), count * kDescriptorSize, "the SIF's list of parts");

  SifContents contents;
  for (Cursor descriptors(table, "the SIF's list of parts"); !descriptors.empty();) {
    Cursor descriptor(descriptors.take(kDescriptorSize), "a SIF descriptor");
    const std::uint32_t type = descriptor.u32();
    if (descriptor.u8() == 0) continue;
    const std::uint64_t offset = descriptor.skip(12).u64();
    const std::uint64_t size = descriptor.u64();
    if (!util::fits(offset, size, sif.size())) throw FormatError("the SIF file is cut short");
    descriptor.skip(168);
    if (type == kTypeOciIndex) throw util::Error("it is an OCI-SIF file, which cannot be read", "check its source");
    if (type != kTypePartition) continue;
    const std::uint32_t file_system = descriptor.u32();
    const std::uint32_t role = descriptor.u32();
    require_readable(file_system, role);
    if (role == kRolePrimarySystem) std::tie(contents.root_offset, contents.root_size) = std::pair(offset, size);
  }
  if (contents.root_size == 0) throw FormatError("the SIF file has no root file system");
  return contents;
}

}  // namespace gfxstack::image
