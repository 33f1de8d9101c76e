// Prints, as JSON, what the model of the loader makes of every dynamically linked file under a root folder, so that a
// test can hold that against the root's own ld.so.

#include <iostream>

#include "base/util/value.hpp"
#include "inputs/rootfs/system.hpp"

int main(int argc, char** argv) {
  using namespace gfxstack;
  const gpu::Table table;
  inventory::Progress progress;
  const auto root = inventory::take_inventory({argv + 1, argv + argc}, {}, {table}, progress);
  const rootfs::System model(*root, {});
  util::Value files = util::Value::Object();
  for (const inventory::Node* file : root->notable()) {
    if (rootfs::linking_of(file) == nullptr) continue;
    const rootfs::Process process = model.loader.start(*file);
    util::Value& libraries = files.add(file->path(), util::Value::Array());
    for (const rootfs::Object& object : std::span(process.objects).subspan(1)) libraries.push(object.file->path());
    for (const rootfs::Unresolved& missing : process.unresolved) libraries.push(missing.name);
  }
  std::cout << util::to_json(files) << '\n';
}
