#include "domain/gpu/match.hpp"

namespace gfxstack::gpu {

std::vector<Device> devices_for(const Target& gpu, const Table& table, bool xnack_by_default) {
  const Processor* processor = table.find(gpu.processor);
  if (processor == nullptr) throw util::Error("unknown GPU '" + gpu.processor + "'");
  Device usual{processor, gpu};
  if (processor->has_sramecc && !processor->sramecc_varies && gpu.sramecc == Setting::any)
    usual.target.sramecc = Setting::on;
  if (!processor->has_xnack || gpu.xnack != Setting::any) return {usual};
  Device other = usual;
  usual.target.xnack = xnack_by_default ? Setting::on : Setting::off;
  other.target.xnack = xnack_by_default ? Setting::off : Setting::on;
  return {usual, other};
}

Match match(const Target& code, const Device& device) {
  if (code.processor == kSpirv) return Match::spirv;
  const bool exact = code.processor == device.target.processor;
  if (!exact && (device.processor->generic.empty() || code.processor != device.processor->generic)) return Match::none;
  if (!features_agree(code, device.target)) return Match::none;
  return exact ? Match::exact : Match::generic;
}

}  // namespace gfxstack::gpu
