// A conda package is a tarball that starts with info/, or (.conda) a zip file that holds that part as
// info-NAME.tar.zst and the rest as pkg-NAME.tar.zst.

#include "base/codec/decompress.hpp"
#include "base/util/value.hpp"
#include "inputs/image/archive_reader.hpp"
#include "inputs/image/package.hpp"
#include "inputs/image/pipeline.hpp"
#include "inputs/image/saved_image.hpp"

namespace gfxstack::image {
namespace {

using util::FormatError;

bool is_info(const std::string& path) { return (member_name(path) + "/").starts_with("info/"); }

// Gives up at the first file outside info/.
std::optional<PackageId> read_index(util::Input& tar) {
  ArchiveReader reader(tar, ArchiveReader::Format::tar);
  while (const std::optional<Entry> entry = reader.next()) {
    if (entry->type == EntryType::file && !is_info(entry->path)) break;
    if (member_name(entry->path) != "info/index.json") continue;
    const util::Value index = util::parse_json(util::Input(reader.content()).read(kLargestDocument));
    if (index["name"].string().empty() || index["build"].is_null()) break;
    return PackageId{"conda", index["name"].string(), index["version"].string()};
  }
  return std::nullopt;
}

void read_part(const util::SourcePtr& zip, const std::string& prefix, Meter* meter,
               const std::function<void(util::Input& tar)>& use) {
  ArchiveReader reader(zip);
  while (const std::optional<Entry> entry = reader.next()) {
    if (!entry->path.starts_with(prefix) || !entry->path.ends_with(".tar.zst")) continue;
    util::Input member(reader.content());
    Pipeline tar(codec::decompress(member, codec::Compression::none), meter);
    use(tar.input());
    tar.finish();
    return;
  }
  throw FormatError("the conda package lacks its " + prefix + "*.tar.zst");
}

}  // namespace

std::optional<PackageId> conda_package_in(util::Input& tar) {
  for (const std::size_t size : {64 * util::kKiB, kLargestDocument}) {
    util::Input head(tar.peek(size));
    try {
      return read_index(head);
    } catch (const util::Error&) {
      continue;  // the head ended inside info/
    }
  }
  return std::nullopt;
}

Visitor without_conda_info(const Visitor& visit) {
  return [visit](const Entry& entry, const util::Content* content) {
    if (!is_info(entry.path)) visit(entry, content);
  };
}

Artifact open_conda(const util::SourcePtr& zip) {
  Layer layer;
  read_part(zip, "info-", nullptr, [&](util::Input& tar) { layer.package = read_index(tar); });
  if (!layer.package) throw FormatError("the conda package lacks its info/index.json");
  layer.read = [zip](const Visitor& visit, Meter& meter) {
    read_part(zip, "pkg-", &meter, [&](util::Input& tar) {
      ArchiveReader(tar, ArchiveReader::Format::tar).visit_all(without_conda_info(visit));
    });
  };
  return {.source = "conda", .layers = {layer}};
}

}  // namespace gfxstack::image
