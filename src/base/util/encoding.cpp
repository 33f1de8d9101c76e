#include "base/util/encoding.hpp"

#include "base/util/error.hpp"
#include "base/util/text.hpp"

namespace gfxstack::util {

std::string with_plain_encoding(std::string_view text, const std::string& name) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    throw Error(name + " is in UTF-16", "save it as UTF-8");
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  return replace_all(text, "\r\n", "\n");
}

}  // namespace gfxstack::util
