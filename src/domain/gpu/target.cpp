#include "domain/gpu/target.hpp"

#include "base/util/text.hpp"

namespace gfxstack::gpu {
namespace {

std::string suffix(std::string_view feature, Setting setting) {
  if (setting == Setting::any) return "";
  return ":" + std::string(feature) + (setting == Setting::on ? "+" : "-");
}

}  // namespace

std::optional<Target> Target::parse(std::string_view id) {
  if (id.empty() || id.starts_with(':') || id.ends_with(':')) return std::nullopt;
  const std::vector<std::string_view> parts = util::split(id, ":");
  Target target{.processor = std::string(parts[0])};
  for (std::size_t i = 1; i < parts.size(); ++i) {
    const std::string_view name = parts[i].substr(0, parts[i].size() - 1);
    const char sign = parts[i].back();
    Setting* setting = name == "xnack" ? &target.xnack : name == "sramecc" ? &target.sramecc : nullptr;
    if (setting == nullptr || *setting != Setting::any || (sign != '+' && sign != '-')) return std::nullopt;
    *setting = sign == '+' ? Setting::on : Setting::off;
  }
  return target;
}

std::string Target::id() const { return processor + suffix("sramecc", sramecc) + suffix("xnack", xnack); }

bool features_agree(const Target& code, const Target& device) {
  const auto agree = [](Setting wanted, Setting actual) {
    return wanted == Setting::any || actual == Setting::any || wanted == actual;
  };
  return agree(code.xnack, device.xnack) && agree(code.sramecc, device.sramecc);
}

}  // namespace gfxstack::gpu
