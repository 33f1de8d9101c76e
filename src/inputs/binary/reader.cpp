#include "inputs/binary/reader.hpp"

#include <elf.h>

#include "inputs/binary/ar.hpp"
#include "inputs/binary/bundle.hpp"
#include "inputs/binary/code_object.hpp"
#include "inputs/binary/host_binary.hpp"
#include "inputs/binary/kpack.hpp"

namespace gfxstack::binary {
namespace {

constexpr std::string_view kCudaFatbinMagic = "\x50\xed\x55\xba";

GpuCode read_loose_containers(const util::Content& content, const ReadOptions& options) {
  GpuCode code{.kind = FileKind::loose};
  util::Input& input = content.input;
  while (input.position() < content.size) {
    add_bundle(read_container(input, content.size - input.position(), options), code);
    input.skip_zeros(content.size);
  }
  return code;
}

Binary read_elf(const util::Content& content, const ReadOptions& options) {
  const util::Bytes head = content.input.peek(kElfHeaderSize);
  if (head.size() > EI_DATA && !ElfHeader::is_supported(head)) return {};
  const ElfHeader header = ElfHeader::parse(head);
  if (header.machine == EM_CUDA) return {{.kind = FileKind::loose, .has_cuda = true}};
  if (is_rocm_code_object(header))
    return {{.kind = header.type == ET_REL ? FileKind::object : FileKind::loose,
             .bundles = {{.container = Container::bare, .entries = {read_code_object(content, options)}}}}};
  if (header.machine == EM_AMDGPU || header.type == ET_CORE) return {};
  HostBinary host(content, options);
  return {host.gpu_code(), read_linking(host.elf())};
}

Binary read_single(const util::Content& content, const ReadOptions& options) {
  const util::Bytes head = content.input.peek(kHeadSize);
  if (head.starts_with(kElfMagic)) return read_elf(content, options);
  if (starts_container(head)) return {read_loose_containers(content, options)};
  if (starts_kpack_archive(head)) return {read_kpack_archive(content)};
  return {{.kind = FileKind::loose, .has_cuda = head.starts_with(kCudaFatbinMagic)}};
}

GpuCode read_static_archive(const util::Content& content, const ReadOptions& options) {
  GpuCode code{.kind = FileKind::static_archive};
  for_each_ar_member(content, [&](std::string_view /*name*/, const util::Content& member) {
    GpuCode part = read_single(member, options).gpu_code;
    code.has_cuda = code.has_cuda || part.has_cuda;
    std::ranges::move(part.bundles, std::back_inserter(code.bundles));
  });
  return code;
}

}  // namespace

bool is_binary(util::Bytes head) {
  return head.starts_with(kElfMagic) || head.starts_with(kArMagic) || starts_container(head) ||
         starts_kpack_archive(head) || head.starts_with(kCudaFatbinMagic);
}

Binary read_binary(const util::Content& content, const ReadOptions& options) {
  if (content.input.peek(kArMagic.size()) == kArMagic) return {read_static_archive(content, options)};
  return read_single(content, options);
}

}  // namespace gfxstack::binary
