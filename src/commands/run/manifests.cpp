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
  return name.empty() || name[0] < 'a' ? "app" + name : name;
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

// The servers of this field have no login, so a port that only the image names is offered to the host alone.
std::vector<Port> ports_of(const Deployment& deployment) {
  std::vector<Port> ports = deployment.run_request.ports;
  if (!ports.empty()) return ports;
  for (const std::string& text : deployment.image.ports) {
    if (std::optional<Port> port = Port::parse(text)) {
      port->address = "127.0.0.1";
      ports.push_back(*port);
    }
  }
  return ports;
}

Value compose_health_check(const image::HealthCheck& check) {
  Words test{"CMD"};
  util::append(test, check.argv);
  return Object{{"test", literals(test)},
                {"interval", fmt::format("{}s", check.interval)},
                {"timeout", fmt::format("{}s", check.timeout)},
                {"start_period", fmt::format("{}s", check.start_period)},
                {"retries", check.retries}};
}

// Kubernetes ignores an image's own health check. The first probe gives the server its time to start.
void add_probes(const image::HealthCheck& check, Value& container) {
  constexpr std::uint64_t kStartupPeriod = 5;
  const auto probe = [&](std::uint64_t period, std::uint64_t failures) {
    return Object{{"exec", Object{{"command", literals(check.argv)}}},
                  {"periodSeconds", period},
                  {"timeoutSeconds", check.timeout},
                  {"failureThreshold", failures}};
  };
  container.add("startupProbe",
                probe(kStartupPeriod, (check.start_period + (check.retries * check.interval)) / kStartupPeriod + 1));
  container.add("readinessProbe", probe(check.interval, check.retries));
}

std::string deployment_and_service(const std::string& name, const Value& pod, const std::vector<Port>& ports) {
  const Value labels = Object{{"app.kubernetes.io/name", name}};
  const auto object = [&](const char* version, const char* kind, const Value& spec) {
    return report::to_yaml(Object{{"apiVersion", version},
                                  {"kind", kind},
                                  {"metadata", Object{{"name", name}, {"labels", labels}}},
                                  {"spec", spec}});
  };
  Value offered = Value::Array();
  for (const Port& port : ports)
    offered.push(Object{{"name", fmt::format("{}-{}", port.protocol, port.outside)},
                        {"port", port.outside},
                        {"targetPort", port.inside},
                        {"protocol", port.protocol == "tcp" ? "TCP" : "UDP"}});
  // A rolling update would wait for ever for the GPU that the old pod holds.
  return object("apps/v1", "Deployment",
                Object{{"replicas", 1},
                       {"strategy", Object{{"type", "Recreate"}}},
                       {"selector", Object{{"matchLabels", labels}}},
                       {"template", Object{{"metadata", Object{{"labels", labels}}}, {"spec", pod}}}}) +
         "---\n" + object("v1", "Service", Object{{"selector", labels}, {"ports", offered}});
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
  Value named_volumes = Object();
  for (const std::string& folder : deployment.image.volumes) {
    if (std::ranges::count(run_request.binds, folder, &catalogue::Bind::destination) > 0 || util::contains(folder, ":"))
      continue;
    const std::string name = name_of(util::replace_all(folder, "/", "-"));
    if (named_volumes[name].is_null()) named_volumes.add(name, Object{{"driver", "local"}});
    volumes.push_back(fmt::format("{}:{}", name, folder));
  }
  if (!volumes.empty()) service.add("volumes", literals(volumes));
  Words ports;
  for (const Port& port : ports_of(deployment)) ports.push_back(port.text());
  if (!ports.empty()) service.add("ports", ports);
  if (!ports.empty()) service.add("restart", "unless-stopped");
  if (deployment.image.health_check) service.add("healthcheck", compose_health_check(*deployment.image.health_check));
  Value file = Object{{"services", Object{{name_of(run_request.image), service}}}};
  if (!named_volumes.object().empty()) file.add("volumes", named_volumes);
  return heading(deployment) +
         "# It gets every GPU of its host; for some, name their render nodes in place of /dev/dri.\n" +
         (ports.empty() || !run_request.ports.empty()
              ? ""
              : "# Only its host can reach it; take 127.0.0.1 out of a port to change that.\n") +
         report::to_yaml(file);
}

std::string kubernetes_objects(const Deployment& deployment) {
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
  for (const Port& port : run_request.ports)
    if (!port.address.empty())
      throw util::Error("a Service cannot be bound to the address " + port.address, "leave it out of --publish");
  const std::vector<Port> ports = ports_of(deployment);
  if (deployment.image.health_check && !ports.empty()) add_probes(*deployment.image.health_check, container);

  Value spec = Object{{"restartPolicy", ports.empty() ? "Never" : "Always"},
                      {"containers", Value::Array{container}},
                      {"volumes", volumes}};
  // For a Service named vllm, Kubernetes would set VLLM_PORT to an address, and vLLM reads that variable.
  if (!ports.empty()) spec.add("enableServiceLinks", false);
  std::string text = heading(deployment) + "# It needs AMD's device plugin";
  if (const Words ids = pci_ids(deployment.gpus); ids.empty()) {
    text += ". Where the nodes have other GPUs too, add a nodeSelector.\n";
  } else {
    text += ", and its node labeller for the affinity.\n";
    spec.add("affinity", affinity_for(ids));
  }
  if (!deployment.runs_as_root)
    text += "# Its user needs the group of the node's /dev/kfd in securityContext.supplementalGroups.\n";
  if (!ports.empty()) return text + deployment_and_service(name, spec, ports);
  return text + report::to_yaml(Object{
                    {"apiVersion", "v1"}, {"kind", "Pod"}, {"metadata", Object{{"name", name}}}, {"spec", spec}});
}

}  // namespace gfxstack::run
