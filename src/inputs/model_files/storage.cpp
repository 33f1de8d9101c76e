#include "inputs/model_files/storage.hpp"

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "inputs/model_files/number_type.hpp"

namespace gfxstack::model_files {
namespace {

using util::Value;
using Bytes = std::optional<double>;

Count group_size_in(const Value& table) {
  const std::int64_t size = Settings({&table})[{"group_size", "q_group_size"}].integer();
  return size > 0 ? static_cast<Count>(size) : 0;
}

// Each group of integers has a 16-bit scale, and perhaps a zero point. A group of floats has a scale of one byte.
double grouped_bytes(const Value& table, bool has_zero_points) {
  const double bytes = static_cast<double>(Settings({&table}).required({"bits", "w_bit", "num_bits"}, 16)) / 8;
  const double scale = table["type"].string() == "float" ? 1 : 2 + (has_zero_points ? bytes : 0);
  const Count group = group_size_in(table);
  return bytes + (group > 0 ? scale / static_cast<double>(group) : 0);
}

// Reads a format's name, as Model Optimizer's quant_algo or Quark's dtype gives it.
Bytes format_bytes(const std::string& spelling) {
  const std::string name = util::lower(spelling);
  if (util::contains(name, "nvfp4")) return number_type("nvfp4").bytes_each();
  if (util::contains(name, "fp4")) return number_type("mxfp4").bytes_each();
  if (name == "mxfp8") return 1 + 1.0 / 32;
  if (util::matches_any({"fp8*", "fbgemm_fp8", "int8*", "w8a8*"}, name)) return 1;
  return util::contains(name, "awq") ? Bytes(0.5 + 2.0 / 128) : std::nullopt;
}

bool targets_all(const Value& group) {
  return group["targets"].is_null() || util::has(group["targets"].strings(), "Linear");
}

// Returns the precision of the matrices that no list names.
Bytes usual_bytes(const std::string& method, const Value& table, double plain) {
  if (method == "gptq" || method == "awq") return grouped_bytes(table, true);
  if (method == "bitsandbytes" && !table["load_in_4bit"].flag()) return 1;
  if (method == "bitsandbytes")
    return table["bnb_4bit_use_double_quant"].flag() ? number_type("nf4").bytes_each() : 0.5 + 4.0 / 64;
  if (method == "quark") return format_bytes(value_at(table, "global_quant_config.weight.dtype").string());
  if (const Bytes bytes = format_bytes(method)) return bytes;
  if (!table["quantized_layers"].is_null()) return plain;
  for (const auto& [name, group] : table["config_groups"].object())
    if (targets_all(group)) return grouped_bytes(group["weights"], false);
  return table["config_groups"].object().empty() ? format_bytes(table["quant_algo"].string()) : plain;
}

void set_formats(const Value& modules, std::string_view path, Precisions& precisions) {
  for (const auto& [module, settings] : modules.object()) {
    const std::string& format = value_at(settings, path).string();
    if (const Bytes bytes = format_bytes(format))
      precisions.set(module, *bytes);
    else
      precisions.set_not_understood(format);
  }
}

void read_exceptions(const Value& table, Precisions& precisions) {
  // This list is complete. The lists of skipped modules beside it only say what this pass of the quantiser left alone.
  if (!table["quantized_layers"].is_null()) {
    set_formats(table["quantized_layers"], "quant_algo", precisions);
    return;
  }
  set_formats(table["layer_quant_config"], "weight.dtype", precisions);
  for (const auto& [name, group] : table["config_groups"].object())
    if (!targets_all(group))
      for (const std::string& target : group["targets"].strings())
        precisions.set(target, grouped_bytes(group["weights"], false));
  for (const char* key :
       {"llm_int8_skip_modules", "modules_to_not_convert", "ignored_layers", "ignore", "exclude", "exclude_modules"})
    for (const std::string& entry : table[key].strings()) precisions.set(entry, precisions.plain());
  // GPTQ's table of exceptions skips a module with "-:", and gives it other settings otherwise.
  for (const auto& [pattern, settings] : table["dynamic"].is_object() ? table["dynamic"].object() : Value::Object()) {
    if (pattern.starts_with("-:")) precisions.set("re:" + pattern.substr(2), precisions.plain());
    if (!pattern.starts_with("-:")) precisions.set_not_understood("dynamic");
  }
  if (!table["modules_in_block_to_quantize"].is_null()) precisions.set_not_understood("modules_in_block_to_quantize");
}

Count block_of(const Value& table) {
  if (!table["weight_block_size"].is_null()) return Settings({&table}).number_of_layer("weight_block_size", 0, 4096);
  const Value::Object& groups = table["config_groups"].object();
  const Count size = group_size_in(groups.empty() ? table : groups.front().second["weights"]);
  return size > kLargestWidth ? 0 : size;
}

// vLLM takes the cache's type from a checkpoint of Model Optimizer.
bool names_fp8_cache(const std::string& method, const Value& table) {
  const Value& scheme = Settings({&table})[{"kv_cache_scheme", "kv_cache_quant_algo"}];
  if (!method.empty() && !method.starts_with("modelopt")) return false;
  return scheme.is_string() ? util::lower(scheme.string()) == "fp8" : scheme["num_bits"].integer() == 8;
}

}  // namespace

Storage read_storage(const Settings& settings, const Value& quantization, ModuleNames names, std::size_t layers) {
  const std::string& type = settings[{"dtype", "torch_dtype"}].string();
  const double plain = type == "float32" ? 4 : 2;
  if (quantization.is_null())
    return {.name = type.empty() ? "bfloat16" : type, .precisions = Precisions({plain, plain, plain})};

  const std::string method = util::lower(quantization["quant_method"].string());
  const std::string algorithm = util::lower(quantization["quant_algo"].string());
  Storage storage{.name = algorithm.empty() ? method : algorithm, .is_quantised = true};
  storage.block = block_of(quantization);
  storage.wants_fp8_cache = names_fp8_cache(method, quantization);
  if (const Bytes bytes = usual_bytes(method, quantization, plain)) {
    const Precisions::Usual usual{.plain = plain,
                                  .matrices = method == "mxfp4" ? plain : *bytes,
                                  .experts = format_bytes(settings[{"expert_dtype"}].string()).value_or(*bytes)};
    read_exceptions(quantization, storage.precisions.emplace(std::move(names), layers, usual));
  }
  return storage;
}

}  // namespace gfxstack::model_files
