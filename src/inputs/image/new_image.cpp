#include "inputs/image/new_image.hpp"

#include <set>

#include "base/util/text.hpp"
#include "base/util/value.hpp"
#include "inputs/image/archive_writer.hpp"

namespace gfxstack::image {
namespace {

namespace fs = std::filesystem;
using engine::ImageFile;
using util::Value;

using NamedBlobs = std::vector<std::pair<std::string, Blob>>;

Value descriptor_json(const Blob& blob, std::string_view media_type) {
  return Value::Object{{"mediaType", media_type}, {"digest", blob.digest}, {"size", blob.size}};
}

std::string layer_type(codec::Compression compression) {
  const std::string plain = "application/vnd.oci.image.layer.v1.tar";
  return compression == codec::Compression::gzip   ? plain + "+gzip"
         : compression == codec::Compression::zstd ? plain + "+zstd"
                                                   : plain;
}

std::string path_of(const Blob& blob) { return "blobs/" + util::replace_all(blob.digest, ":", "/"); }

Blob document_of(const Value& value) { return blob_of(util::to_json(value, false)); }

NamedBlobs oci_documents(const NewImage& image, const ImageFile& file) {
  Value entry = descriptor_json(image.manifest, kManifestType);
  // umoci cannot open an image that has no name.
  const std::string name = file.name.empty() && file.format == ImageFile::Format::oci_layout ? "latest" : file.name;
  if (!name.empty()) entry.add("annotations", Value::Object{{"org.opencontainers.image.ref.name", name}});
  return {{"oci-layout", document_of(Value::Object{{"imageLayoutVersion", "1.0.0"}})},
          {"index.json", document_of(Value::Object{{"schemaVersion", 2}, {"manifests", Value::Array{entry}}})},
          {path_of(image.manifest), image.manifest}};
}

NamedBlobs docker_documents(const NewImage& image, const ImageFile& file) {
  std::vector<std::string> names;
  std::vector<std::string> layers;
  if (!file.name.empty())
    names.push_back(util::contains(util::base_name(file.name), ":") ? file.name : file.name + ":latest");
  layers.reserve(image.layers.size());
  for (const Blob& layer : image.layers) layers.push_back(path_of(layer));
  const Value entry = Value::Object{{"Config", path_of(image.config)}, {"RepoTags", names}, {"Layers", layers}};
  return {{"manifest.json", document_of(Value::Array{entry})}};
}

void write_layout(const NamedBlobs& members, const util::Path& folder) {
  for (const auto& [name, blob] : members) {
    util::make_folders((folder / name).parent_path());
    if (!blob.staged.empty()) {
      fs::rename(blob.staged, folder / name);
      continue;
    }
    const util::File file = util::File::create(folder / name);
    util::Input input(util::buffered(blob.open()));
    for (util::Bytes chunk; !(chunk = input.take()).empty();) file.write(chunk);
  }
}

void write_archive(const NamedBlobs& members, const util::Path& path) {
  const util::File file = util::File::create(path);
  ArchiveWriter tar(ArchiveWriter::Format::tar, [&](util::Bytes bytes) { file.write(bytes); });
  for (const auto& [name, blob] : members) {
    util::Input input(util::buffered(blob.open()));
    tar.add({.path = name, .size = blob.size, .mode = 0644}, {}, &input);
    if (!blob.staged.empty()) fs::remove(blob.staged);
  }
  tar.finish();
}

}  // namespace

NewImage::NewImage(const std::string& configuration, std::vector<Blob> its_layers)
    : layers(std::move(its_layers)), config(blob_of(configuration)) {
  Value listed = Value::Array();
  for (const Blob& layer : layers) listed.push(descriptor_json(layer, layer_type(layer.compression)));
  manifest = document_of(Value::Object{{"schemaVersion", 2},
                                       {"mediaType", kManifestType},
                                       {"config", descriptor_json(config, "application/vnd.oci.image.config.v1+json")},
                                       {"layers", listed}});
}

void save_image(const NewImage& image, const ImageFile& file) {
  NamedBlobs members =
      file.format == ImageFile::Format::docker_archive ? docker_documents(image, file) : oci_documents(image, file);
  members.emplace_back(path_of(image.config), image.config);
  std::set<std::string> seen;
  for (const Blob& layer : image.layers)
    if (seen.insert(layer.digest).second) members.emplace_back(path_of(layer), layer);
  (file.format == ImageFile::Format::oci_layout ? write_layout : write_archive)(members, file.path);
}

}  // namespace gfxstack::image
