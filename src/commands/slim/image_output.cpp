#include <fmt/core.h>

#include "base/util/lists.hpp"
#include "base/util/output_file.hpp"
#include "base/util/text.hpp"
#include "commands/slim/apptainer_files.hpp"
#include "commands/slim/configuration.hpp"
#include "commands/slim/layer_parts.hpp"
#include "commands/slim/output.hpp"
#include "inputs/image/destination.hpp"
#include "inputs/image/manifest.hpp"
#include "inputs/image/pipeline.hpp"

namespace gfxstack::slim {
namespace {

using codec::Compression;
using image::Artifact;
using image::Blob;

image::Destination destination_of(const Request& request) {
  const std::string& input = request.what.artifacts.at(0);
  image::Destination destination(request.output, input, request.what.open.network);
  if (const std::optional<util::Path> path = destination.path()) require_apart(input, *path);
  if (destination.replaces(input) && !image::local_path_of(input))
    throw util::Error("the output would take the input's name", "give it another tag");
  if (destination.is_sif() && request.announce)
    request.announce("slimming, and then converting to a SIF, which can take several minutes");
  return destination;
}

util::Path scratch_place(const image::Destination& destination) {
  const std::optional<util::Path> path = destination.path();
  return path ? path->parent_path() : util::temporary_folder();
}

std::map<std::string, std::string> labels_for(const check::Subject& subject, Depth depth) {
  const Artifact& artifact = subject.inventory.artifact();
  const std::string gpus = util::join(gpu::target_ids(subject.asked_gpus), ",");
  // Not its name, where it has a digest: that may be a private path, and would make the result depend on it.
  const std::string from = artifact.digest.empty() ? artifact.source : artifact.digest;
  return {{std::string(gpu::kGpusLabel), gpus},
          {"gfxstack.slimmed-for", gpus},
          {"gfxstack.slimmed-from", from},
          {"gfxstack.slimmed-mode", std::string(name_of(depth))}};
}

bool has_compressed_bundles(const inventory::LayerFacts& files) {
  return std::ranges::any_of(files, [](const inventory::FileRecord& file) {
    return file.facts && std::ranges::count(file.facts->binary.gpu_code.bundles, binary::Container::compressed,
                                            &binary::Bundle::container) > 0;
  });
}

class ImageOutput final : public Output {
 public:
  explicit ImageOutput(const Request& request)
      : request_(request),
        destination_(destination_of(request)),
        scratch_(scratch_place(destination_)),
        drafts_(request, scratch_.path()) {}

  inventory::FirstReader first_reader() override {
    // Without GPUs, the image's label will name them.
    return request_.what.gpus.empty() ? inventory::FirstReader() : std::bind_front(&Drafts::read, &drafts_);
  }

  void write(const check::Subject& subject, Rewriter& rewriter, inventory::Progress& progress) override {
    const Artifact& artifact = subject.inventory.artifact();
    if (!artifact.config.beyond_oci.empty() && !destination_.is_sif())
      throw util::Error("only a SIF can hold " + util::join_words(artifact.config.beyond_oci, "and"),
                        "end the output's name in .sif");
    const std::vector<std::string> digests = inflated_digests(artifact);
    const auto could_stay = [&](std::size_t layer) {
      return !digests.empty() && artifact.layers[layer].stored &&
             artifact.layers[layer].stored_bytes <= request_.largest_layer;
    };
    std::vector<std::size_t> to_read;
    for (std::size_t layer = 0; layer < artifact.layers.size(); ++layer) {
      if (could_stay(layer) && !rewriter.may_change(layer)) {
        drafts_.take(artifact.layers[layer]);
        continue;
      }
      to_read.push_back(layer);
      progress.total += artifact.layers[layer].stored_bytes;
    }
    std::vector<std::optional<LayerParts>> parts(artifact.layers.size());
    rewriter.run(
        to_read,
        [&](std::size_t layer) -> FileSink& {
          return parts[layer].emplace(file_for(layer), request_.compression, request_.largest_layer);
        },
        progress.done, &drafts_);

    for (std::size_t layer = 0; layer < parts.size(); ++layer) {
      stays_.push_back(could_stay(layer) && !rewriter.has_changed(layer));
      layers_.push_back(stays_.back() ? std::vector{kept_blob(artifact, layer, digests[layer])}
                                      : parts[layer].value().blobs());
    }
  }

  std::unique_ptr<inventory::Inventory> read_back(const check::Subject& subject, inventory::Scanner& scanner) override {
    Artifact artifact = subject.inventory.artifact();
    const std::vector<image::Layer> old = std::exchange(artifact.layers, {});
    Artifact written{.name = "the result"};
    // A layer that stays is read again only if a quick scan may have passed over damage in it.
    std::vector<bool> is_scanned;
    for (std::size_t layer = 0; layer < old.size(); ++layer) {
      is_scanned.push_back(!stays_[layer] || has_compressed_bundles(*subject.inventory.layers()[layer]));
      for (Blob& part : layers_[layer])
        if (is_scanned[layer]) written.layers.push_back(stays_[layer] ? old[layer] : image::layer_of(part));
    }
    const auto scanned = scanner.scan(written);

    std::vector<std::shared_ptr<const inventory::LayerFacts>> facts;
    auto next = scanned.begin();
    for (std::size_t layer = 0; layer < old.size(); ++layer) {
      for (std::size_t part = 0; part < layers_[layer].size(); ++part) {
        artifact.layers.push_back(old[layer]);
        artifact.layers.back().has_whiteouts = true;
        facts.push_back(is_scanned[layer] ? *next++ : subject.inventory.layers()[layer]);
      }
    }
    return std::make_unique<inventory::Inventory>(std::move(artifact), std::move(facts));
  }

  void publish(const check::Subject& subject, Result& result) override {
    const Artifact& artifact = subject.inventory.artifact();
    const std::string entrypoint = destination_.is_sif() ? "" : add_run_script(artifact);
    std::vector<Blob> all;
    for (std::vector<Blob>& parts : layers_) {
      std::ranges::for_each(parts, image::learn_inflated_digest);
      util::append(all, parts);
    }
    const image::NewImage image(new_configuration(artifact, layers_, labels_for(subject, request_.depth), entrypoint),
                                all);
    if (request_.prove) {
      const engine::ImageFile trial{.format = engine::ImageFile::Format::docker_archive,
                                    .path = scratch_.path() / "trial.tar"};
      // Saving uses up the layers that count as staged, and they are needed again.
      image::NewImage copy = image;
      for (Blob& layer : copy.layers) layer.staged.clear();
      image::save_image(copy, trial);
      result.refusals = request_.prove(trial.location());
      std::filesystem::remove(trial.path);
      if (!result.refusals.empty()) return;
    }
    for (const Blob& layer : all) {
      result.after.stored += layer.size;
      if (layer.size > request_.largest_layer)
        result.warnings.push_back(
            fmt::format("a layer is {}, above the limit, because of a single file", util::human_bytes(layer.size)));
    }
    destination_.publish(image, scratch_.path(), restorer_of_apptainer_files(subject.inventory));
    if (destination_.is_sif()) result.after.stored = std::filesystem::file_size(*destination_.path());
    result.layers_kept = static_cast<std::size_t>(std::ranges::count(stays_, true));
    result.layers_written = all.size() - result.layers_kept;
    result.output = request_.output;
    result.output_digest = image.manifest.digest;
    result.output_id = image.config.digest;
    // Engines and Docker's archives do not keep the manifest, and a SIF keeps neither it nor the layers.
    if (!destination_.is_sif())
      result.output_identity = destination_.wants_compressed_layers() ? "manifest digest " + image.manifest.digest
                                                                      : "image id " + image.config.digest;
  }

 private:
  util::Path file_for(std::size_t layer) const { return scratch_.path() / fmt::format("layer-{}", layer); }

  Blob kept_blob(const Artifact& artifact, std::size_t layer, const std::string& inflated_digest) const {
    Blob blob = image::blob_of(artifact.layers[layer], inflated_digest);
    // An engine hands its layers over plain. Elsewhere they are known by the digests that they have.
    const bool is_plain =
        blob.compression == Compression::none && artifact.source != "registry" && !artifact.source.starts_with("oci");
    const bool is_foreign = blob.compression == Compression::xz || blob.compression == Compression::bzip2;
    const bool would_mix = blob.compression == Compression::none && destination_.cannot_mix_layers();
    if (!is_foreign && !would_mix && !(is_plain && destination_.wants_compressed_layers())) return blob;
    image::Pipeline tar(blob.open(), nullptr, image::DigestOf::inflated);
    image::BlobWriter writer(file_for(layer), request_.compression);
    for (util::Bytes chunk; !(chunk = tar.input().take()).empty();) writer.write(chunk);
    blob = writer.finish();
    blob.inflated_digest = tar.finish();
    return blob;
  }

  // A SIF keeps its command in a script that Apptainer overwrites when it makes one. Returns the path of a copy.
  std::string add_run_script(const Artifact& artifact) {
    constexpr std::string_view kScript = ".singularity.d/runscript";
    if (!artifact.is_image || !artifact.layers.at(0).reopen) return "";
    std::string script;
    try {
      script = artifact.layers[0].reopen(std::string(kScript))->head(image::kLargestDocument);
    } catch (const util::Error&) {
      return "";
    }
    const std::string copy = fmt::format("{}-{}", kScript, codec::digest_hex(codec::digest_of(script)).substr(0, 12));
    LayerParts layer(file_for(layers_.size()), request_.compression, request_.largest_layer);
    util::Input content(script);
    layer.add({.path = copy, .size = script.size(), .mode = 0755}, {}, &content, nullptr);
    layer.finish();
    layers_.push_back(layer.blobs());
    return "/" + copy;
  }

  const Request& request_;
  image::Destination destination_;
  util::ScratchFolder scratch_;
  Drafts drafts_;
  NewLayers layers_;
  std::vector<bool> stays_;
};

}  // namespace

std::unique_ptr<Output> image_output(const Request& request) { return std::make_unique<ImageOutput>(request); }

}  // namespace gfxstack::slim
