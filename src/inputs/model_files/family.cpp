#include "inputs/model_files/family.hpp"

#include "base/util/lists.hpp"

namespace gfxstack::model_files {

using util::Value;

const Value& family_of_checkpoint(const std::string& type, const Value& architectures) {
  for (const auto& [name, family] : architectures.object())
    if (name == type || util::has(family["also"].strings(), type)) return family;
  throw NotUnderstood(type);
}

const Value& family_of_gguf(const std::string& type, const Value& architectures) {
  for (const auto& [name, family] : architectures.object())
    if (util::has(family["gguf"].strings(), type)) return family;
  throw NotUnderstood(type);
}

Attention::Form attention_form_of(const Value& family) {
  const std::string& name = family["attention"].string();
  if (name == "latent") return Attention::Form::latent;
  return name == "compressed" ? Attention::Form::compressed : Attention::Form::plain;
}

std::optional<Recurrence::Form> recurrence_form_of(const Value& family) {
  const std::string& name = family["recurrence"].string();
  if (name.empty()) return std::nullopt;
  if (name == "mamba2") return Recurrence::Form::mamba2;
  return name == "kimi-delta" ? Recurrence::Form::kimi_delta : Recurrence::Form::delta;
}

Value renamed_keys(const Value& keys, const Value& config, const Value& defaults) {
  Value renamed = Value::Object();
  for (const auto& [ours, paths] : keys.object())
    for (const Value* table : {&config, &defaults})
      for (const std::string& path : paths.strings())
        if (const Value& value = value_at(*table, path); !value.is_null() && renamed[ours].is_null())
          renamed.add(ours, value);
  return renamed;
}

}  // namespace gfxstack::model_files
