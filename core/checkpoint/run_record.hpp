// What a checkpoint knows of its run from the start: the experiment, and copies of its files.
#pragma once

#include <filesystem>
#include <string>

#include "core/engine/engine.hpp"

namespace throng {

struct RunRecord {
  /// Equal for two runs if, and only if, one can go on from where the other stopped.
  std::string identity;
  /// As it was given, and with every default written out.
  Experiment given;
  Experiment effective;
  /// As in Provenance.
  std::string started;
  bool on_gpu = false;
  /// Whether the run may replace a result that is in its way.
  bool replace = false;
  /// Whether its model is one of the copies, and whether it extends an ensemble that is.
  bool own_model = false;
  bool extends = false;
};

[[nodiscard]] std::string identity_of(const Plan& plan, const RunOptions& options);

/// Of the copies that `keep_files` makes.
[[nodiscard]] std::uint64_t kept_bytes(const Plan& plan);
/// Copies the model, unless it is shipped, the inputs, and a result that is extended.
void keep_files(const Plan& plan, const RunOptions& options, const std::filesystem::path& kept);
/// The experiment as it reads those copies.
[[nodiscard]] Experiment kept_experiment(const RunRecord& record,
                                         const std::filesystem::path& kept);
[[nodiscard]] std::filesystem::path kept_result(const std::filesystem::path& kept);

void write_record(const RunRecord& record, const std::filesystem::path& file);
/// Throws a Refusal.
[[nodiscard]] RunRecord read_record(const std::filesystem::path& file);

}  // namespace throng
