#include "app/terminal.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <nlohmann/json.hpp>

#include "core/base/text.hpp"
#include "core/study/targets.hpp"

namespace throng::app {
namespace {

std::atomic<bool> interrupted = false;

/// In characters, which in UTF-8 are the bytes that continue none.
std::size_t width_of(const std::string& text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; }));
}

std::string progress_line(const Result& result) {
  if (result.status == Status::compiling) return "Compiling the model";
  if (!result.targets.empty()) {
    // A line that wraps cannot be written over.
    constexpr std::size_t columns = 79;
    const std::string left = result.progress > 0 ? duration(result.seconds_left) + " left"
                                                 : grouped(result.instances) + " done";
    return fmt::format("{:.{}}", left + ": " + describe(result.targets.front()), columns);
  }
  constexpr std::size_t width = 24;
  const auto filled = static_cast<std::size_t>(result.progress * width);
  return fmt::format("[{:#<{}}{: <{}}] {:3.0f}%  {} done, {} left", "", filled, "", width - filled,
                     100 * result.progress, grouped(result.instances),
                     duration(result.seconds_left));
}

}  // namespace

void print_json(const Json& object) {
  fmt::print("{}\n", object.dump(-1, ' ', false, Json::error_handler_t::replace));
}

void print_table(const TextRows& rows) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      line += row[i] + std::string(widths[i] + 2 - width_of(row[i]), ' ');
    }
    fmt::print("{}\n", line.erase(line.find_last_not_of(' ') + 1));
  }
}

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = SA_RESTART;
  // One request may arrive twice: from a scheduler, and again from mpirun.
  sigaction(SIGTERM, &action, nullptr);
  action.sa_flags |= static_cast<int>(SA_RESETHAND);
  sigaction(SIGINT, &action, nullptr);
}

std::shared_ptr<const Result> follow(Run& run) {
  const bool terminal = isatty(STDERR_FILENO) != 0;
  while (!run.wait_for(0.05)) {
    if (interrupted) run.suspend();
    if (terminal) fmt::print(stderr, "\r{}\033[K", progress_line(*run.snapshot()));
  }
  if (terminal) fmt::print(stderr, "\r\033[K");
  return run.wait();
}

}  // namespace throng::app
