#include "domain/catalogue/hip_runtime.hpp"

namespace gfxstack::catalogue {
namespace {

util::Version version(const util::Value& value) { return util::Version(value.string()); }

HipHistory::ByNumber by_number(const util::Value& table) {
  HipHistory::ByNumber versions;
  for (const auto& [number, release] : table.object()) versions[util::Version(number).part(0)] = version(release);
  return versions;
}

}  // namespace

HipHistory::HipHistory(const data::DataFiles& data) {
  data.load("hip-runtime.toml", [&](const util::Value& document) {
    const util::Value& since = document["since"];
    code_object_since = by_number(since["code_object"]);
    compressed_bundle_since = by_number(since["compressed_bundle"]);
    generic_since = version(since["generic"]);
    spirv_since = version(since["spirv"]);
    compressed_spirv_since = version(since["compressed_spirv"]);
    independent_bundles_since = version(since["independent_bundles"]);
    numbered_overrides_since = version(since["numbered_overrides"]);
    kpack_fallthrough_since = version(since["kpack_fallthrough"]);
    for (const auto& [hip, release] : document["release"]["of_hip"].object()) release_of_hip[hip] = release.string();
    rocr_release = by_number(document["rocr"]["release"]);
    const util::Value& related = document["related_code"];
    related_code_package = related["package"].string();
    related_code_since = version(related["since"]);
    related_code_targets = related["targets"].strings();
  });
}

}  // namespace gfxstack::catalogue
