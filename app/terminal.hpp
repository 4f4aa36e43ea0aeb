// Tables, the progress bar and Ctrl-C.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/engine/engine.hpp"

namespace throng::app {

/// Prints rows in aligned columns on standard output.
void print_table(const std::vector<std::vector<std::string>>& rows);

/// From now on SIGINT and SIGTERM suspend the run that `follow` is waiting for. A second SIGINT
/// ends the process.
void catch_interrupts();

/// Waits for a run, with a progress bar if standard error is a terminal.
[[nodiscard]] std::shared_ptr<const Result> follow(Run& run);

}  // namespace throng::app
