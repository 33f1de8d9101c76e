#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "commands/doctor/cdi.hpp"
#include "commands/doctor/image_facts.hpp"
#include "domain/catalogue/known_bad.hpp"
#include "domain/catalogue/launch_settings.hpp"
#include "domain/gpu/table.hpp"
#include "inputs/engine/container.hpp"
#include "inputs/host/faults.hpp"
#include "inputs/host/surroundings.hpp"

namespace gfxstack::doctor {

using Gpus = std::vector<const host::Gpu*>;

// Where a library will keep what it compiles.
struct CacheFolder {
  std::string library;
  std::string variable;
  std::string path;
  bool is_writable = true;
  std::string remote_type;  // of its file system, if that is on a network
};

struct Disk {
  std::string purpose;  // "docker's images"
  std::string path;
  std::uint64_t free_bytes = 0;
  std::optional<std::uint64_t> free_inodes;  // some file systems do not count them
  std::string remedy;
};

// All that a rule may look at: one process on one host, perhaps with an image. Rules do no I/O.
struct Subject {
  using Where = Gpus;

  static void locate(report::Finding& finding, const Gpus& gpus);

  // `process` has the image's variables already.
  Subject(const host::Sysroot& sysroot, host::Caller process, host::Place where, const data::DataFiles& data);

  // Judges the image for every GPU, under its own name and as it is overridden.
  void add_image(const ScannedImage& scanned);

  host::Sysroot root;
  host::Caller caller;
  host::Place place;
  host::Host host;
  host::Surroundings surroundings;
  std::vector<host::Fault> faults;
  std::map<unsigned, std::uint64_t> scheduler_firmware;  // by node
  std::vector<CdiDevice> cdi;
  std::optional<std::uint64_t> shared_memory_bytes;
  std::vector<std::string> injected_libraries;  // that Apptainer took from the host
  bool has_wsl_bridge = false;

  gpu::Table table;
  std::vector<catalogue::KnownBad> known_bad;
  std::set<std::string> devices;  // those that its entries name and the host has
  catalogue::LaunchSettings settings;

  std::optional<ImageFacts> image;
  std::set<std::string> baked;  // variables of the caller that come from the image
  std::optional<engine::Runner> runner;
  std::optional<engine::Container> container;
  std::vector<CacheFolder> caches;
  std::vector<Disk> disks;
};

bool is_override(std::string_view variable);

}  // namespace gfxstack::doctor
