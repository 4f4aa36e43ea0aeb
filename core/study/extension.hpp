// Going on from an earlier ensemble.
#pragma once

#include "core/engine/engine.hpp"
#include "core/result/result_file.hpp"

namespace throng {

/// What but their seeds would make the instances of two runs differ, as "the precision"; or empty.
[[nodiscard]] std::string difference(const Provenance& one, const Provenance& other);
/// The same, the seed included.
[[nodiscard]] std::string difference(const Provenance& then, const Plan& plan);

/// Refuses unless the plan's instances would be those of `options.earlier`, and it wants more.
void check_extension(const Plan& plan, const RunOptions& options);

/// Appends the rows of an earlier result file, as far as `layout` has room.
void copy_rows(const std::filesystem::path& earlier, const RowLayout& layout, ResultWriter& file);

}  // namespace throng
