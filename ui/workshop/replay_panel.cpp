#include <QBoxLayout>
#include <QComboBox>
#include <QFontDatabase>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>

#include "core/workshop/replay.hpp"
#include "ui/base/theme.hpp"
#include "ui/base/wording.hpp"
#include "ui/charts/chart.hpp"
#include "ui/workshop/panels.hpp"

namespace throng::ui {
namespace {

constexpr std::size_t curves_limit = 8;
constexpr std::size_t printed_bytes_limit = 200'000;

/// Against its last axis, with a curve for each of the first few rows.
Plot plot_of(const ArraySummary& series) {
  const Axis& along = series.axes.back();
  Plot plot{.x = {.title = title_of(along)}, .y = {.title = title_of(series)}};
  plot.if_empty = "The instance wrote nothing here.";
  std::vector<double> x = along.values;
  for (const std::string& label : along.labels) {
    x.push_back(static_cast<double>(x.size()));
    plot.x.labels << qt(label);
  }
  const std::size_t rows = series.mean.size() / x.size();
  if (rows > curves_limit)
    plot.title = QString("The first %1 of %2 rows").arg(curves_limit).arg(rows);
  for (std::size_t row = 0; row < std::min(rows, curves_limit); ++row) {
    const double* first = &series.mean[row * x.size()];
    plot.traces.push_back({.name = series.axes.size() == 2 ? entry_text(series.axes[0], row) : "",
                           .colour = static_cast<int>(row),
                           .x = x,
                           .y = {first, first + x.size()}});
  }
  return plot;
}

class ReplayPanel final : public JobPanel {
 public:
  ReplayPanel(Engine& engine, ResultSource result)
      : JobPanel(
            "Replay",
            "Runs one instance alone, just as it runs among the rest, and shows what it prints "
            "and the series that it writes. To step through it, use throng replay --gdb."),
        engine_(engine),
        result_(std::move(result)),
        instance_(add_entry("Instance")),
        point_(add_entry("of point")),
        text_(new QPlainTextEdit),
        choice_(new QComboBox),
        chart_(new Chart) {
    text_->setObjectName("replay text");
    text_->setReadOnly(true);
    text_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    choice_->setAccessibleName("Series");
    body_->addWidget(text_, 2);
    body_->addWidget(choice_);
    body_->addWidget(chart_, 3);
    connect(choice_, &QComboBox::currentIndexChanged, this, [this](int index) {
      if (index >= 0) chart_->set_plot(plot_of(series_.at(index)));
    });
    ReplayPanel::forget();
  }

 private:
  QLineEdit* add_entry(const QString& label) {
    auto* entry = new QLineEdit("0");
    entry->setObjectName(label.toLower());
    entry->setAccessibleName(label);
    entry->setMaximumWidth(5 * fontMetrics().height());
    controls_->addWidget(plain_label(label));
    controls_->addWidget(entry);
    connect(entry, &QLineEdit::returnPressed, this, &JobPanel::wanted);
    return entry;
  }

  Job job_for(const Experiment& experiment) override {
    const ReplayOptions chosen{.point = read_count(point_->text(), 0, size_limit),
                               .first = read_count(instance_->text(), 0, size_limit - 1),
                               .result = result_()};
    return [this, &engine = engine_, experiment, chosen](const Abandoned& abandoned) -> Show {
      ReplayOptions options = chosen;
      options.abandoned = abandoned;
      const DeviceOffer device = engine.choose(experiment);
      return [this, replayed = replay(experiment, device, options), where = " on " + device.name] {
        present(replayed, qt(replayed.name + where));
      };
    };
  }

  void forget() override {
    text_->clear();
    choice_->clear();
    choice_->hide();
    chart_->hide();
  }

  void present(const Replay& replayed, const QString& what) {
    const InstanceOutcome& outcome = replayed.instances.front();
    QString text;
    for (const auto* values : {&outcome.parameters, &outcome.scalars}) {
      for (const auto& [name, value, unit] : *values) {
        text += QString("%1 = %2 %3\n").arg(qt(name), exact(value), qt(unit));
      }
    }
    const std::string& printed = replayed.printed;
    const std::size_t skipped = printed.size() - std::min(printed.size(), printed_bytes_limit);
    if (!printed.empty())
      text += skipped > 0 ? "\nThe end of what it printed:\n" : "\nIt printed:\n";
    text_->setPlainText(text + qt(printed.substr(skipped)));
    series_ = outcome.series;
    for (const ArraySummary& series : series_) choice_->addItem(titled(series.label, series.name));
    choice_->setVisible(series_.size() > 1);
    chart_->setVisible(!series_.empty());
    if (!replayed.fault.empty()) {
      say(qt(replayed.fault), true);
    } else {
      say("This is " + what +
          (outcome.failure.empty() ? "." : ". It failed: " + qt(outcome.failure) + "."));
    }
  }

  Engine& engine_;
  ResultSource result_;
  QLineEdit* instance_;
  QLineEdit* point_;
  QPlainTextEdit* text_;
  QComboBox* choice_;
  Chart* chart_;
  std::vector<ArraySummary> series_;
};

}  // namespace

JobPanel* make_replay_panel(Engine& engine, ResultSource result) {
  return new ReplayPanel(engine, std::move(result));
}

}  // namespace throng::ui
