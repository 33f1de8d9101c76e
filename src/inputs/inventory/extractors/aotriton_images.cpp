// AOTriton's kernels (python/aks2.py of ROCm/aotriton): a "processor" for each that the entries' names give.
//
// "AKS2", u32 inflated size, u32 count, u32 size of the directory, then one xz stream that starts with the directory.
// An entry is u32 shared memory, threads, offset, size and name length, and the name. Newer releases put the files of a
// kernel in one uncompressed zip, whose first member stands for the rest.

#include <set>

#include "base/codec/decompress.hpp"
#include "inputs/inventory/extractor.hpp"

namespace gfxstack::inventory {
namespace {

constexpr std::string_view kAotritonMagic = "AKS2";
constexpr std::string_view kZipMagic = "PK\3\4";
constexpr std::uint64_t kLargestDirectory = 16 * util::kMiB;

void skip_zip_header(util::Input& input) {
  constexpr std::size_t kFixedSize = 30;
  util::Cursor header(input.peek(kFixedSize), "a zip header");
  const std::size_t name_size = header.skip(kFixedSize - 4).u16();
  input.skip(kFixedSize + name_size + header.u16());
}

void extract_aotriton_images(std::string_view /*name*/, const util::Content& content, Facts& facts) {
  if (content.input.peek(kZipMagic.size()) == kZipMagic) skip_zip_header(content.input);
  const std::string head = content.input.read(16);
  util::Cursor header(head, "an AKS2 header");
  if (header.take(kAotritonMagic.size()) != kAotritonMagic) throw util::FormatError("it is not AKS2");
  const std::uint64_t directory_size = std::min<std::uint64_t>(header.skip(8).u32(), kLargestDirectory);
  util::Input inflated(util::buffered(codec::decompress(content.input, codec::Compression::xz, codec::Frames::one)));
  const std::string directory = inflated.read(directory_size);

  std::set<std::string_view> processors;
  for (util::Cursor entries(directory, "an AKS2 directory"); !entries.empty();) {
    const bool compiled = entries.skip(12).u32() != 0;
    const std::string_view name = entries.take(entries.u32());
    for (const std::string_view mark : {"--Arch_gfx", ";;arch=gfx"}) {
      const std::size_t at = name.find(mark);
      if (!compiled || at == std::string_view::npos) continue;
      const std::string_view processor = name.substr(at + mark.find("gfx"));
      processors.insert(processor.substr(0, processor.find_first_not_of("0123456789abcdef", 3)));
    }
  }
  for (const std::string_view processor : processors) facts.settings.push_back({"processor", std::string(processor)});
}

}  // namespace

extern const Extractor aotriton_images{
    .wants =
        [](std::string_view name, util::Bytes head) {
          return head.starts_with(kAotritonMagic) || (name.ends_with(".zip") && head.starts_with(kZipMagic));
        },
    .extract = extract_aotriton_images,
};

}  // namespace gfxstack::inventory
