#include "ui/views/comparison.hpp"

#include <QMap>
#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/experiment/experiment_file.hpp"
#include "ui/base/wording.hpp"
#include "ui/state/elements.hpp"
#include "ui/views/plots.hpp"
#include "ui/views/study_plots.hpp"

namespace throng::ui {
namespace {

constexpr std::uint64_t compared_points = 500;

using Settings = QMap<QString, QString>;

/// "normal: 0.5, sd 0.01", or "uniform: 0 to 1".
QString law_text(const Variation& law) {
  constexpr std::array names{"uniform", "log-uniform", "normal", "log-normal"};
  const auto number = [](std::optional<double> value) {
    return value ? exact(tidy(*value, 14)) : "default";
  };
  const QString name = QString(names.at(static_cast<std::size_t>(law.law))) + ": ";
  if (has_centre(law)) {
    return name + number(law.centre) + ", sd " +
           (law.relative ? number(100 * law.spread) + "%" : number(law.spread));
  }
  return name + number(law.from) + " to " + number(law.to) + (law.open ? ", open" : "") +
         (law.centre ? ", from " + number(law.centre) : "");
}

QString value_text(const Value& value) {
  if (const auto* law = std::get_if<Variation>(&value)) return law_text(*law);
  if (const auto* number = std::get_if<double>(&value)) return exact(*number);
  return qt(to_toml(value)).simplified();
}

Settings settings_of(const Provenance& run) {
  Settings settings;
  Experiment rest = run.experiment;
  for (const Assignment& given : std::exchange(rest.parameters, {})) {
    const auto* list = std::get_if<std::vector<double>>(&given.value);
    for (std::size_t i = 0; list != nullptr && i < list->size(); ++i) {
      settings[QString("%1, entry %2").arg(qt(given.name)).arg(i + 1, 3)] = exact((*list)[i]);
    }
    if (list == nullptr) settings[qt(given.name)] = value_text(given.value);
  }
  rest.title = rest.description = "";
  rest.data.clear();
  rest.device = run.device;
  for (const QString& line : qt(to_toml(rest, {})).split('\n')) {
    if (line.contains(" = "))
      settings[line.section(" = ", 0, 0)] = line.section(" = ", 1).remove('"');
  }
  for (const InputRecord& input : run.inputs) {
    settings["data: " + qt(input.name)] = qt(input.file + " (" + input.sha256.substr(0, 8) + ")");
  }
  QString source = qt(run.manifest.text);
  for (const auto& [name, text] : run.sources) source += qt(text);
  settings["the model's source"] = QString::number(qHash(source), 16).left(8);
  return settings;
}

struct Finding {
  QString title;
  double value = unknown;
  double error = unknown;
};

void add_points(std::vector<Finding>& findings, const SweepSummary& sweep,
                const std::string& output) {
  const PointTable& table = *sweep.table;
  const PointColumn* column = find_named(table.outputs, output);
  if (column == nullptr) return;
  for (std::uint64_t point = 0; point < std::min(table.points(), compared_points); ++point) {
    QStringList place;
    for (std::size_t i = 0; i < table.factors.size(); ++i) {
      place << qt(table.factors[i].name + " = " + table.factors[i].text_of(table.value(i, point)));
    }
    const Estimate at = sweep.at(static_cast<std::size_t>(column - table.outputs.data()), point);
    findings.push_back({title_of(*column) + " at " + place.join(", "), at.mean, at.error});
  }
}

/// What a study of any kind has found. Of a sweep or a sensitivity study, only about `output`.
std::vector<Finding> findings_of(const Result& result, const std::string& output) {
  std::vector<Finding> findings;
  if (!result.fit.parameters.empty()) {
    findings.push_back({objective_title(result) + ", at best", result.fit.objective});
  }
  for (const FittedParameter& best : result.fit.parameters) {
    findings.push_back({qt(best.name), best.value, best.error});
  }
  for (const ScalarSummary& scalar : result.scalars) {
    findings.push_back({title_of(scalar), scalar.mean, scalar.error});
  }
  if (result.sweep.table) add_points(findings, result.sweep, output);
  if (const OutputIndices* indices = find_named(result.sensitivity.outputs, output)) {
    const auto add = [&](const std::string& title, const SobolIndex& index) {
      findings.push_back({qt(title), index.estimate, (index.high - index.low) / (2 * interval_95)});
    };
    for (std::size_t i = 0; i < std::min(indices->first.size(), indices->total.size()); ++i) {
      add(result.sensitivity.factors.at(i).name + " alone", indices->first[i]);
      add(result.sensitivity.factors.at(i).name + " with interactions", indices->total[i]);
    }
  }
  return findings;
}

}  // namespace

Table setting_differences(const Shown& shown) {
  QStringList headings{"Settings that differ", "On show"};
  QList<Settings> runs{settings_of(*shown.result->provenance)};
  Settings all = runs[0];
  for (const Overlay& other : shown.others) {
    headings << other.name;
    runs << settings_of(*other.result->provenance);
    all.insert(runs.back());
  }
  QList<QStringList> rows;
  for (const QString& name : all.keys()) {
    QStringList values;
    for (const Settings& run : runs) values << run.value(name, "–");
    if (values.count(values[0]) < values.size()) rows << QStringList{name.simplified()} + values;
  }
  if (rows.empty()) rows << QStringList{"None"};
  return listed(headings, rows);
}

Table output_differences(const Shown& shown) {
  QStringList headings{"Output", "On show"};
  std::vector<QMap<QString, Finding>> others;
  for (const Overlay& other : shown.others) {
    headings << "Minus “" + other.name + "”";
    QMap<QString, Finding>& by_title = others.emplace_back();
    for (const Finding& its : findings_of(*other.result, shown.output)) by_title[its.title] = its;
  }
  const std::vector<Finding> findings = findings_of(*shown.result, shown.output);
  return {
      .headings = headings,
      .rows = static_cast<int>(findings.size()),
      .cell =
          [findings, others](int row, int column) {
            const Finding& mine = findings.at(row);
            if (column < 2) return column == 0 ? mine.title : estimate_text(mine.value, mine.error);
            const Finding its = others.at(column - 2).value(mine.title);
            return std::isnan(its.value)
                       ? "–"
                       : estimate_text(mine.value - its.value, std::hypot(mine.error, its.error));
          },
      .help =
          [](int) {
            return "The error is that of independent runs. Runs with one seed share their random "
                   "numbers, and their difference is usually known better.";
          }};
}

}  // namespace throng::ui
