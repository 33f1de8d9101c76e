#include "commands/lint/files.hpp"

#include <algorithm>

#include "base/util/text.hpp"

namespace gfxstack::lint {
namespace {

using dockerfile::path_in;

constexpr std::string_view kPipCache = "/root/.cache/pip";

std::string_view stem_of_archive(std::string_view name) {
  for (const std::string_view suffix : {".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst", ".tgz", ".tbz2", ".tar", ".zip"})
    if (name.ends_with(suffix)) return name.substr(0, name.size() - suffix.size());
  return name;
}

bool takes(const std::string& pattern, std::string_view path) {
  return util::glob_match(pattern, path) || util::glob_match(pattern + "/*", path);
}

}  // namespace

bool is_within(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/' || folder == "/");
}

bool is_archive(std::string_view path) {
  return stem_of_archive(path) != path || path.ends_with(".whl") || path.ends_with(".deb") || path.ends_with(".rpm");
}

Files::Files(const dockerfile::Trace& trace, const std::vector<PythonCall>& python) : trace_(trace) {
  auto call = python.begin();
  for (std::size_t step = 0; step < trace.steps.size(); ++step) {
    read_step(step);
    for (; moment_ < trace.commands.size() && trace.commands[moment_].step == step; ++moment_) {
      read(trace.commands[moment_]);
      if (call != python.end() && call->command == &trace.commands[moment_]) read_python(*call++);
    }
  }
}

bool Files::is_mounted(const std::string& path, std::size_t step) const {
  return std::ranges::any_of(
      trace_.steps[step].mounts,
      [&](const std::string& mount) {  // A pattern such as /mnt/*/*.whl may be meant for the mount points alone.
        std::string_view head = path;
        while (std::ranges::count(head, '/') > std::ranges::count(mount, '/')) head = util::parent_path(head);
        return is_within(path, mount) || util::glob_match(std::string(head), mount);
      });
}

const Made* Files::holding(std::string_view path, const Command& command, bool only_sources) const {
  const auto moment = static_cast<std::size_t>(&command - trace_.commands.data());
  for (; path.size() > 1; path = util::parent_path(path)) {
    const auto found = ever_.find(path);
    if (found == ever_.end()) continue;
    const auto later = std::ranges::upper_bound(found->second, moment, {}, &Made::moment);
    if (later == found->second.begin()) continue;
    const Made* one = *std::prev(later);
    const bool is_gone = one->removal != nullptr && one->removal->command < &command;
    if (!is_gone && (only_sources ? one->is_source() : one->kind != Made::Kind::folder)) return one;
  }
  return nullptr;
}

bool Files::may_be_removed(const std::string& path, const Command& after) const {
  constexpr std::ptrdiff_t kMostLookedAt = 500;
  const auto first = std::ranges::upper_bound(removals, &after, {}, &Removal::command);
  return removals.end() - first > kMostLookedAt || std::any_of(first, removals.end(), [&](const Removal& removal) {
           return takes(removal.pattern, path) || is_within(removal.pattern, path + "/*");
         });
}

Made* Files::add(Made::Kind kind, const std::string& path, Span span, std::size_t step) {
  Made*& place = present_[path];
  // What is written into a tree that is there does not make it new.
  if (place != nullptr && place->kind != Made::Kind::folder && kind != Made::Kind::clone) return place;
  place = &made.emplace_back(Made{.kind = kind, .path = path, .span = span, .step = step, .moment = moment_});
  ever_[path].push_back(place);
  return place;
}

void Files::read_step(std::size_t step) {
  const dockerfile::Step& copy = trace_.steps[step];
  if ((copy.keyword != "COPY" && copy.keyword != "ADD") || copy.words.size() < 2) return;
  const std::string& last = copy.words.back().text;
  for (const Argument& source : std::span(copy.words).first(copy.words.size() - 1)) {
    const std::string_view name = util::base_name(source.text);
    const bool keeps_name = (last.ends_with('/') || last == ".") && name.find('.', 1) != std::string_view::npos;
    const std::string path = path_in(copy.folder, keeps_name ? last + "/" + std::string(name) : last);
    placements.push_back({path, source.text, copy.span});
    const bool is_unpacked = copy.keyword == "ADD" && is_archive(name) && !util::contains(source.text, "://");
    if (!is_unpacked && path != "/") add(Made::Kind::copy, path, copy.span, step);
  }
}

void Files::read(const Command& command) {
  const std::string& program = command.program;
  if (program == "git") return read_git(command);
  if (program == "find") return read_find(command);
  if (program == "wget" || program == "curl") return read_download(command);
  if (program == "tar" || program == "unzip") return read_unpacking(command);
  if (is_one_of(program, {"cp", "mv", "ln", "install"})) return read_copying(command);
  const Options options(arguments_of(command), {"-m", "-p", "--python"});
  const auto add_operand = [&](Made::Kind kind, const Argument& word) {
    add(kind, path_in(command.folder, word.text), command.span, command.step);
  };
  for (const Argument& word : arguments_of(command)) {
    if (word.text.starts_with('-')) continue;
    if (program == "rm") remove(command, word, options.has_letter("rR") || options.has({"--recursive"}));
    if (program == "mkdir") add_operand(Made::Kind::folder, word);
  }
  const bool is_venv = (is_python(program) && options.value({"-m"}) == "venv") || program == "virtualenv" ||
                       (program == "uv" && options.operand(0) == "venv" && options.operands.size() > 1);
  if (is_venv && !options.operands.empty()) add_operand(Made::Kind::environment, options.operands.back());
  if (is_one_of(program, {"apt", "apt-get"}) && options.operand(0) == "update")
    add_operand(Made::Kind::cache, {"/var/lib/apt/lists/packages"});
}

void Files::read_git(const Command& command) {
  const Options options(arguments_of(command), {"-C", "-c", "-b", "-B", "--branch", "--revision", "--depth", "-j",
                                                "--jobs", "-o", "--origin", "--filter", "--reference"});
  const std::string folder = path_in(command.folder, options.value({"-C"}));
  const std::string verb = options.operand(0);
  if (verb == "clone" && options.operands.size() > 1) {
    std::string url = util::join(util::split(options.operand(1), "/"), "/");
    if (url.ends_with(".git")) url.resize(url.size() - 4);
    const std::string name = options.operands.size() > 2 ? options.operand(2) : std::string(util::base_name(url));
    Made& clone = *add(Made::Kind::clone, path_in(folder, name), command.span, command.step);
    clone.url = url;
    for (const Argument& ref : options.all({"-b", "--branch", "--revision"})) clone.ref = ref;
    clone.has_submodules = options.has({"--recursive", "--recurse-submodules"});
    return;
  }
  const Made* found = holding(folder, command, true);
  // Where its folder is not known, it is most likely in the last clone.
  if (found == nullptr && !is_known(folder) && !made.empty()) found = &made.back();
  if (found == nullptr || !present_.contains(found->path)) return;
  Made& clone = *present_.at(found->path);
  if (verb == "submodule" && mentions(command, "update")) clone.stale_checkout = nullptr;
  const bool moves = is_one_of(verb, {"checkout", "switch", "reset"}) && options.operands.size() > 1;
  if (verb == "fetch" && options.operands.size() > 2) clone.ref = options.operands[2];
  if (!moves || std::ranges::count(command.words, "--", &Argument::text) > 0 || options.operand(1) == ".") return;
  if (!is_one_of(options.operand(1), {"FETCH_HEAD", "HEAD"})) clone.ref = options.operands[1];
  if (clone.has_submodules && !options.has({"--recurse-submodules"}) && folder == clone.path)
    clone.stale_checkout = &command;
}

void Files::read_download(const Command& command) {
  const bool is_curl = command.program == "curl";
  std::string url;
  std::string file;
  bool keeps_name = !is_curl;
  for (std::size_t i = 1; i < command.words.size(); ++i) {
    const std::string& word = command.words[i].text;
    const bool is_short = word.starts_with('-') && !word.starts_with("--");
    if (util::contains(word, "://") && url.empty()) url = word;
    if (is_short && word.find('O') != std::string::npos) keeps_name = is_curl;
    const bool names_file = word == "--output" || (is_short && word.ends_with(is_curl ? 'o' : 'O'));
    if (names_file && i + 1 < command.words.size()) file = command.words[++i].text;
  }
  for (const dockerfile::Redirection& one : command.redirections)
    if (one.operation == ">" && !keeps_name) file = one.target;
  if (file.empty() && keeps_name && !url.empty()) {
    const std::string folder = Options(arguments_of(command), {"-P"}).value({"-P", "--directory-prefix"});
    file = (folder.empty() ? "" : folder + "/") + std::string(util::base_name(url));
  }
  if (file.empty() || file == "-") return;
  placements.push_back({path_in(command.folder, file), "", command.span});
  add(Made::Kind::download, placements.back().path, command.span, command.step);
}

// What an archive holds is a guess: one folder of its own name.
void Files::read_unpacking(const Command& command) {
  const Options options(arguments_of(command), {"-C", "--directory", "-d"});
  const std::string folder = path_in(command.folder, options.value({"-C", "--directory", "-d"}));
  const auto archive = std::ranges::find_if(options.operands, is_archive, &Argument::text);
  const bool extracts = command.program == "unzip" || options.has_letter("x") || options.has({"--extract"}) ||
                        options.operand(0).find('x') < 4;
  if (!extracts || archive == options.operands.end()) return;
  const std::string_view stem = stem_of_archive(util::base_name(archive->text));
  const bool is_stripped = mentions(command, "--strip");
  if (is_stripped && !present_.contains(folder)) return;
  add(Made::Kind::unpacked, is_stripped ? folder : path_in(folder, stem), command.span, command.step);
}

void Files::read_copying(const Command& command) {
  const Options options(arguments_of(command), {"-m", "-o", "-g"});
  if (options.operands.size() < 2) return;
  const std::string& last = options.operands.back().text;
  for (const Argument& source : std::span(options.operands).first(options.operands.size() - 1)) {
    const std::string from = path_in(command.folder, source.text);
    const bool is_folder = last.ends_with('/') || last.ends_with("/bin") || last == ".";
    const std::string path =
        path_in(command.folder, is_folder ? last + "/" + std::string(util::base_name(from)) : last);
    placements.push_back({path, from, command.span, command.program == "ln"});
    const auto moved = present_.find(from);
    if (command.program != "mv" || moved == present_.end()) continue;
    // It lives on under another name, where nothing is known of it.
    moved->second->kind = Made::Kind::folder;
    present_.erase(moved);
  }
}

void Files::read_find(const Command& command) {
  const auto has = [&](std::string_view word) { return std::ranges::count(command.words, word, &Argument::text) > 0; };
  if (command.words.size() > 1 && (has("-delete") || has("rm"))) remove(command, command.words[1], true, true);
}

void Files::read_python(const PythonCall& call) {
  const Command& command = *call.command;
  if (call.is_uv) return;
  if (call.verb == "cache" && call.options.operand(1) == "purge")
    remove(command, {std::string(kPipCache), command.span}, true);
  const auto is_set = [&](const char* name) { return trace_.variable(command, name).has_value(); };
  if (call.installs() && !mentions(command, "--no-cache") && !mentions(command, "--cache-dir") &&
      !is_set("PIP_NO_CACHE_DIR") && !is_set("PIP_CACHE_DIR") && !is_mounted(std::string(kPipCache), command.step))
    add(Made::Kind::cache, std::string(kPipCache) + "/http", command.span, command.step);
}

void Files::remove(const Command& command, const Argument& path, bool is_recursive, bool is_inside) {
  const std::string whole = path_in(command.folder, path.text);
  Removal& removal = removals.emplace_back(
      Removal{util::replace_all(whole, dockerfile::kUnknownText, "*"), &command, path.span, is_recursive, is_inside});
  removal.has_hit = holding(whole, command) != nullptr;
  if (is_inside || whole.starts_with(dockerfile::kUnknown) || is_mounted(whole, command.step)) return;
  // Many files and many patterns that match none of them would cost their product.
  constexpr std::size_t kMostMisses = 200;
  const std::string start = removal.pattern.substr(0, removal.pattern.find_first_of("*?["));
  const auto depth = std::ranges::count(whole, '/');
  std::size_t misses = 0;
  for (auto at = present_.lower_bound(start);
       at != present_.end() && at->first.starts_with(start) && misses < kMostMisses;) {
    // A shell's * stops at a slash.
    std::string_view head = at->first;
    while (std::ranges::count(head, '/') > depth && is_known(whole)) head = util::parent_path(head);
    if (!takes(removal.pattern, head)) {
      ++misses;
      ++at;
      continue;
    }
    at->second->removal = &removal;
    removal.has_hit = true;
    at = present_.erase(at);
  }
}

bool Files::stays(const Made& thing, const Command& after) const {
  return thing.removal == nullptr && is_known(thing.path) && !is_mounted(thing.path, thing.step) &&
         !may_be_removed(thing.path, after);
}

}  // namespace gfxstack::lint
