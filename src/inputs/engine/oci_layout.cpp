#include "inputs/engine/oci_layout.hpp"

#include <set>

#include "base/codec/digest.hpp"
#include "base/util/error.hpp"
#include "base/util/output_file.hpp"
#include "base/util/text.hpp"
#include "base/util/value.hpp"

namespace gfxstack::engine {
namespace {

util::Value read_layout_document(const util::Path& file) try {
  return util::parse_json(util::read_file(file));
} catch (const util::FormatError& error) {
  throw error.within(file.string());
}

const std::string& name_in_index(const util::Value& entry) {
  return entry["annotations"]["org.opencontainers.image.ref.name"].string();
}

// Adds the path, within the layout, of every blob that a descriptor in the document names, and of all that those name.
void add_blobs_of(const util::Value& document, const util::Path& layout, std::set<util::Path>& blobs) {
  for (std::vector<util::Value> pending{document}; !pending.empty();) {
    const util::Value value = std::move(pending.back());
    pending.pop_back();
    for (const char* key : {"manifests", "layers", "blobs"})
      pending.insert(pending.end(), value[key].array().begin(), value[key].array().end());
    for (const char* key : {"config", "subject"})
      if (value[key].is_object()) pending.push_back(value[key]);
    if (!codec::is_digest(value["digest"].string())) continue;
    const util::Path blob = "blobs/" + util::replace_all(value["digest"].string(), ":", "/");
    const bool names_others = util::matches_any({"", "*.manifest.*", "*.index.*"}, value["mediaType"].string());
    if (blobs.insert(blob).second && names_others && std::filesystem::exists(layout / blob))
      pending.push_back(read_layout_document(layout / blob));
  }
}

}  // namespace

bool is_oci_layout(const util::Path& folder) {
  if (!std::filesystem::exists(folder / "oci-layout") || !std::filesystem::exists(folder / "index.json")) return false;
  return read_layout_document(folder / "index.json").is_object();
}

void merge_layouts(const util::Path& made, const util::Path& layout) {
  namespace fs = std::filesystem;
  const util::Value old_index = read_layout_document(layout / "index.json");
  const util::Value added = read_layout_document(made / "index.json")["manifests"].array().at(0);
  util::Value::Array entries = old_index["manifests"].array();
  std::erase_if(entries, [&](const util::Value& entry) { return name_in_index(entry) == name_in_index(added); });
  entries.push_back(added);
  const util::Value index = old_index.with("manifests", entries);

  std::set<util::Path> blobs;
  add_blobs_of(added, made, blobs);
  for (const util::Path& blob : blobs) {
    util::make_folders((layout / blob).parent_path());
    fs::rename(made / blob, layout / blob);
  }
  std::set<util::Path> before;
  std::set<util::Path> after;
  add_blobs_of(old_index, layout, before);
  add_blobs_of(index, layout, after);
  util::write_file_atomically(layout / "index.json", util::to_json(index, false));
  // `docker save` writes a second list beside the index, which may still name the old blobs.
  if (fs::exists(layout / "manifest.json")) return;
  for (const util::Path& blob : before)
    if (std::error_code ignored; !after.contains(blob)) fs::remove(layout / blob, ignored);
}

}  // namespace gfxstack::engine
