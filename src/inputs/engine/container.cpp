#include "inputs/engine/container.hpp"

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "base/util/value.hpp"
#include "inputs/engine/engine.hpp"
#include "inputs/engine/location.hpp"

namespace gfxstack::engine {
namespace {

using util::Value;
using Rows = std::vector<std::vector<std::string>>;

// /etc/passwd or /etc/group. The engine gives it inside a tar archive, whose padding is NUL.
Rows read_database(const Container& container, const std::string& file) {
  const std::string archive =
      util::run({.argv = {container.runner.name, "cp", container.name + ":" + file, "-"}}).output;
  Rows rows;
  for (const std::string_view line : util::split(archive, std::string_view("\n\0", 2))) {
    // The blanks keep fields that are empty.
    const std::string spaced = util::replace_all(line, ":", " : ");
    std::vector<std::string> fields;
    for (const std::string_view field : util::split(spaced, ":")) fields.emplace_back(util::trim(field));
    if (fields.size() >= 4) rows.push_back(std::move(fields));
  }
  return rows;
}

void add_number(std::string_view text, std::vector<unsigned>& numbers) {
  if (const auto number = util::parse_unsigned(text)) util::add_once(numbers, static_cast<unsigned>(*number));
}

void read_identity(const Value& facts, Container& container) {
  const std::string& setting = facts["Config"]["User"].string();
  const std::size_t colon = setting.find(':');
  const std::string user = setting.empty() ? "0" : setting.substr(0, colon);
  std::vector<std::string> groups = facts["HostConfig"]["GroupAdd"].strings();
  for (const std::string& group : groups)
    if (!util::parse_unsigned(group) && group != "keep-groups") container.group_names.push_back(group);
  container.keeps_groups = facts["Config"]["Annotations"]["run.oci.keep_original_groups"].string() == "1";
  container.uid = static_cast<unsigned>(util::parse_unsigned(user).value_or(0));

  std::string name;
  std::string primary = "0";
  for (const std::vector<std::string>& row : read_database(container, "/etc/passwd")) {
    if (!name.empty() || (row[0] != user && row[2] != user)) continue;
    name = row[0];
    container.uid = static_cast<unsigned>(util::parse_unsigned(row[2]).value_or(0));
    primary = row[3];
  }
  const bool has_own_group = colon != std::string::npos;
  groups.push_back(has_own_group ? setting.substr(colon + 1) : primary);
  for (const std::string& group : groups) add_number(group, container.groups);
  for (const std::vector<std::string>& row : read_database(container, "/etc/group"))
    if (util::has(groups, row[0]) || (!has_own_group && util::has(util::split(row[3], ","), name)))
      add_number(row[2], container.groups);
}

void read_devices(const Value& facts, Container& container) {
  const Value& settings = facts["HostConfig"];
  for (const Value& device : settings["Devices"].array())
    container.devices.push_back(device["PathInContainer"].string());
  for (const Value& request : settings["DeviceRequests"].array())
    if (request["Driver"].string() == "cdi") util::append(container.devices, request["DeviceIDs"].strings());
  // Podman lists neither names of CDI, nor the devices of a rootless container.
  const std::vector<std::string> words = facts["Config"]["CreateCommand"].strings();
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (!words[i].starts_with("--device=") && words[i - 1] != "--device") continue;
    const std::string_view value = std::string_view(words[i]).substr(words[i - 1] == "--device" ? 0 : 9);
    const std::vector<std::string_view> parts = util::split(value, ":");
    if (!parts.empty())
      container.devices.emplace_back(parts.size() > 1 && parts[1].starts_with('/') ? parts[1] : parts[0]);
  }
  for (std::string& device : container.devices)
    while (device.ends_with('/')) device.pop_back();
}

Container read_container(const std::string& name, const Runner& runner, const Value& facts) {
  const Value& settings = facts["HostConfig"];
  Container container{.name = name,
                      .runner = runner,
                      .image = Location{transport_of(runner.name), facts["Image"].string()}.text(),
                      .process = static_cast<unsigned>(facts["State"]["Pid"].integer()),
                      .is_privileged = settings["Privileged"].flag(),
                      .is_read_only = settings["ReadonlyRootfs"].flag()};
  for (const std::string& text : facts["Config"]["Env"].strings())
    if (const std::size_t equals = text.find('='); equals != std::string::npos)
      container.variables[text.substr(0, equals)] = text.substr(equals + 1);
  for (const Value& mount : facts["Mounts"].array())
    container.mounts.push_back({mount["Source"].string(), mount["Destination"].string(), mount["RW"].flag()});
  for (const auto& [folder, options] : settings["Tmpfs"].object()) container.mounts.push_back({.destination = folder});
  const bool has_own_shm = std::ranges::count(container.mounts, "/dev/shm", &Container::Mount::destination) == 0;
  // Podman 4 calls the host's "shareable".
  const bool was_told_host =
      util::contains(util::join(facts["Config"]["CreateCommand"].strings(), "="), "=--ipc=host=");
  const std::string ipc = was_told_host ? "host" : settings["IpcMode"].string();
  if (has_own_shm && ipc != "host" && !ipc.starts_with("container:"))
    container.shared_memory_bytes = static_cast<std::uint64_t>(settings["ShmSize"].integer());
  for (const Value& limit : settings["Ulimits"].array())
    if (util::lower(limit["Name"].string()).ends_with("memlock"))
      container.locked_bytes = static_cast<std::uint64_t>(limit["Soft"].integer());
  read_identity(facts, container);
  read_devices(facts, container);
  return container;
}

}  // namespace

Container inspect_container(const std::string& name, const std::vector<std::string>& engines) {
  if (name.empty() || name.starts_with('-')) throw util::Error("'" + name + "' is not the name of a container");
  std::vector<std::string> answers;
  for (const std::string& engine : engines) {
    if (!util::find_program(engine)) continue;
    const util::Completed answer = util::run({.argv = {engine, "container", "inspect", name}});
    if (answer.status != 0) {
      answers.push_back(engine + " says: " + complaint_of(answer));
      continue;
    }
    try {
      const Value list = util::parse_json(answer.output);
      if (!list.array().empty()) return read_container(name, Runner::probe(engine), list.array()[0]);
    } catch (const util::FormatError& error) {
      throw error.within("what " + engine + " says of " + name);
    }
  }
  throw util::Error("there is no container " + name, answers.empty()
                                                         ? util::join_words(engines, "or") + " must be installed"
                                                         : util::join(answers, "\n"));
}

}  // namespace gfxstack::engine
