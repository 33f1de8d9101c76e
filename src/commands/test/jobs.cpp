#include "commands/test/jobs.hpp"

#include <algorithm>
#include <set>
#include "base/util/lists.hpp"
#include "base/util/text.hpp"

namespace gfxstack::test {
namespace {

using check::Support;
using inventory::Node;
using report::Severity;

constexpr std::size_t kMostFilesOfAJob = 400;

// Returns the command line that builds the run's process as `check` has modelled it, without running its program. A
// plug-in may leave HIP to the program that opens it, so `hip` is loaded first if the process lacks it.
Words sweep_of(const check::Run* run, const Node& target, std::string_view mode, const std::string& folder,
               const Node* hip = nullptr) {
  const bool has_program = run != nullptr && run->process.has_program;
  Words argv{has_program ? run->process.objects[0].file->path() : folder + "/empty",
             "--gfxstack-sweep=" + std::string(mode), target.path()};
  Words preloaded;
  Words opened;
  if (run == nullptr) opened.push_back(target.path());
  for (const rootfs::Object& object : run == nullptr ? std::span<const rootfs::Object>() : run->process.objects) {
    if (object.route == rootfs::Route::fallback) preloaded.insert(preloaded.begin(), object.file->path());
    if (object.route == rootfs::Route::opened && object.after_start) opened.push_back(object.file->path());
    if (hip != nullptr && object.file->stored == hip->stored) hip = nullptr;
  }
  if (hip != nullptr) preloaded.push_back(hip->path());
  for (const auto& [option, paths] : {std::pair("--preload", preloaded), {"--open", opened}}) {
    if (!paths.empty()) argv.emplace_back(option);
    util::append(argv, paths);
  }
  return argv;
}

// A copy of HIP is opened by itself, unless it needs its package's help to find its libraries.
const check::Run* run_for_runtime(const check::Subject& image, const Node& library) {
  const check::Run* run = image.stack.run_of(library);
  rootfs::Process alone;
  image.system.loader.open(library, alone);
  return alone.unresolved.empty() ? nullptr : run;
}

class JobFinder {
 public:
  JobFinder(const check::Subject& image, std::size_t gpu, const std::string& folder)
      : image_(image), coverage_(image.gpus[gpu].usual()), folder_(folder) {}

  std::vector<Job> find(const Settings& settings) {
    add_frameworks(settings);
    for (std::size_t index = 0; index < image_.code.rows().size(); ++index)
      if (image_.code.rows()[index].counts()) add_row(image_.code.rows()[index], coverage_.rows[index]);
    std::ranges::stable_sort(libraries_, std::greater(), &SizedJob::first);
    for (SizedJob& each : libraries_) jobs_.push_back(std::move(each.second));
    add_kernel_files();
    for (const check::Run& run : image_.stack.runs())
      if (run.role.need != check::Need::never && !loaded_runs_.contains(&run))
        jobs_.push_back(job_in(run, *run.root, Job::Kind::load));
    return std::move(jobs_);
  }

 private:
  using SizedJob = std::pair<std::uint64_t, Job>;

  std::string shown(const Node& file) const { return image_.inventory.shown_path(file); }

  std::size_t matched_bundles(const check::CodeFile& file) const {
    return static_cast<std::size_t>(std::ranges::count_if(*file.bundles, [&](const binary::Bundle& bundle) {
      return check::select_code(bundle, coverage_.device, file.runtime, image_.knowledge.hip).match != gpu::Match::none;
    }));
  }

  Job job_in(const check::Run& run, const Node& target, Job::Kind kind, const Node* hip = nullptr) {
    loaded_runs_.insert(&run);
    Job job;
    job.kind = kind;
    job.argv = sweep_of(&run, target, kind == Job::Kind::load ? "load" : "kernels", folder_, hip);
    job.name = shown(target);
    for (const rootfs::Object& object : run.process.objects) job.related.push_back(shown(*object.file));
    if (!run.role.is_needed()) job.if_unloadable = Severity::warning;
    const auto is_provided = [&](const rootfs::Unresolved& each) {
      return image_.is_provided(each.name) || image_.knowledge.loading.fabric.has(each.name);
    };
    if (!run.process.unresolved.empty() && std::ranges::all_of(run.process.unresolved, is_provided))
      job.if_unloadable = Severity::note;
    job.may_need_its_package = run.environment != nullptr || target.name.ends_with("-linux-gnu.so");
    return job;
  }

  // `check` could not read the file, so it knows no process for it. It is opened by itself.
  void add_damaged(const check::CodeFile& file) {
    if (is_kernel_file(file)) {
      kernel_files_.insert(&file);
      return;
    }
    Job job;
    job.kind = Job::Kind::kernels;
    job.argv = sweep_of(nullptr, *file.node, "kernels", folder_);
    job.name = shown(*file.node);
    libraries_.emplace_back(file.node->size(), std::move(job));
  }

  // Of files that stand in for each other, the one that `check` found best is loaded.
  void add_row(const check::Row& row, const check::RowCoverage& coverage) {
    if (coverage.support == Support::not_made_for) return;
    for (const check::DataPlace& place : row.data)
      if (place.folder != nullptr) data_folders_.insert(place.folder);
    for (const check::Alternatives& piece : row.pieces) {
      if (!piece[0]->damage().empty()) {
        add_damaged(*piece[0]);
        continue;
      }
      const auto gap = std::ranges::find(coverage.gaps, &piece, &check::PieceCoverage::piece);
      const bool is_gap = gap != coverage.gaps.end();
      const check::CodeFile& file =
          is_gap ? *gap->file : **std::ranges::max_element(piece, {}, [&](const check::CodeFile* each) {
            return matched_bundles(*each);
          });
      const std::size_t matched = matched_bundles(file);
      // HIP does not know of embedded code until the program hands it over.
      if ((matched == 0 && !is_gap) || file.is_embedded()) continue;
      const check::Run* run = image_.stack.run_of(*file.node);
      if (rootfs::linking_of(file.node) == nullptr && is_kernel_file(file)) kernel_files_.insert(&file);
      if (run == nullptr) continue;
      Job job = job_in(*run, *file.node, Job::Kind::kernels,
                       run->process.unresolved.empty() ? file.runtime.library : nullptr);
      const bool has_fallback = !row.role_on(coverage_.device.processor->name).is_needed();
      job.known_gaps = file.bundles->size() - matched;
      job.if_known_gaps = !is_gap                                            ? Severity::note
                          : gap->support == Support::partial || has_fallback ? Severity::warning
                                                                             : Severity::error;
      libraries_.emplace_back(file.node->size(), std::move(job));
    }
  }

  static bool is_kernel_file(const check::CodeFile& file) {
    if (!file.damage().empty()) return file.node->name.ends_with(".co") || file.node->name.ends_with(".hsaco");
    return file.node->facts().binary.gpu_code.kind == binary::FileKind::loose;
  }

  // A damaged file is known only by its name.
  bool is_for_the_gpu(const check::CodeFile& file) const {
    if (file.damage().empty()) return matched_bundles(file) > 0;
    return !util::contains(file.path, "gfx") || util::contains(file.path, coverage_.device.target.processor);
  }

  void add_kernel_files() {
    std::map<const Node*, Words> by_runtime;
    for (const check::CodeFile& file : image_.code.files()) {
      const Node* folder = file.node->parent;
      const bool is_data =
          is_kernel_file(file) && (data_folders_.contains(folder) || data_folders_.contains(folder->parent));
      const bool is_wanted = kernel_files_.contains(&file) ? file.damage().empty() || is_for_the_gpu(file)
                                                           : is_data && is_for_the_gpu(file);
      if (is_wanted && file.runtime.library != nullptr) by_runtime[file.runtime.library].push_back(file.node->path());
    }
    for (const auto& [runtime, paths] : by_runtime) {
      for (std::size_t first = 0; first < paths.size(); first += kMostFilesOfAJob) {
        Job& job = jobs_.emplace_back();
        const std::span<const std::string> part =
            std::span(paths).subspan(first, std::min(kMostFilesOfAJob, paths.size() - first));
        job.kind = Job::Kind::files;
        job.name = shown(*runtime);
        job.files.assign(part.begin(), part.end());
        job.argv = sweep_of(run_for_runtime(image_, *runtime), *runtime, "files", folder_);
        job.argv.emplace_back("--files");
        util::append(job.argv, job.files);
      }
    }
  }

  // A torch for CUDA or the CPU is tried only where `check` counts it.
  bool counts(const inventory::Package& package) const {
    return std::ranges::none_of(image_.code.rows(), [&](const check::Row& row) {
      return row.package == &package && row.wrong_torch != nullptr && !row.counts();
    });
  }

  // A virtual environment's interpreter is a link, and must be started by the link's own path.
  std::string interpreter_of(const rootfs::Environment& environment) const {
    for (const std::string& name : {"python" + environment.version, std::string("python3"), std::string("python")}) {
      const std::string path = (util::Path(environment.prefix->path()) / "bin" / name).string();
      if (image_.inventory.tree().find(path) == environment.interpreter) return path;
    }
    return environment.interpreter->path();
  }

  void add_frameworks(const Settings& settings) {
    std::set<const inventory::Package*> seen;
    for (const rootfs::Environment& environment : image_.system.environments) {
      for (const Framework& framework : settings.frameworks) {
        const auto found = std::ranges::find_if(environment.distributions_by_name, [&](const auto& each) {
          return util::matches_any(framework.packages, each.first);
        });
        if (environment.interpreter == nullptr || found == environment.distributions_by_name.end() ||
            !counts(*found->second) || !seen.insert(found->second).second)
          continue;
        Job& job = jobs_.emplace_back();
        job.kind = Job::Kind::framework;
        job.argv = {interpreter_of(environment), "-B", "-c", framework.code};
        job.name = framework.name + " " + found->second->id.version;
      }
    }
  }

  const check::Subject& image_;
  const check::DeviceCoverage& coverage_;
  const std::string& folder_;
  std::vector<Job> jobs_;
  std::vector<SizedJob> libraries_;
  std::set<const check::Run*> loaded_runs_;
  std::set<const Node*> data_folders_;
  std::set<const check::CodeFile*> kernel_files_;
};

}  // namespace

std::vector<RuntimeProbe> runtime_probes(const check::Subject& image, const std::string& folder) {
  std::vector<RuntimeProbe> probes;
  for (const check::HipRuntime& runtime : image.code.runtimes()) {
    const Node& library = *runtime.library;
    if (!image.stack.is_passed_over(library) && rootfs::linking_of(&library) != nullptr)
      probes.push_back({library.path(), sweep_of(run_for_runtime(image, library), library, "runtime", folder)});
  }
  return probes;
}

std::vector<Job> load_jobs(const check::Subject& image, std::size_t gpu, const Settings& settings,
                           const std::string& folder) {
  return JobFinder(image, gpu, folder).find(settings);
}

}  // namespace gfxstack::test
