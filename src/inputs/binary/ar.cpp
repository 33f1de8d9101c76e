#include "inputs/binary/ar.hpp"

#include "base/util/text.hpp"

namespace gfxstack::binary {

constexpr std::size_t kHeaderSize = 60;

void for_each_ar_member(const util::Content& archive,
                        const std::function<void(std::string_view name, const util::Content& member)>& visit) {
  util::Input& input = archive.input;
  input.skip(kArMagic.size());
  while (input.position() < archive.size) {
    const std::string bytes = input.read(kHeaderSize);
    util::Cursor header(bytes, "an archive member's header");
    const std::string_view name = util::trim(header.take(16));
    const auto size = util::parse_unsigned(util::trim(header.skip(32).take(10)));
    if (!size || header.take(2) != "`\n") throw util::FormatError("an archive member's header is damaged");
    const std::uint64_t start = input.position();
    if (!util::fits(start, *size, archive.size)) throw util::FormatError("the archive is cut short");

    util::Input member(util::next_bytes(input, *size));
    visit(name, {member, *size, archive.source ? util::slice(archive.source, start, *size, name) : nullptr});
    input.skip(start + *size + *size % 2 - input.position());
  }
}

}  // namespace gfxstack::binary
