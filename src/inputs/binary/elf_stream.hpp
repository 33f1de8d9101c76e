#pragma once

// An ELF file keeps its section table at the end, and a layer goes by only once. So while the file passes, we keep
// what its tables will probably point to, and let the caller read what looks like GPU code on the spot. The ordinary
// parser then runs on the excerpt. A wrong guess shows as BytesNotKept: it costs a second read, never a wrong answer.

#include <functional>

#include "base/util/source.hpp"

namespace gfxstack::binary {

// Called where the input stands at the magic of a container of GPU code. It consumes what it recognises, if anything.
using Recogniser = std::function<void(util::Input&)>;

// Is shown all other bytes, with their offset in the file.
using Observer = std::function<void(util::Bytes, std::uint64_t)>;

util::SourcePtr excerpt_of_elf(util::Input& input, std::uint64_t size, const Recogniser& recognise = {},
                               const Observer& observe = {});

}  // namespace gfxstack::binary
