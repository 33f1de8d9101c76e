#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "cli/host_options.hpp"
#include "cli/network_options.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "cli/spec_options.hpp"

namespace gfxstack::cli {
namespace {

std::vector<spec::Spec> variants_to_lock(const Arguments& arguments) {
  std::vector<spec::Spec> specs{load_spec(arguments)};
  if (arguments.has("--variant")) return specs;
  const spec::Spec whole = specs[0];
  for (const std::string& name : whole.variants)
    specs.push_back(spec::load(whole.file, arguments.data(), {.variant = name, .host = host_lookup(arguments)}));
  return specs;
}

int run_lock_command(const Arguments& arguments) {
  const lock::Upgrade upgrade{arguments.has("--upgrade-all"), arguments.all("--upgrade")};
  const bool only_check = arguments.has("--locked");
  if (only_check && upgrade.any()) throw util::Error("--locked changes nothing, and so cannot go with an upgrade");
  const bool is_dry_run = arguments.has("--dry-run");
  const lock::Writing writing = only_check   ? lock::Writing::must_not_be_needed
                                : is_dry_run ? lock::Writing::dry_run
                                             : lock::Writing::allowed;
  std::vector<engine::ImageStore> stores;
  for (const auto& store : {engine::ImageStore::containers(), engine::ImageStore::docker()})
    if (store) stores.push_back(*store);
  const image::OpenOptions open = open_options(arguments);
  const lock::LockChanges changes = lock::update_lock(
      variants_to_lock(arguments), {arguments.data(), {stores, open}, open.network, print_progress}, upgrade, writing);
  for (const std::string& line : changes.lines) print_result(util::printable(line) + "\n");
  const std::string file = util::printable(changes.file.string());
  print_result(!changes.differs ? file + " is up to date\n" : (is_dry_run ? "would write " : "wrote ") + file + "\n");
  return kExitPassed;
}

}  // namespace

Command lock_command() {
  std::vector<Option> options{
      spec_option(),
      variant_option(),
      {.name = "--upgrade",
       .value_name = "NAME",
       .help = "Upgrade this package or component, or the base image, to the newest compatible version",
       .repeats = true},
      {.name = "--upgrade-all", .help = "Upgrade everything"},
      {.name = "--dry-run", .help = "Show what would change, and write nothing"},
      {.name = "--locked", .help = "Change nothing, and fail if the lock is missing or stale"},
      {.name = "--no-cache", .help = "Read the base image again, without the cache"},
  };
  util::append(options, network_options());
  return {
      .name = "lock",
      .summary = "Pin a spec's base image and packages, for all its variants, in gfxstack.lock",
      .options = std::move(options),
      .examples = "  gfxstack lock\n  gfxstack lock my-stack --upgrade transformers",
      .run = run_lock_command,
  };
}

}  // namespace gfxstack::cli
