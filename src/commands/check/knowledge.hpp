#pragma once

#include <vector>

#include "domain/catalogue/build_variables.hpp"
#include "domain/catalogue/hip_runtime.hpp"
#include "domain/catalogue/known_bad.hpp"
#include "domain/catalogue/libraries.hpp"
#include "domain/catalogue/loading.hpp"
#include "domain/catalogue/secrets.hpp"
#include "domain/gpu/table.hpp"
#include "domain/python/torch_family.hpp"

namespace gfxstack::check {

// The files of data/ that judging needs.
struct Knowledge {
  explicit Knowledge(const data::DataFiles& data)
      : gpus(data),
        libraries(data),
        hip(data),
        loading(data),
        build_variables(catalogue::build_variables(data)),
        known_bad(catalogue::known_bad(data)),
        secrets(data),
        torch_family(data) {}

  gpu::Table gpus;
  catalogue::Libraries libraries;
  catalogue::HipHistory hip;
  catalogue::Loading loading;
  std::vector<catalogue::BuildVariable> build_variables;
  std::vector<catalogue::KnownBad> known_bad;
  catalogue::Secrets secrets;
  python::TorchFamily torch_family;
};

}  // namespace gfxstack::check
