// The bill of materials has no serial number and no time, so the same artifact always gives the same bytes.

#include <fmt/core.h>

#include "base/codec/digest.hpp"
#include "base/util/version.hpp"
#include "domain/report/check_report.hpp"

namespace gfxstack::report {
namespace {

using util::Value;

Value property(const std::string& name, std::string_view value) {
  return Value::Object{{"name", "gfxstack:" + name}, {"value", value}};
}

Value artifact_component(const CheckReport& report) {
  Value component = Value::Object{{"type", report.digest.empty() ? "file" : "container"}, {"name", report.name}};
  if (codec::is_digest(report.digest)) component.add("version", report.digest);
  Value& properties = component.add("properties", Value::Array());
  for (const GpuVerdict& gpu : report.gpus)
    properties.push(property("verdict:" + gpu.gpu.target.id(), name_of(gpu.verdict())));
  return component;
}

// One package can be installed in several environments, so its purl is no unique reference.
Value package_component(const PackageRow& package, std::size_t number) {
  constexpr std::size_t kLongestVersion = 1024;  // The schema allows no more.
  Value component =
      Value::Object{{"type", "library"}, {"bom-ref", fmt::format("package-{}", number)}, {"name", package.name}};
  if (!package.version.empty() && package.version.size() <= kLongestVersion) component.add("version", package.version);
  if (!package.purl.empty()) component.add("purl", package.purl);
  Value& properties = component.add("properties", Value::Array{property("manager", package.manager)});
  for (const std::string& target : package.targets) properties.push(property("target", target));
  for (const std::string& gpu : package.serves) properties.push(property("serves", gpu));
  return component;
}

}  // namespace

Value to_cyclonedx(const CheckReport& report) {
  const Value tool = Value::Object{{"type", "application"}, {"name", "gfxstack"}, {"version", util::program_version()}};
  Value metadata = Value::Object{{"tools", Value::Object{{"components", Value::Array{tool}}}}};
  metadata.add("component", artifact_component(report));
  Value document = Value::Object{{"$schema", "http://cyclonedx.org/schema/bom-1.6.schema.json"},
                                 {"bomFormat", "CycloneDX"},
                                 {"specVersion", "1.6"},
                                 {"version", 1},
                                 {"metadata", metadata}};
  Value& components = document.add("components", Value::Array());
  for (const PackageRow& package : report.packages)
    components.push(package_component(package, components.array().size() + 1));
  return document;
}

}  // namespace gfxstack::report
