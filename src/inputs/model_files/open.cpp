#include "inputs/model_files/open.hpp"

#include "inputs/model_files/hub.hpp"

namespace gfxstack::model_files {
namespace {

namespace fs = std::filesystem;

// What the cache holds may be any part of a model.
std::optional<Model> from_cache(const HubName& name, const Knowledge& knowledge) {
  const std::optional<util::Path> snapshot = cached_snapshot(name);
  try {
    return snapshot ? std::optional(read_model(*local_files(*snapshot), name.file, knowledge)) : std::nullopt;
  } catch (const util::Error&) {
    if (hub_is_switched_off()) throw;
    return std::nullopt;
  }
}

Model from_hub(const HubName& name, const Knowledge& knowledge, const net::Settings& network) {
  std::optional<Model> cached = from_cache(name, knowledge);
  if (cached && (cached->stored || hub_is_switched_off())) return *cached;
  if (hub_is_switched_off()) throw util::Error("there is no such file, it is not cached, and HF_HUB_OFFLINE is set");
  net::Client client(network);
  try {
    return read_model(*hub_files(name, client), name.file, knowledge);
  } catch (const HubUnreachable&) {
    if (!cached) throw;
    cached->notes.emplace_back("the hub cannot be reached, so this is from its cache");
    return *cached;
  }
}

Model find_model(const std::string& name, const Knowledge& knowledge, const net::Settings& network) {
  std::error_code ignored;
  const util::Path path(name);
  if (fs::is_directory(path, ignored)) return read_model(*local_files(path), "", knowledge);
  if (fs::exists(path, ignored)) return read_model(*local_files(path.parent_path()), path.filename(), knowledge);
  if (const std::size_t colon = name.rfind(':');
      colon != std::string::npos && fs::is_directory(name.substr(0, colon), ignored))
    return read_model(*local_files(name.substr(0, colon)), name.substr(colon + 1), knowledge);

  const std::optional<HubName> hub_name = HubName::parse(name);
  const util::Path ending = hub_name ? util::Path(hub_name->repository).extension() : "";
  if (!hub_name || ending == ".gguf" || ending == ".json" || ending == ".safetensors")
    throw util::Error("there is no such file or folder", "a model on Hugging Face is named as OWNER/NAME[:FILE]");
  return from_hub(*hub_name, knowledge, network);
}

}  // namespace

Model open_model(const std::string& name, const data::DataFiles& data, const net::Settings& network) {
  const Knowledge knowledge(data);
  try {
    return find_model(name, knowledge, network);
  } catch (const util::Error& error) {
    throw error.within(name);
  }
}

}  // namespace gfxstack::model_files
