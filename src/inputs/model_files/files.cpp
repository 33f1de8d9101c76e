#include "inputs/model_files/files.hpp"

#include <algorithm>

namespace gfxstack::model_files {
namespace {

namespace fs = std::filesystem;

class LocalFiles final : public Files {
 public:
  explicit LocalFiles(util::Path folder) : folder_(std::move(folder)) {}

  util::SourcePtr open(const std::string& name) const override {
    const util::Path path = folder_ / name;
    std::error_code ignored;
    if (!fs::exists(path, ignored)) return nullptr;
    if (!fs::is_regular_file(path, ignored)) throw util::Error(path.string() + " is not a plain file");
    return util::source_of(util::File::open(path));
  }

  // Large models have a folder for each quantisation.
  std::vector<std::string> gguf_names() const override {
    std::vector<std::string> names;
    std::error_code error;
    for (fs::recursive_directory_iterator entry(folder_, fs::directory_options::skip_permission_denied, error), end;
         !error && entry != end; entry.increment(error)) {
      if (entry.depth() > 0) entry.disable_recursion_pending();
      if (entry->path().extension() == ".gguf") names.push_back(entry->path().lexically_relative(folder_));
    }
    std::ranges::sort(names);
    return names;
  }

 private:
  util::Path folder_;
};

}  // namespace

std::unique_ptr<Files> local_files(const util::Path& folder) { return std::make_unique<LocalFiles>(folder); }

}  // namespace gfxstack::model_files
