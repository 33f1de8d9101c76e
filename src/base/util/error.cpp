#include "base/util/error.hpp"

#include <cerrno>
#include <system_error>

namespace gfxstack::util {

Error errno_error(std::string_view doing) { return Error(std::generic_category().message(errno)).within(doing); }

}  // namespace gfxstack::util
