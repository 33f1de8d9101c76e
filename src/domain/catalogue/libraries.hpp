#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "domain/data/data_files.hpp"

namespace gfxstack::catalogue {

struct KernelData {
  enum class Layout { tensile, aotriton, miopen, folder_per_gpu };

  Layout layout = Layout::tensile;
  std::string beside;
  std::string variable;
  std::string below_variable;
  std::vector<std::string> folders;
  std::string usual_folder;
  std::uint64_t embedded_from = 0;
};

// A table of data/libraries.toml, which explains the fields.
struct Library {
  std::string name;
  std::vector<std::string> stems;
  std::vector<std::string> paths;
  std::vector<std::string> absent_for;
  std::vector<std::string> only_for;
  std::string feature;
  std::vector<std::string> feature_on;
  bool feature_of_torch = false;
  std::vector<std::string> idle_under;
  bool run_time = false;
  double narrow_bundles = 0;
  bool one_of = false;
  std::vector<std::string> side_files;
  std::optional<KernelData> data;
  std::vector<std::pair<std::string, std::string>> caches;

  bool is_made_for(std::string_view processor) const;
};

class Libraries {
 public:
  explicit Libraries(const data::DataFiles& data);

  const std::vector<Library>& all() const { return libraries_; }
  // The library to which the file belongs, or null.
  const Library* of_file(std::string_view path) const;

 private:
  std::vector<Library> libraries_;
};

// "librocblas" for librocblas.so.4 and for a wheel's librocblas-1a2b3c4d.so.
std::string_view library_stem(std::string_view file_name);

}  // namespace gfxstack::catalogue
