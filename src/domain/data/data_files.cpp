#include "domain/data/data_files.hpp"

#include <map>
#include <mutex>

#include "base/util/file.hpp"

namespace gfxstack::data {

struct DataFiles::Parsed {
  std::mutex mutex;
  std::map<std::string, util::Value, std::less<>> documents;
};

DataFiles::DataFiles(std::string override_folder)
    : override_folder_(std::move(override_folder)), parsed_(std::make_shared<Parsed>()) {
  if (!override_folder_.empty() && !std::filesystem::is_directory(override_folder_))
    throw util::Error("there is no folder " + override_folder_, "--data-dir names the folder that holds the files");
}

std::string DataFiles::text(std::string_view name) const {
  static const std::map<std::string_view, std::string_view> kEmbedded{
#include "embedded_data.inc"
  };
  const util::Path replacement = util::Path(override_folder_) / name;
  if (!override_folder_.empty() && std::filesystem::exists(replacement)) return util::read_file(replacement);
  return std::string(kEmbedded.at(name));
}

const util::Value& DataFiles::document_of(std::string_view name) const {
  const std::scoped_lock lock(parsed_->mutex);
  const auto found = parsed_->documents.find(name);
  if (found != parsed_->documents.end()) return found->second;
  return parsed_->documents.emplace(name, util::parse_toml(text(name), name)).first->second;
}

}  // namespace gfxstack::data
