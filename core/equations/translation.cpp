#include "core/equations/translation.hpp"

#include <fmt/core.h>

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/equations/model.hpp"
#include "core/model/allowed_values.hpp"

namespace throng {
namespace fs = std::filesystem;
namespace {

constexpr std::uint64_t file_bytes_limit = 1'000'000;

struct Translation {
  Manifest manifest;
  std::string source;
  std::string method_parameter;
  std::map<std::string, std::string> unsuited_methods;
};

Translation translate(const fs::path& file, const Place& asked_at) try {
  using namespace equations;
  Model model(system_of(parse(read_file(file, file_bytes_limit, asked_at))));
  if (model.system.name.empty()) model.system.name = file.stem();
  Manifest manifest = parse_manifest(manifest_text(model), file.string() + " as a manifest");
  for (const auto& [name, setting] : model.settings) {
    checked(setting.value, *manifest.parameter(name), name, {file, setting.line, "model"});
  }
  return {std::move(manifest), source_text(model), model.own("method"), model.unsuited};
} catch (const equations::Mistake& mistake) {
  throw Refusal({file, mistake.line, "model"},
                fmt::format("column {}: {}", mistake.column, mistake.cause));
}

void check_method(const Experiment& experiment, const Translation& translation) {
  const Assignment* given = experiment.find(translation.method_parameter);
  const auto* method = given == nullptr ? nullptr : std::get_if<std::string>(&given->value);
  if (method == nullptr || !translation.unsuited_methods.contains(*method)) return;
  throw Refusal(given->place, fmt::format("the method {} does not suit this model: {}", *method,
                                          translation.unsuited_methods.at(*method)));
}

}  // namespace

bool is_equations_file(const fs::path& file) {
  return file.extension() == ".ant" && !fs::is_directory(file);
}

Manifest equations_model(const Experiment& experiment) {
  const Translation translation = translate(experiment.model, experiment.place_of("model"));
  check_method(experiment, translation);
  Manifest manifest = translation.manifest;
  // The source alone names the folder, so that a changed number compiles nothing. It lies among
  // the compiled code, and is cleared out with that once it has long been unused.
  manifest.folder = cache_folder() / "compiled" / ("equations-" + sha256(translation.source));
  fs::create_directories(manifest.folder);
  fs::last_write_time(manifest.folder, fs::file_time_type::clock::now());
  const fs::path source = manifest.folder / "model.cpp";
  if (!fs::exists(source) || read_file(source, file_size(source)) != translation.source) {
    replace_file(source, translation.source);
  }
  return manifest;
}

void write_equations_model(const fs::path& file, const fs::path& folder, bool replace) {
  const Translation translation = translate(file, {.file = file});
  if (std::error_code error; !fs::create_directories(folder, error) && error) {
    throw Refusal({.file = folder}, error.message());
  }
  for (const char* name : {"model.toml", "model.cpp"}) (void)Replacement(folder / name, replace);
  replace_file(folder / "model.toml", translation.manifest.text);
  replace_file(folder / "model.cpp", translation.source);
}

}  // namespace throng
