// What the tests of the shipped models share.
#pragma once

#include <span>

#include "core/base/text.hpp"
#include "core/device/program.hpp"
#include "tests/support/running.hpp"

namespace throng::testing {

/// Whether the current row has time for every case at its full size.
inline bool thorough() { return row_is_gpu() || !environment("THRONG_TEST_FULL").empty(); }

/// One that the model's host part made.
template <class T>
std::vector<T> table_of(const Plan& plan, const std::string& name) {
  const std::vector<std::byte>& bytes = find_named(plan.program->tables, name)->bytes;
  const std::span values(reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T));
  return {values.begin(), values.end()};
}

}  // namespace throng::testing
