// Bins, filters and sorts the instances that a result file lists. It is slow, so it runs on
// another thread.
#pragma once

#include <filesystem>
#include <map>
#include <memory>

#include "ui/charts/image_chart.hpp"

namespace throng::ui {

/// A column of the file, and how it is drawn.
struct Variable {
  std::string name;
  QString title{};
  bool is_output = false;

  bool operator==(const Variable&) const = default;
};

/// The instances whose values of two columns lie within these ranges.
struct Selection {
  std::string x;
  std::string y;
  Region values;

  bool operator==(const Selection&) const = default;
};

struct Question {
  enum Column : std::uint8_t { instance, across, up, status };

  std::filesystem::path file;
  Variable x;
  Variable y;
  /// Whether the colour is the share that failed, in place of the count.
  bool failures = false;
  std::optional<Selection> selection{};
  Column sorted_by = instance;
  bool descending = false;
  /// Only the first so many are looked at, since their columns are held in memory.
  std::uint64_t most = 20'000'000;

  bool operator==(const Question&) const = default;
};

using LoadedColumns = std::map<std::string, std::shared_ptr<const std::vector<double>>>;

struct Exploration {
  /// Those that were needed, so that the next question need not read them again.
  LoadedColumns columns;
  std::uint64_t listed = 0;
  std::uint64_t explored = 0;
  std::uint64_t selected = 0;
  ImagePlot image;
  /// For each cell of the image, an instance in it.
  std::vector<std::optional<std::uint64_t>> examples;
  Plot histogram;
  /// The first of the selected instances, in the order asked for, by `Question::Column`.
  std::vector<std::array<double, 4>> rows;
};

/// `loaded` must come from the same file. Throws a Refusal.
[[nodiscard]] Exploration explore(const Question& question, const LoadedColumns& loaded);

}  // namespace throng::ui
