#include "tests/fuzz/readers.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <map>

#include "core/base/csv.hpp"
#include "core/device/constants.hpp"
#include "core/equations/translation.hpp"
#include "core/experiment/experiment_file.hpp"
#include "core/model/source_files.hpp"
#include "core/volume/volume_file.hpp"
#include "resources/models/gene-circuit/host/problem.hpp"
#include "resources/models/particles/host/configuration.hpp"

namespace throng::testing {
namespace {

namespace fs = std::filesystem;

/// For the readers that take a file.
fs::path file_of(const std::string& name, const std::string& bytes) {
  static const struct Folder {
    Folder() { fs::create_directory(path); }
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder() {
      std::error_code ignored;
      fs::remove_all(path, ignored);
    }
    fs::path path = fs::temp_directory_path() / ("throng-fuzz-" + std::to_string(getpid()));
  } folder;
  std::ofstream(folder.path / name, std::ios::binary) << bytes;
  return folder.path / name;
}

/// What Throng itself has written, it must not refuse.
template <class Read>
auto read_back(const Read& read) try {
  return read();
} catch (const Refusal& refusal) {
  throw std::logic_error(std::string("Throng refuses its own text: ") + refusal.what());
}

void experiment(const std::string& bytes) {
  const std::string text = to_toml(parse_experiment(bytes, "/in/a.toml"), "/in");
  if (to_toml(read_back([&] { return parse_experiment(text, "/in/a.toml"); }), "/in") != text)
    throw std::logic_error("an experiment changes when it is saved:\n" + text);
}

void manifest(const std::string& bytes) { (void)parse_manifest(bytes, "model.toml"); }

void antimony(const std::string& bytes) {
  const fs::path file = file_of("a.ant", bytes);
  write_equations_model(file, file.parent_path(), true);
  (void)read_back([&] { return read_manifest(file.parent_path() / "model.toml"); });
}

void csv(const std::string& bytes) {
  const Table table = read_csv(bytes, {.file = "a.csv"});
  if (table.cells.size() != table.rows() * table.header.size())
    throw std::logic_error("a table is ragged");
  for (const std::string& name : table.header) {
    const std::size_t column = table.column(name);
    for (std::size_t row = 0; row < table.rows(); ++row) (void)table.number_if_given(row, column);
  }
}

void flyopt(const std::string& bytes) {
  for (const circuit::Strain& strain : circuit::read_flyopt(bytes, {.file = "circuit"}).strains) {
    for (const double time : {0.0, circuit::division_time, 1000.0})
      (void)strain.inputs_at(time, time < circuit::division_time);
  }
}

void xyz(const std::string& bytes) { (void)particles::read_xyz(bytes, {.file = "a.xyz"}); }

/// NIfTI, which may be compressed; or, if it is too short for that, a raw file of sizes that its
/// first bytes give.
void volume(const std::string& bytes) {
  constexpr std::size_t nifti_header_bytes = 348;
  const bool compressed = bytes.starts_with("\x1f\x8b");
  const bool raw = !compressed && bytes.size() < nifti_header_bytes;
  const auto side = [&](std::size_t i) { return i < bytes.size() ? bytes[i] & 7UL : 0; };
  const Volume read = read_volume_file(
      file_of(raw          ? "a.raw"
              : compressed ? "b.nii.gz"
                           : "a.nii",
              bytes),
      {VolumeLayout::Order::z_fastest, "", {side(0), side(1), side(2)}, "int16", side(3) > 3});
  if (read.values.size() != read.size[0] * read.size[1] * read.size[2])
    throw std::logic_error("a volume does not have its size");
}

/// A user's C++, as it is rewritten before a compiler sees it. No line may move.
void source(const std::string& bytes) {
  Source model = source_with({.folder = "/in"}, {{"model.cpp", bytes}, {"include/a.h", ""}});
  const auto lines = [&] { return std::ranges::count(model.headers.at("model.cpp"), '\n'); };
  const auto before = lines();
  drop_compound_literals(model);
  for (int line = 0; line <= std::min<int>(static_cast<int>(before), 8); ++line) {
    const Place place{"/in/model.cpp", line};
    (void)can_settle(model, {"k", place});
    // A local one runs no compiler.
    if (const Variable local{"f()::k", place}; can_settle(model, local))
      settle_constants(model, {local}, 1);
    promote_constant(model, place);
    (void)demote_constant(model, Refusal(place, line % 2 == 0 ? "in-class initialization"
                                                              : "not a constant expression"));
  }
  if (lines() != before) throw std::logic_error("a line has moved");
}

}  // namespace

std::string feed(const std::string& reader, const std::string& bytes) try {
  static const std::map<std::string, void (*)(const std::string&)> readers{
      {"experiment", experiment}, {"manifest", manifest},
      {"antimony", antimony},     {"csv", csv},
      {"flyopt", flyopt},         {"xyz", xyz},
      {"volume", volume},         {"source", source}};
  readers.at(reader)(bytes);
  return "";
} catch (const Refusal& refusal) {
  return refusal.what();
}

}  // namespace throng::testing
