#include "core/checkpoint/run_record.hpp"

#include <fmt/core.h>

#include "core/base/archive.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/checkpoint/sealed_file.hpp"
#include "core/equations/translation.hpp"
#include "core/experiment/experiment_file.hpp"
#include "core/model/catalogue.hpp"
#include "core/model/source_files.hpp"

namespace throng {
namespace fs = std::filesystem;
namespace {

/// Every input file of an experiment, in an order that its copy has too.
std::vector<fs::path*> input_files(Experiment& experiment) {
  std::vector<fs::path*> files{&experiment.study.points_file, &experiment.study.fit.measurements};
  for (auto& [name, file] : experiment.data) files.push_back(&file);
  std::erase_if(files, [](const fs::path* file) { return file->empty(); });
  return files;
}

/// A reader goes by a file's ending, and a result records its name, so each has a folder of its
/// own.
fs::path kept_input(const fs::path& kept, std::size_t number, const fs::path& file) {
  return kept / fmt::format("input-{}", number) / file.filename();
}

fs::path kept_model(const fs::path& kept, const Experiment& experiment) {
  const fs::path model = experiment.model;
  return model.extension() == ".ant" ? kept / "model" / model.filename() : kept / "model";
}

void write_copy(const fs::path& file, const std::string& text) {
  fs::create_directories(file.parent_path());
  std::ofstream stream(file, std::ios::binary);
  if (!(stream << text).flush()) throw std::system_error(errno, std::generic_category());
}

void copy_to(const fs::path& copy, const fs::path& file) {
  fs::create_directories(copy.parent_path());
  fs::copy_file(file, copy);
}

void keep_model(const Plan& plan, const fs::path& kept) {
  const fs::path model = kept_model(kept, plan.experiment);
  if (is_equations_file(plan.experiment.model)) {
    copy_to(model, plan.experiment.model);
    return;
  }
  write_copy(model / "model.toml", plan.manifest.text);
  for (const auto& [name, text] : plan.sources) write_copy(model / name, text);
  for (const std::string& name : plan.model_data) {
    // One that lies outside the model's folder has no place among the copies.
    const fs::path inside = fs::path(name).lexically_normal();
    if (inside.is_absolute() || *inside.begin() == ".." || fs::exists(model / inside)) continue;
    copy_to(model / inside, plan.manifest.folder / name);
  }
}

}  // namespace

std::string identity_of(const Plan& plan, const RunOptions& options) {
  Experiment experiment = plan.effective();
  experiment.model = plan.manifest.name;
  experiment.device = "auto";
  std::vector<std::string> parts{to_toml(experiment, {}), plan.manifest.text,
                                 archived(plan.sources), archived(sdk_source().headers)};
  for (const std::string& name : plan.model_data) {
    parts.push_back(file_sha256(plan.manifest.folder / name));
  }
  for (const InputRecord& input : plan.inputs) {
    parts.push_back(input.sha256);
    experiment.data.erase(input.name);
  }
  for (const fs::path* file : input_files(experiment)) parts.push_back(file_sha256(*file));
  if (options.earlier) {
    parts.push_back(options.earlier->provenance->started + grouped(options.earlier->instances));
  }
  return sha256(archived(parts));
}

std::uint64_t kept_bytes(const Plan& plan) {
  Experiment experiment = plan.experiment;
  std::uint64_t bytes = 0;
  for (const fs::path* file : input_files(experiment)) bytes += fs::file_size(*file);
  return bytes;
}

fs::path kept_result(const fs::path& kept) { return kept / "earlier.h5"; }

void keep_files(const Plan& plan, const RunOptions& options, const fs::path& kept) {
  fs::create_directory(kept);
  if (!is_shipped(plan.manifest)) keep_model(plan, kept);
  Experiment experiment = plan.experiment;
  std::size_t number = 0;
  for (const fs::path* file : input_files(experiment)) {
    copy_to(kept_input(kept, ++number, *file), *file);
  }
  if (options.earlier_file.empty()) return;
  // A result is only ever replaced whole, so a second name for it is as good as a copy.
  std::error_code elsewhere;
  fs::create_hard_link(fs::canonical(options.earlier_file), kept_result(kept), elsewhere);
  if (elsewhere) copy_to(kept_result(kept), options.earlier_file);
}

Experiment kept_experiment(const RunRecord& record, const fs::path& kept) {
  Experiment experiment = record.given;
  if (record.own_model) experiment.model = kept_model(kept, experiment);
  std::size_t number = 0;
  for (fs::path* file : input_files(experiment)) *file = kept_input(kept, ++number, *file);
  return experiment;
}

void write_record(const RunRecord& record, const fs::path& file) {
  write_sealed(file, false, [&](std::ostream& stream) { OutputArchive{stream}(record); });
}

RunRecord read_record(const fs::path& file) {
  std::ifstream stream = open_sealed(file);
  RunRecord record;
  InputArchive{stream}(record);
  return record;
}

}  // namespace throng
