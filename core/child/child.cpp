#include "core/child/child.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <iostream>
#include <utility>

#include "core/base/files.hpp"
#include "core/child/device_service.hpp"

namespace throng {
namespace {

constexpr int poll_milliseconds = 10;
/// Two slices' worth, so that an honest child is kept for the next run.
constexpr double grace_seconds = 0.12;
constexpr std::size_t kept_output_bytes = std::size_t{1} << 20;
constexpr std::size_t last_words_bytes = 16'384;

struct Overran {};

void check(int result, const char* doing) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), doing);
}

/// Moves a descriptor clear of the numbers that the child's ends are to have.
int lifted(int descriptor) {
  const int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, crash_descriptor + 1);
  close(descriptor);
  return moved;
}

}  // namespace

Child::Descriptor::~Descriptor() {
  if (number >= 0) close(number);
}

std::filesystem::path throng_program() {
  return resource_folder().parent_path().parent_path() / "bin/throng";
}

Child::Child(std::vector<std::string> variables) {
  std::array<int, 2> ends{};
  Descriptor socket;
  Descriptor crashes;
  Descriptor printing;
  check(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "cannot make a socket");
  socket_.number = ends[0];
  socket.number = lifted(ends[1]);
  for (const auto& [ours, theirs] :
       {std::pair(&crashes_, &crashes), std::pair(&printing_, &printing)}) {
    check(pipe2(ends.data(), O_CLOEXEC), "cannot make a pipe");
    ours->number = ends[0];
    theirs->number = lifted(ends[1]);
    fcntl(ours->number, F_SETFL, O_NONBLOCK);
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, printing.number, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, printing.number, STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, socket.number, message_descriptor);
  posix_spawn_file_actions_adddup2(&actions, crashes.number, crash_descriptor);
  // In a group of its own, Ctrl-C reaches only the parent, and a kill takes its compilers too.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  std::string program = throng_program();
  std::string command = "worker";
  std::array<char*, 3> arguments{program.data(), command.data(), nullptr};
  std::vector<char*> environment;
  for (std::string& variable : variables) environment.push_back(variable.data());
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const std::string_view name(*inherited, std::string_view(*inherited).find('=') + 1);
    if (std::ranges::none_of(variables,
                             [&](const std::string& own) { return own.starts_with(name); })) {
      environment.push_back(*inherited);
    }
  }
  environment.push_back(nullptr);
  const int error = posix_spawn(&id_, program.c_str(), &actions, &attributes, arguments.data(),
                                environment.data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (error != 0)
    throw std::system_error(error, std::generic_category(), "cannot start " + program);
  buffer_.emplace(socket_.number, [this] { await_answer(); });
}

Child::~Child() { (void)end(); }

bool Child::alive() const {
  pollfd watched{.fd = socket_.number, .events = POLLRDHUP};
  return id_ != 0 && poll(&watched, 1, 0) <= 0;
}

Reply Child::ask(const Request& request, Patience patience) {
  patience_ = std::move(patience);
  waited_ = waited_in_vain_ = 0;
  Reply reply;
  try {
    std::iostream stream(&buffer_.value());
    write_message(stream, request);
    reply = read_reply(stream);
  } catch (const Abandoned&) {
    (void)end();
    throw;
  } catch (const Overran&) {
    Death death = end();
    death.overran = true;
    throw Death(death);
  } catch (const std::runtime_error&) {
    throw end();
  }
  rethrow_if_thrown(reply);
  return reply;
}

void Child::await_answer() {
  using Clock = std::chrono::steady_clock;
  while (true) {
    std::array<pollfd, 2> watched{{{socket_.number, POLLIN, 0}, {printing_.number, POLLIN, 0}}};
    const Clock::time_point start = Clock::now();
    poll(watched.data(), watched.size(), poll_milliseconds);
    if (watched[1].revents != 0) read_output();
    if (watched[0].revents != 0) return;
    const double spent = std::min(std::chrono::duration<double>(Clock::now() - start).count(), 0.2);
    if (patience_.abandoned && patience_.abandoned()) waited_in_vain_ += spent;
    if (waited_in_vain_ > grace_seconds) throw Abandoned{};
    waited_ += spent;
    if (waited_ > patience_.seconds) throw Overran{};
  }
}

void Child::read_output() {
  std::array<char, 1 << 16> block{};
  const ssize_t count = read(printing_.number, block.data(), block.size());
  if (count > 0) output_.append(block.data(), static_cast<std::size_t>(count));
  if (output_.size() > 3 * kept_output_bytes) {
    output_.replace(kept_output_bytes, output_.size() - 2 * kept_output_bytes,
                    "\n[... more is left out ...]\n");
  }
}

std::string Child::take_output() {
  read_output();
  return std::exchange(output_, {});
}

Death Child::end() {
  Death death;
  if (id_ == 0) return death;
  kill(-id_, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(id_, &death.status, 0));
  id_ = 0;
  read_output();
  death.output = output_.substr(output_.size() - std::min(output_.size(), last_words_bytes));
  if (CrashReport report; read(crashes_.number, &report, sizeof report) == sizeof report) {
    death.report = report;
  }
  return death;
}

}  // namespace throng
