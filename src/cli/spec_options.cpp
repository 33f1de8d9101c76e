#include "cli/spec_options.hpp"

namespace gfxstack::cli {

Option spec_option() { return {.name = "SPEC", .help = "A spec, or the folder of gfxstack.toml (default: .)"}; }

Option spec_gpu_option() {
  return {.name = "--gpu", .value_name = "LIST", .help = "These GPUs in place of the spec's", .repeats = true};
}

spec::Spec load_spec(const Arguments& arguments) {
  return spec::load(arguments.one("SPEC").value_or("."), gpu::Table(arguments.data()), arguments.all("--gpu"));
}

}  // namespace gfxstack::cli
