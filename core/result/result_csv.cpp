#include "core/result/result_csv.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>
#include <oneapi/tbb/parallel_for.h>

#include <array>
#include <cmath>
#include <fstream>
#include <functional>

#include "core/base/files.hpp"
#include "core/result/row_reader.hpp"

namespace throng {
namespace {

namespace fs = std::filesystem;

/// Rows as text.
class CsvText {
 public:
  CsvText& operator<<(const std::string& text) {
    text_ += csv_text(text) + ',';
    return *this;
  }
  /// With the digits that read back as the same double. NaN is an empty cell.
  CsvText& operator<<(double number) {
    std::array<char, 32> cell{};
    char* end = cell.data();
    if (!std::isnan(number)) end = fmt::format_to(end, FMT_COMPILE("{}"), number);
    *end++ = ',';
    text_.append(cell.data(), end);
    return *this;
  }
  CsvText& operator<<(std::uint64_t count) { return *this << static_cast<double>(count); }
  void end_row() { text_.back() = '\n'; }
  void move_to(std::ostream& stream) {
    stream << text_;
    text_.clear();
  }

 private:
  std::string text_;
};

class CsvFile : public CsvText {
 public:
  CsvFile(const fs::path& target, bool replace)
      : target_(target), replacement_(target, replace), stream_(replacement_.path()) {}

  /// Calls `write` for each row, from every core, since digits cost far more than the disk does.
  void rows(std::size_t count, const std::function<void(CsvText&, std::size_t)>& write) {
    constexpr std::size_t part_rows = 512;
    constexpr std::size_t most_parts = 64;
    move_to(stream_);
    std::vector<CsvText> parts(most_parts);
    for (std::size_t first = 0; first < count; first += most_parts * part_rows) {
      tbb::parallel_for(std::size_t{0}, most_parts, [&](std::size_t part) {
        // Apart from the others, or their lengths would share cache lines.
        CsvText text = std::move(parts[part]);
        const std::size_t from = first + part * part_rows;
        for (std::size_t row = from; row < std::min(from + part_rows, count); ++row) {
          write(text, row);
          text.end_row();
        }
        parts[part] = std::move(text);
      });
      for (CsvText& part : parts) part.move_to(stream_);
    }
  }
  void commit() {
    move_to(stream_);
    stream_.close();
    if (!stream_) {
      throw std::runtime_error(fmt::format("cannot write {}: {}", target_.string(),
                                           std::generic_category().message(errno)));
    }
    replacement_.commit();
  }

 private:
  fs::path target_;
  Replacement replacement_;
  std::ofstream stream_;
};

void write_scalars(CsvFile& csv, const Result& result) {
  csv << "output" << "unit" << "mean" << "stderr" << "sd" << "min" << "max";
  for (const double level : quantile_levels) csv << fmt::format("q{}", level);
  (csv << "instances" << "failed").end_row();
  for (const ScalarSummary& output : result.scalars) {
    csv << output.name << output.unit << output.mean << output.error << output.deviation
        << output.min << output.max;
    for (std::size_t i = 0; i < quantile_levels.size(); ++i) {
      csv << (output.quantiles.empty() ? unknown : output.quantiles[i]);
    }
    (csv << result.instances << result.failed).end_row();
  }
}

void write_points(CsvFile& csv, const SweepSummary& sweep) {
  const PointTable& table = *sweep.table;
  for (const Factor& factor : table.factors) csv << factor.name;
  for (const PointColumn& output : table.outputs) {
    csv << output.name + "_mean" << output.name + "_stderr" << output.name + "_sd";
  }
  (csv << "instances" << "failed" << "warnings").end_row();
  csv.rows(sweep.finished, [&](CsvText& row, std::uint64_t point) {
    for (std::size_t i = 0; i < table.factors.size(); ++i) {
      const Factor& factor = table.factors[i];
      const double value = table.value(i, point);
      factor.texts.empty() ? row << value : row << factor.text_of(value);
    }
    for (const PointColumn& output : table.outputs) {
      row << output.mean[point] << output.error[point] << output.deviation[point];
    }
    std::string warnings;
    for (const PointWarning& warning :
         std::ranges::equal_range(sweep.warnings, point, {}, &PointWarning::point)) {
      warnings += (warnings.empty() ? "" : " ") + warning.text;
    }
    row << table.instances[point] << table.failed[point] << warnings;
  });
}

void write_indices(CsvFile& csv, const SensitivitySummary& summary) {
  csv << "output" << "parameter";
  for (const std::string order : {"first", "total"}) {
    csv << order << order + "_low" << order + "_high" << order + "_note";
  }
  (csv << "samples" << "dropped").end_row();
  for (const OutputIndices& output : summary.outputs) {
    for (std::size_t i = 0; i < summary.factors.size(); ++i) {
      csv << output.name << summary.factors[i].name;
      for (const SobolIndex& index : {output.first[i], output.total[i]}) {
        const SobolIndex shown = index.without_negatives();
        csv << shown.estimate << shown.low << shown.high
            << (index.indistinguishable_from_zero() ? "indistinguishable from zero" : "");
      }
      (csv << summary.samples << summary.dropped).end_row();
    }
  }
}

void write_fit(CsvFile& csv, const FitSummary& fit) {
  (csv << "parameter" << "unit" << "value" << "stderr" << "from" << "to" << "note").end_row();
  for (const FittedParameter& parameter : fit.parameters) {
    csv << parameter.name << parameter.unit << parameter.value << parameter.error << parameter.from
        << parameter.to << parameter.note;
    csv.end_row();
  }
}

}  // namespace

std::string csv_text(const std::string& text) {
  const std::size_t first = text.find_first_not_of(' ');
  const bool formula = first != std::string::npos && text.find_first_of("=+-@\t\r\n") == first;
  if (!formula && text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  std::string quoted = formula ? "\"'" : "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

void export_csv(const Result& result, const fs::path& target, bool replace) {
  CsvFile csv(target, replace);
  if (result.sweep.table) {
    write_points(csv, result.sweep);
  } else if (!result.sensitivity.factors.empty()) {
    write_indices(csv, result.sensitivity);
  } else if (!result.fit.parameters.empty()) {
    write_fit(csv, result.fit);
  } else {
    write_scalars(csv, result);
  }
  csv.commit();
}

void export_csv(const ArraySummary& array, const fs::path& target, bool replace) {
  std::span<const Axis> keys = array.axes;
  std::vector<std::pair<std::string, const double*>> columns;
  std::size_t row_cells = 1;
  if (keys.front().name == "sample" && !keys.back().labels.empty()) {
    // Such a sample is a list of records, and the labels name their fields.
    row_cells = keys.back().size();
    for (std::size_t i = 0; i < row_cells; ++i) {
      columns.emplace_back(keys.back().labels[i], array.mean.data() + i);
    }
    keys = keys.first(keys.size() - 1);
  } else {
    for (const auto& [name, column] : {std::pair("mean", &array.mean),
                                       {"stderr", &array.error},
                                       {"sd", &array.deviation},
                                       {"observed", &array.observed}}) {
      if (!column->empty()) columns.emplace_back(name, column->data());
    }
    for (std::size_t i = 0; i < quantile_levels.size() && !array.quantiles.empty(); ++i) {
      columns.emplace_back(fmt::format("q{}", quantile_levels.at(i)),
                           &array.quantiles[i * array.mean.size()]);
    }
  }
  CsvFile csv(target, replace);
  for (const Axis& axis : keys) csv << axis.name;
  for (const auto& [name, column] : columns) csv << name;
  csv.end_row();
  csv.rows(array.mean.size() / row_cells, [&](CsvText& row, std::size_t index) {
    const std::size_t cell = index * row_cells;
    std::size_t stride = array.mean.size();
    for (const Axis& axis : keys) {
      stride /= axis.size();
      const std::size_t i = cell / stride % axis.size();
      axis.labels.empty() ? row << axis.values[i] : row << axis.labels[i];
    }
    for (const auto& [name, column] : columns) row << column[cell];
  });
  csv.commit();
}

void export_instances_csv(const fs::path& result_file, const fs::path& target, bool replace) {
  const RowReader reader(result_file);
  CsvFile csv(target, replace);
  for (const std::string& name : reader.names()) csv << name;
  csv.end_row();
  reader.read(reader.rows(), [&](const RowReader::Columns& columns) {
    csv.rows(columns.front().size(), [&](CsvText& row, std::size_t index) {
      for (const std::vector<double>& column : columns) row << column[index];
    });
  });
  csv.commit();
}

}  // namespace throng
