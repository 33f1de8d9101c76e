#include "commands/check/symbols.hpp"

#include <cxxabi.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <memory>

namespace gfxstack::check {

bool is_symbol_of_torch(std::string_view symbol) {
  constexpr std::array<std::string_view, 4> kNamespaces{"3c10", "2at", "5torch", "6caffe2"};
  // A function or variable in a namespace, a constant member, or a class's type information.
  for (const std::string_view mangling : {"_ZNK", "_ZN", "_ZTIN", "_ZTVN"}) {
    if (!symbol.starts_with(mangling)) continue;
    symbol.remove_prefix(mangling.size());
    return std::ranges::any_of(kNamespaces, [&](std::string_view name) { return symbol.starts_with(name); });
  }
  return symbol.starts_with("aoti_torch_");
}

std::string readable_symbol(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void*)> plain(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                                                     std::free);
  const std::string_view text = plain ? plain.get() : "";
  return plain ? fmt::format("{} ({})", symbol, text.substr(0, text.find('('))) : symbol;
}

}  // namespace gfxstack::check
