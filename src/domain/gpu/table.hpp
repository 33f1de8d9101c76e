#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/util/version.hpp"
#include "domain/data/data_files.hpp"
#include "domain/gpu/target.hpp"

namespace gfxstack::gpu {

// A row of data/gpus.toml, which explains the fields.
struct Processor {
  std::string name;
  unsigned machine = 0;
  std::vector<std::string> families;
  std::vector<std::string> products;
  std::map<std::string, std::string> cpus;  // the product that is part of each
  std::string generic;
  util::Version generic_since;
  util::Version known_since;
  util::Version unknown_to;
  bool has_xnack = false;
  bool has_sramecc = false;
  bool sramecc_varies = false;
  std::vector<std::string> runs_code_for;

  bool is_generic() const { return name.ends_with("-generic"); }
};

// The label in which an image names the GPUs that it was built for.
inline constexpr std::string_view kGpusLabel = "gfxstack.gpus";

// A GPU that the user asked about.
struct Gpu {
  Target target;
  std::string product;  // if it was named by one

  // "gfx942 (MI300X)"
  std::string label() const { return product.empty() ? target.id() : target.id() + " (" + product + ")"; }
};

// Gives the list of GPUs that the name `host` stands for.
using HostLookup = std::function<std::string()>;

class Table {
 public:
  explicit Table(const data::DataFiles& data = data::DataFiles(), HostLookup host = {});

  const std::vector<Processor>& processors() const { return processors_; }
  // Returns, for each other processor that can run the code of one of `built`, the name of that one.
  std::map<std::string, std::string> stand_ins_among(const std::vector<std::string>& built) const;
  const Processor* find(std::string_view name) const;
  const Processor* find_machine(unsigned machine) const;

  // Each item is a list, separated by commas or semicolons, of targets, products and families. Repeats are dropped.
  // An unknown name is an Error that offers the nearest ones.
  std::vector<Gpu> resolve(const std::vector<std::string>& lists) const;

  // Changes when the table does.
  const std::string& source_text() const { return source_text_; }

 private:
  std::vector<Gpu> resolve_name(std::string_view name, bool is_shortened = false) const;
  util::Error unknown_name(std::string_view name) const;

  std::vector<Processor> processors_;
  std::string source_text_;
  HostLookup host_;
};

std::vector<std::string> target_ids(const std::vector<Gpu>& gpus);

}  // namespace gfxstack::gpu
