// A wheel is a zip file with NAME-VERSION.dist-info/METADATA. Its root is site-packages, and so are the folders purelib
// and platlib in NAME-VERSION.data.

#include "base/util/text.hpp"
#include "inputs/image/archive_reader.hpp"
#include "inputs/image/package.hpp"
#include "inputs/image/saved_image.hpp"

namespace gfxstack::image {
namespace {

bool is_wheel_metadata(const std::string& name) {
  return name.ends_with(".dist-info/METADATA") && name.find('/') == name.rfind('/');
}

// Shows progress through the stored bytes.
class MeteredSource final : public util::Source {
 public:
  MeteredSource(util::SourcePtr inner, Meter& meter) : inner_(std::move(inner)), meter_(meter) {}
  std::uint64_t size() const override { return inner_->size(); }
  std::size_t read_some(std::uint64_t offset, std::span<char> buffer) const override {
    const std::size_t count = inner_->read_some(offset, buffer);
    // Headers are read more than once.
    const std::uint64_t counted = std::min<std::uint64_t>(count, size() - counted_);
    counted_ += counted;
    meter_ += counted;
    return count;
  }

 private:
  util::SourcePtr inner_;
  Meter& meter_;
  mutable std::uint64_t counted_ = 0;
};

Artifact zip_artifact(const util::SourcePtr& zip, const std::optional<PackageId>& wheel) {
  Layer layer{.package = wheel};
  layer.read = [zip, is_wheel = wheel.has_value()](const Visitor& visit, Meter& meter) {
    ArchiveReader(std::make_shared<MeteredSource>(zip, meter))
        .visit_all([&](Entry entry, const util::Content* content) {
          const AttributeReader with_path = [path = entry.path, &of_zip = *entry.attributes] {
            Attributes attributes = of_zip();
            attributes.path_in_wheel = path;
            return attributes;
          };
          if (is_wheel) entry.path = path_once_installed(entry.path);
          if (is_wheel) entry.attributes = &with_path;
          visit(entry, content);
        });
  };
  return {.source = wheel ? "wheel" : "zip", .layers = {layer}};
}

}  // namespace

std::string path_once_installed(const std::string& path) {
  const std::string name = member_name(path);
  const std::vector<std::string_view> parts = util::split(name, "/");
  if (parts.size() < 2 || !parts[0].ends_with(".data") || (parts[1] != "purelib" && parts[1] != "platlib")) return path;
  return name.substr(parts[0].size() + 1 + parts[1].size());
}

bool starts_zip(util::Bytes head) { return head.starts_with("PK\3\4"); }

Artifact open_zip(const util::SourcePtr& zip) {
  ArchiveReader reader(zip);
  while (const std::optional<Entry> entry = reader.next()) {
    const std::string name = member_name(entry->path);
    if ((name.starts_with("pkg-") || name.starts_with("info-")) && name.ends_with(".tar.zst")) return open_conda(zip);
    if (!is_wheel_metadata(name)) continue;
    const std::string metadata = util::Input(reader.content()).read(kLargestDocument);
    return zip_artifact(
        zip, PackageId{"python", util::header_value(metadata, "Name"), util::header_value(metadata, "Version")});
  }
  return zip_artifact(zip, std::nullopt);
}

}  // namespace gfxstack::image
