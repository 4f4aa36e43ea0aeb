#pragma once

#include "core/result/result.hpp"

namespace throng::app {

/// Prints a study's findings on standard output, as JSON or for a person to read, and its
/// notices, warnings and error on standard error.
void report(const Result& result, bool json);

}  // namespace throng::app
