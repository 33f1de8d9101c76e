#include "inputs/inventory/extractor.hpp"

#include <array>

#include "base/util/text.hpp"
#include "inputs/binary/excerpt.hpp"

namespace gfxstack::inventory {

extern const Extractor conda_record, dpkg_list, dpkg_status, python_metadata, python_record, rpm_database;
extern const Extractor amdsmi_wrapper, aotriton_images, editable_finder, loader_cache, os_release, password_file,
    path_file, python_version, tensile_master, venv_config, docker_manifest, shell_script, gpu_names, python_source;

namespace {

constexpr std::array kExtractors{&conda_record, &dpkg_list,       &dpkg_status,     &python_metadata, &python_record,
                                 &rpm_database, &amdsmi_wrapper,  &aotriton_images, &editable_finder, &loader_cache,
                                 &os_release,   &password_file,   &path_file,       &python_version,  &tensile_master,
                                 &venv_config,  &docker_manifest, &python_source,   &shell_script,    &gpu_names};

std::unique_ptr<Facts> binary_facts(const util::Content& content, const binary::ReadOptions& options) {
  auto facts = std::make_unique<Facts>();
  try {
    facts->binary = binary::read_binary(content, options);
  } catch (const util::FormatError& error) {
    if (!content.source && dynamic_cast<const binary::BytesNotKept*>(&error) != nullptr) throw;
    facts->damage = error.what();
  }
  return facts;
}

}  // namespace

std::unique_ptr<Facts> extract_facts(std::string_view name, const util::Content& content,
                                     const binary::ReadOptions& options) {
  const util::Bytes head = content.input.peek(binary::kHeadSize);
  if (binary::is_binary(head)) return binary_facts(content, options);
  for (const Extractor* extractor : kExtractors) {
    if (!extractor->wants(name, head)) continue;
    try {
      auto facts = std::make_unique<Facts>();
      extractor->extract(name, content, *facts);
      return extractor->keeps_empty_facts || !facts->settings.empty() ? std::move(facts) : nullptr;
    } catch (const TooLarge& error) {
      return std::make_unique<Facts>(Facts{.damage = error.what()});
    } catch (const util::FormatError&) {
      return nullptr;
    }
  }
  return nullptr;
}

std::string read_text(const util::Content& content) {
  if (content.size > kLargestText)
    throw TooLarge("it is larger than the limit of " + util::human_bytes(kLargestText) + " for metadata");
  return content.input.read(content.size);
}

}  // namespace gfxstack::inventory
