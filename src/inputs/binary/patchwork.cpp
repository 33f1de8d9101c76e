#include "inputs/binary/patchwork.hpp"

#include <algorithm>
#include <utility>

namespace gfxstack::binary {

void Patchwork::append(util::SourcePtr part) {
  const std::uint64_t start = std::exchange(size_, size_ + part->size());
  if (size_ > start) parts_[start] = std::move(part);
}

void Patchwork::pad_to(std::uint64_t size) {
  if (size > size_) parts_[std::exchange(size_, size)] = nullptr;
}

void Patchwork::overwrite(std::uint64_t offset, std::string bytes) { patches_[offset] = std::move(bytes); }

std::size_t Patchwork::read_some(std::uint64_t offset, std::span<char> buffer) const {
  const auto next = parts_.upper_bound(offset);
  const auto& [start, part] = *std::prev(next);
  buffer = buffer.first(std::min(buffer.size(), (next == parts_.end() ? size_ : next->first) - offset));
  if (part) buffer = buffer.first(part->read_some(offset - start, buffer));
  if (!part) std::ranges::fill(buffer, '\0');

  auto patch = patches_.upper_bound(offset);
  if (patch != patches_.begin()) --patch;
  for (; patch != patches_.end() && patch->first < offset + buffer.size(); ++patch) {
    const std::uint64_t from = std::max(offset, patch->first);
    if (from - patch->first >= patch->second.size()) continue;
    const std::span<char> target = buffer.subspan(from - offset);
    patch->second.copy(target.data(), target.size(), from - patch->first);
  }
  return buffer.size();
}

}  // namespace gfxstack::binary
