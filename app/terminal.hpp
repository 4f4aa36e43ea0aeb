// Tables, JSON, the progress bar and Ctrl-C.
#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "core/engine/engine.hpp"

namespace throng::app {

using Json = nlohmann::ordered_json;
using TextRows = std::vector<std::vector<std::string>>;

/// One line on standard output. Bytes that are not UTF-8 are replaced.
void print_json(const Json& object);
/// Prints rows in aligned columns on standard output.
void print_table(const TextRows& rows);

/// From now on SIGINT and SIGTERM suspend the run that `follow` is waiting for. A second SIGINT
/// ends the process.
void catch_interrupts();

/// Waits for a run, with a progress bar if standard error is a terminal.
[[nodiscard]] std::shared_ptr<const Result> follow(Run& run);

}  // namespace throng::app
