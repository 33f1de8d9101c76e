#include "cli/spec_options.hpp"

#include "cli/host_options.hpp"

namespace gfxstack::cli {

Option spec_option() {
  return {.name = "SPEC", .help = "A spec file, or a folder that has a gfxstack.toml (default: .)"};
}

Option variant_option() {
  return {.name = "--variant", .value_name = "NAME", .help = "Use this entry of the spec's [variants]"};
}

std::vector<Option> spec_options() {
  return {spec_option(),
          variant_option(),
          {.name = "--gpu", .value_name = "LIST", .help = "Use these GPUs instead of the spec's", .repeats = true},
          {.name = "--locked", .help = "Fail if the lock file is missing or out of date"},
          sysroot_option()};
}

spec::Spec load_spec(const Arguments& arguments, const std::vector<std::string>& gpus) {
  return spec::load(
      arguments.one("SPEC").value_or("."), arguments.data(),
      {gpus.empty() ? arguments.all("--gpu") : gpus, arguments.one("--variant").value_or(""), host_lookup(arguments)});
}

lock::LockUse lock_use(const Arguments& arguments) {
  return {.must_be_fresh = arguments.has("--locked"),
          .has_other_gpus = arguments.has("--gpu") || arguments.has("--each-gpu")};
}

}  // namespace gfxstack::cli
