#include "commands/run/manifests.hpp"

#include <fmt/core.h>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "domain/report/yaml.hpp"
#include "inputs/host/kernel_text.hpp"
#include "inputs/host/known.hpp"

namespace gfxstack::run {
namespace {

using util::Value;
using Object = Value::Object;

// Both formats expand variables, and both read $$ as a dollar.
std::string literal(const std::string& text) { return util::replace_all(text, "$", "$$"); }

Value literals(const Words& words) {
  Value list = Value::Array();
  for (const std::string& word : words) list.push(literal(word));
  return list;
}

// A label of DNS, as both want it.
std::string name_of(const std::string& image) {
  const std::string_view last = util::base_name(std::string_view(image).substr(0, image.find('@')));
  std::string name = util::lower(last.substr(0, std::min<std::size_t>(last.find(':'), 50)));
  std::ranges::replace_if(name, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); }, '-');
  name = util::join(util::split(name, "-"), "-");
  return name.empty() ? "app" : name;
}

Words hidden_variables(const Deployment& deployment) {
  Words names = deployment.run_request.forwarded;
  util::append(names, deployment.secrets);
  return names;
}

std::string heading(const Deployment& deployment) {
  return "# For " + util::join_words(gpu::target_ids(deployment.gpus), "or") + ".\n";
}

// As AMD's node labeller writes them. None if a GPU's are not known.
Words pci_ids(const std::vector<gpu::Gpu>& gpus) {
  Words all;
  for (const gpu::Gpu& gpu : gpus) {
    const Words ids = host::pci_ids_of(gpu.target.processor, gpu.product);
    if (ids.empty()) return {};
    for (const std::string& id : ids) util::add_once(all, id);
  }
  return all;
}

Value affinity_for(const Words& ids) {
  const Value expression = Object{{"key", "amd.com/gpu.device-id"}, {"operator", "In"}, {"values", ids}};
  const Value term = Object{{"matchExpressions", Value::Array{expression}}};
  const Value required = Object{{"nodeSelectorTerms", Value::Array{term}}};
  return Object{{"nodeAffinity", Object{{"requiredDuringSchedulingIgnoredDuringExecution", required}}}};
}

Value pod_variables(const Deployment& deployment, const std::string& secret) {
  Value list = Value::Array();
  for (const auto& [name, value] : deployment.run_request.variables)
    if (!util::has(deployment.secrets, name)) list.push(Object{{"name", name}, {"value", literal(value)}});
  for (const std::string& name : hidden_variables(deployment)) {
    const Value reference = Object{{"name", secret}, {"key", name}, {"optional", true}};
    list.push(Object{{"name", name}, {"valueFrom", Object{{"secretKeyRef", reference}}}});
  }
  return list;
}

Value pod_identity(const std::string& user) {
  const std::vector<std::string_view> parts = util::split(user, ":");
  Value context = Object();
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const auto number = host::parse_index(parts[i]);
    if (!number || i > 1) throw util::Error("a pod's user must be UID or UID:GID, not '" + user + "'");
    context.add(i == 0 ? "runAsUser" : "runAsGroup", *number);
  }
  return context;
}

}  // namespace

std::string compose_file(const Deployment& deployment) {
  const RunRequest& run_request = deployment.run_request;
  Value service = Object{{"image", literal(run_request.image)}};
  if (!run_request.command.empty()) service.add("command", literals(run_request.command));
  if (!run_request.user.empty()) service.add("user", literal(run_request.user));
  if (!run_request.workdir.empty()) service.add("working_dir", literal(run_request.workdir));
  service.add("devices", Words{"/dev/kfd:/dev/kfd", "/dev/dri:/dev/dri"});
  if (!deployment.runs_as_root)
    service.add("group_add", Words{"${RENDER_GID:?set it to the output of stat -c %g /dev/kfd}"});
  service.add("shm_size", "16gb");
  service.add("ulimits", Object{{"memlock", Object{{"soft", -1}, {"hard", -1}}}});
  Words variables = hidden_variables(deployment);
  for (const auto& [name, value] : run_request.variables)
    if (!util::has(deployment.secrets, name)) variables.push_back(name + "=" + value);
  if (!variables.empty()) service.add("environment", literals(variables));
  Words volumes;
  for (const catalogue::Bind& bind : run_request.binds) util::add_once(volumes, bind.with_destination());
  if (!volumes.empty()) service.add("volumes", literals(volumes));
  return heading(deployment) +
         "# It gets every GPU of its host; for some, name their render nodes in place of /dev/dri.\n" +
         report::to_yaml(Object{{"services", Object{{name_of(run_request.image), service}}}});
}

std::string kubernetes_pod(const Deployment& deployment) {
  const RunRequest& run_request = deployment.run_request;
  const std::string name = name_of(run_request.image);
  Value container = Object{{"name", name}, {"image", run_request.image}};
  if (!run_request.command.empty()) container.add("args", literals(run_request.command));
  if (!run_request.workdir.empty()) container.add("workingDir", run_request.workdir);
  if (Value variables = pod_variables(deployment, name); !variables.array().empty()) container.add("env", variables);
  container.add("resources", Object{{"limits", Object{{"amd.com/gpu", deployment.count}}}});
  if (!run_request.user.empty()) container.add("securityContext", pod_identity(run_request.user));
  Value mounts = Value::Array{Object{{"name", "shm"}, {"mountPath", "/dev/shm"}}};
  Value volumes = Value::Array{Object{{"name", "shm"}, {"emptyDir", Object{{"medium", "Memory"}}}}};
  for (const catalogue::Bind& bind : run_request.binds) {
    const std::string volume = fmt::format("bind-{}", volumes.array().size());
    mounts.push(Object{{"name", volume}, {"mountPath", bind.destination}, {"readOnly", bind.text.ends_with(":ro")}});
    volumes.push(Object{{"name", volume}, {"hostPath", Object{{"path", bind.source}}}});
  }
  container.add("volumeMounts", mounts);

  Value spec = Object{{"restartPolicy", "Never"}, {"containers", Value::Array{container}}, {"volumes", volumes}};
  std::string text = heading(deployment) + "# It needs AMD's device plugin";
  if (const Words ids = pci_ids(deployment.gpus); ids.empty()) {
    text += ". Where the nodes have other GPUs too, add a nodeSelector.\n";
  } else {
    text += ", and its node labeller for the affinity.\n";
    spec.add("affinity", affinity_for(ids));
  }
  if (!deployment.runs_as_root)
    text += "# Its user needs the group of the node's /dev/kfd in securityContext.supplementalGroups.\n";
  return text + report::to_yaml(Object{
                    {"apiVersion", "v1"}, {"kind", "Pod"}, {"metadata", Object{{"name", name}}}, {"spec", spec}});
}

}  // namespace gfxstack::run
