#include "commands/lock/inputs.hpp"

#include <algorithm>

#include "base/codec/digest.hpp"
#include "base/util/encoding.hpp"
#include "base/util/stream.hpp"
#include "base/util/text.hpp"

namespace gfxstack::lock {
namespace {

class Inputs {
 public:
  void add(std::string_view key, std::string_view value) {
    if (!value.empty()) text_.append(key).append("=").append(value).append("\n");
  }
  void add_ordered(std::string_view key, const std::vector<std::string>& values) {
    for (const std::string& value : values) add(key, value);
  }
  void add_unordered(std::string_view key, std::vector<std::string> values) {
    std::ranges::sort(values);
    add_ordered(key, values);
  }
  std::string digest() const { return codec::digest_of(text_); }

 private:
  std::string text_;
};

std::string digest_of_file(const util::Path& path) {
  const util::File file = util::File::open(path);
  codec::Digester digester;
  std::vector<char> buffer(256 * util::kKiB);
  while (const std::size_t count = file.read(buffer)) digester.update({buffer.data(), count});
  return digester.finish();
}

void add_python(const spec::Python& python, const util::Path& folder, Inputs& inputs) {
  inputs.add("python", "version " + python.version);
  inputs.add("prefix", python.prefix);
  inputs.add_unordered("package", python.packages);
  for (const util::Path& wheel : python.wheels)
    inputs.add("wheel", wheel.string() + " " + digest_of_file(folder / wheel));
  inputs.add_unordered("constraint", python.constraints);
  inputs.add_unordered("override", python.overrides);
  inputs.add_unordered("exclude", python.exclude);
  for (const auto& [name, hashes] : python.hashes.sha256_by_name)
    inputs.add("hashes of " + name, util::join(hashes, " "));
  if (python.hashes.are_required) inputs.add("hashes", "required");
  inputs.add("index", python.index);
  inputs.add_ordered("extra index", python.extra_indexes);
  inputs.add_ordered("links", python.find_links);
  inputs.add("torch index", python.torch_index);
  if (python.torch_range) inputs.add("torch range", "torch" + *python.torch_range);
  if (python.torch_from) inputs.add("torch from", python.torch_from == spec::TorchSource::base ? "base" : "index");
}

}  // namespace

std::string digest_of_inputs(const spec::Spec& spec) {
  Inputs inputs;
  inputs.add("debian", spec.base.debian_suite);
  inputs.add("image", spec.base.image);
  inputs.add("distribution", spec.distribution);
  if (spec.rocm_from) inputs.add("rocm from", spec::name_of(*spec.rocm_from));
  inputs.add("rocm version", spec.rocm_version);
  inputs.add("rocm mirror", spec.rocm_mirror);
  if (spec.rocm_packages) inputs.add("rocm packages", "named");
  std::vector<std::string> components;
  for (const spec::Component& component : spec.components) {
    if (component.is_selftest) continue;
    components.push_back(component.name + ": " + component.lock_inputs);
    const util::Path project = spec.folder / component.path / component.subdirectory / "pyproject.toml";
    if (component.is_wheel() && !component.path.empty() && std::filesystem::is_regular_file(project))
      components.back() += codec::digest_of(util::with_plain_encoding(util::read_file(project), project.string()));
    const util::Path requirements = project.parent_path() / component.known.requirements_file;
    if (!component.path.empty() && std::filesystem::is_regular_file(requirements))
      components.back() += digest_of_file(requirements);
  }
  inputs.add_unordered("component", components);
  if (spec.python) add_python(*spec.python, spec.folder, inputs);
  if (spec.conda) {
    inputs.add("conda", "yes");
    inputs.add_ordered("conda channel", spec.conda->channels);
    inputs.add_unordered("conda package", spec.conda->packages);
    inputs.add_unordered("conda exclude", spec.conda->exclude);
  }
  return inputs.digest();
}

}  // namespace gfxstack::lock
