#include "commands/build/request.hpp"

#include "base/util/output_file.hpp"
#include "base/util/text.hpp"
#include "inputs/spec/names.hpp"

namespace gfxstack::build {

std::string image_name_of(const BuildRequest& request) {
  const std::string name = request.tag.value_or(request.spec.name);
  if (!spec::is_image_name(name))
    throw util::Error("'" + name + "' cannot name an image", "write [REGISTRY/]NAME[:TAG], with NAME in lower case");
  return util::contains(util::base_name(name), ":")
             ? name
             : name + ":" + (request.spec.variant.empty() || request.tag ? "latest" : request.spec.variant);
}

void refuse_the_impossible(const BuildRequest& request) {
  const spec::ImageSettings& image = request.spec.image;
  if (!image.warm.empty() && request.output && request.output->format == engine::ImageFile::Format::sif)
    throw util::Error(
        "image.warm cannot be used for a SIF, which is read-only, so that no further kernel could be compiled",
        "leave it out in a variant; `gfxstack run` keeps what the first start compiles");
  if (image.slim == "run-time" && !request.tests_gpus)
    throw util::Error(R"(slim = "run-time" is safe only with the test that --skip-gpu-test leaves out)");
  if (!request.recipe && !lock::must_read_base(request.spec, request.data)) lock::choose(request.spec, request.data);
}

check::Request check_of(const std::string& location, const BuildRequest& request) {
  const spec::CheckSettings& settings = request.spec.check;
  check::Request what{.artifacts = {location},
                      .gpus = request.spec.gpus,
                      .data = request.data,
                      .site = settings.site,
                      .provided = settings.provided,
                      .require = settings.require,
                      .forbid = settings.forbid};
  if (!request.use_cache) what.open.cache = {};
  return what;
}

// An earlier output may lie among the sources, but it has the name of an image.
void require_output_spares(const util::Path& input, const BuildRequest& request) {
  std::error_code ignored;
  if (!request.output || !std::filesystem::is_regular_file(request.output->path, ignored)) return;
  const util::Path& output = request.output->path;
  const bool is_named_like_image = output.extension() == ".tar" || output.extension() == ".sif";
  if (std::filesystem::equivalent(output, input, ignored) || (!is_named_like_image && util::lies_within(output, input)))
    throw util::Error("writing " + output.string() + " would change an input of the build", "name another file");
}

BuildRequest for_one_gpu(BuildRequest request) {
  refuse_the_impossible(request);
  std::string word = util::replace_all(request.spec.gpus.at(0).target.id() + ":", "-:", "-off:");
  word = util::join(util::split(util::replace_all(word, "+", "-on"), ":"), "-");
  const std::string name = image_name_of(request);
  request.tag = name.ends_with(":latest") ? name.substr(0, name.rfind(':') + 1) + word : name + "-" + word;
  request.remotes.join_by(word);
  if (request.output) {
    util::Path& path = request.output->path;
    if (!path.has_filename()) path = path.parent_path();
    if (request.recipe) request.recipe->output_of_all = path;
    path.replace_filename(path.stem().string() + "-" + word + path.extension().string());
  }
  return request;
}

}  // namespace gfxstack::build
