#include "stand_in/supervisor/command.hpp"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>
#include <array>
#include <fstream>
#include <set>
#include "base/util/text.hpp"
#include "stand_in/supervisor/processes.hpp"

namespace gfxstack::stand_in {
namespace {

using std::chrono::milliseconds;

constexpr std::size_t kMostOutput = 16'000'000;

std::set<unsigned long> listening_ports() {
  std::set<unsigned long> ports;
  for (const char* table : {"/proc/net/tcp", "/proc/net/tcp6"}) {
    std::ifstream file(table);
    for (std::string line; std::getline(file, line);) {
      // "NUMBER: ADDRESS:PORT PEER:PORT STATE ...", in hexadecimal.
      const std::vector<std::string_view> fields = util::split(line, " :");
      if (fields.size() > 5 && fields[5] == "0A") ports.insert(std::stoul(std::string(fields[2]), nullptr, 16));
    }
  }
  return ports;
}

bool answers_with_success(unsigned port, const std::string& path) {
  const int server = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const timeval limit{.tv_sec = 2};
  setsockopt(server, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
  setsockopt(server, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
  const sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(static_cast<std::uint16_t>(port)), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const std::string request = "GET " + path + " HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n";
  std::array<char, 16> answer{};
  const bool has_answered = connect(server, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
                            ::send(server, request.data(), request.size(), MSG_NOSIGNAL) > 0 &&
                            recv(server, answer.data(), answer.size() - 1, MSG_WAITALL) > 0;
  close(server);
  return has_answered && util::glob_match("HTTP/1.? 2*", answer.data());
}

// Many servers listen before they have loaded their model. Unless a path says when one is ready, it is ready once it
// listens and has been nearly idle for a while.
class Readiness {
 public:
  Readiness(const Plan& plan, const Ledger& ledger) : plan_(plan), ledger_(ledger) {
    if (plan.port != 0 && ports_before_.contains(plan.port))
      throw std::runtime_error("another program listens on port " + std::to_string(plan.port) + " already");
  }

  bool has_come() {
    constexpr std::uint64_t kIdleWork = 5;
    constexpr int kIdleLooks = 6;
    if (plan_.port == 0 || Clock::now() < next_look_) return false;
    next_look_ = Clock::now() + milliseconds(250);
    const std::set<unsigned long> ports = listening_ports();
    if (Clock::now() >= next_notice_) {
      next_notice_ = Clock::now() + std::chrono::minutes(1);
      send({"output", "gfxstack: still waiting for " + awaited(ports)});
    }
    if (!ports.contains(plan_.port)) return false;
    if (!plan_.ready_path.empty()) return answers_with_success(plan_.port, plan_.ready_path);
    const std::uint64_t work = work_of_descendants();
    const std::uint64_t launches = ledger_.launches.load();
    idle_looks_ = work <= work_ + kIdleWork && launches == launches_ ? idle_looks_ + 1 : 0;
    work_ = work;
    launches_ = launches;
    return idle_looks_ >= kIdleLooks;
  }

 private:
  // A mistaken port or path would otherwise show only at the time limit.
  std::string awaited(const std::set<unsigned long>& ports) const {
    const std::string port = "port " + std::to_string(plan_.port);
    if (ports.contains(plan_.port))
      return plan_.ready_path.empty() ? "the server to become idle"
                                      : "a request for " + plan_.ready_path + " on " + port + " to succeed";
    std::vector<std::string> opened;
    for (const unsigned long other : ports)
      if (!ports_before_.contains(other)) opened.push_back(std::to_string(other));
    return port + (opened.empty() ? "" : "; so far, only these have opened: " + util::join(opened, ", "));
  }

  const Plan& plan_;
  const Ledger& ledger_;
  const std::set<unsigned long> ports_before_ = listening_ports();
  Clock::time_point next_look_;
  Clock::time_point next_notice_ = Clock::now() + std::chrono::seconds(5);
  std::uint64_t work_ = 0;
  std::uint64_t launches_ = 0;
  int idle_looks_ = 0;
};

}  // namespace

void run_command(const Plan& plan, std::size_t number, const Ledger& ledger) {
  Readiness readiness(plan, ledger);
  std::size_t sent = 0;
  Worker worker(plan.jobs[number].argv, plan.variables_for("command", number), [&](std::string_view line) {
    constexpr std::size_t kCostOfALine = 32;
    if (sent > kMostOutput) return;
    sent += line.size() + kCostOfALine;
    send({"output", sent > kMostOutput ? "(the rest of the output is not shown)" : std::string(line)});
  });
  while (!worker.ending()) {
    Worker::attend({&worker});
    if (!worker.ending() && readiness.has_come()) worker.stop("ready");
    if (!worker.ending() && Clock::now() > plan.deadline) worker.stop("timed-out");
  }
  kill_descendants();
  send(
      {"end", std::to_string(number), worker.ending()->how, std::to_string(worker.ending()->value), "", worker.tail()});
}

}  // namespace gfxstack::stand_in
