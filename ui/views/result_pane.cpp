#include "ui/views/result_pane.hpp"

#include <QBoxLayout>
#include <QShortcut>
#include <QTabWidget>
#include <utility>

#include "ui/base/theme.hpp"
#include "ui/base/wording.hpp"
#include "ui/views/comparison.hpp"
#include "ui/views/explore_view.hpp"
#include "ui/views/headline.hpp"
#include "ui/views/picture_view.hpp"
#include "ui/views/plots.hpp"
#include "ui/views/study_bar.hpp"
#include "ui/views/study_plots.hpp"
#include "ui/views/sweep_view.hpp"

namespace throng::ui {
namespace {

/// Widgets with their shares of the room. The gaps between them show as hairlines.
QWidget* split(QBoxLayout::Direction direction,
               std::initializer_list<std::pair<QWidget*, int>> parts) {
  auto* panel = new QWidget;
  panel->setAutoFillBackground(true);
  panel->setBackgroundRole(border_role);
  auto* layout = new QBoxLayout(direction, panel);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->setSpacing(1);
  for (const auto& [part, share] : parts) {
    part->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    layout->addWidget(part, share);
  }
  return panel;
}

QWidget* row(std::initializer_list<std::pair<QWidget*, int>> parts) {
  return split(QBoxLayout::LeftToRight, parts);
}

QWidget* column(std::initializer_list<std::pair<QWidget*, int>> parts) {
  return split(QBoxLayout::TopToBottom, parts);
}

/// Whether two snapshots are of one run. Those that are read from a file share no pointer.
bool follows(const Result& later, const Result& earlier) {
  return later.provenance == earlier.provenance ||
         (!is_over(earlier.status) && later.provenance->started == earlier.provenance->started);
}

}  // namespace

ResultPane::ResultPane(QWidget* start_page)
    : headline_(new Headline),
      study_bar_(new StudyBar),
      banner_(new Banner),
      tabs_(new QTabWidget) {
  tabs_->setObjectName("views");
  tabs_->setDocumentMode(true);
  auto* page = new QWidget;
  auto* layout = new QVBoxLayout(page);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->setSpacing(0);
  layout->addWidget(headline_);
  layout->addWidget(study_bar_);
  layout->addWidget(banner_);
  layout->addWidget(tabs_, 1);
  addWidget(start_page);
  addWidget(page);
  for (const auto& [key, step] : {std::pair(Qt::Key_PageDown, 1), {Qt::Key_PageUp, -1}}) {
    new QShortcut(Qt::CTRL | key, tabs_, this, [this, step = step] {
      tabs_->setCurrentIndex((tabs_->currentIndex() + tabs_->count() + step) % tabs_->count());
    });
  }
  connect(headline_, &Headline::output_chosen, this, &ResultPane::refresh);
  connect(study_bar_, &StudyBar::save_fitted, this, &ResultPane::save_fitted);
  connect(study_bar_, &StudyBar::adopt_best, this, [this] {
    std::vector<Assignment> values;
    for (const FittedParameter& best : shown_.result->fit.parameters) {
      values.push_back({best.name, best.value});
    }
    Q_EMIT adopted(values);
  });
}

template <class Made>
Made* ResultPane::keep(Made* view) {
  views_.push_back(view);
  return view;
}

Uses ResultPane::uses() {
  return {
      [this](const std::vector<Assignment>& values) { Q_EMIT adopted(values); },
      [this](std::uint64_t point, std::uint64_t replica) { Q_EMIT replay_wanted(point, replica); }};
}

void ResultPane::match_study() {
  const Result& result = *shown_.result;
  const StudyKind kind = result.provenance->experiment.study.kind;
  std::string key = name_of(kind);
  if (result.sweep.table && result.sweep.table->factors.size() > 1) key += " of several";
  if (!result.fit.measurements.empty()) key += " to measurements";
  if (key == laid_out_) return;
  laid_out_ = key;
  qDeleteAll(std::exchange(pictures_, {}));
  pictured_.clear();
  views_.clear();
  overview_ = nullptr;
  delete std::exchange(comparison_, nullptr);
  while (tabs_->count() > 0) delete tabs_->widget(tabs_->count() - 1);
  if (kind == StudyKind::sensitivity) {
    tabs_->addTab(column({{keep(new PlotView("indices", index_plot, false)), 2},
                          {keep(new TableView("index table", index_table)), 1}}),
                  "Overview");
  } else if (kind == StudyKind::sweep) {
    add_sweep_tabs();
  } else if (kind == StudyKind::fit) {
    add_fit_tabs();
  } else {
    add_ensemble_tabs();
  }
  add_timing_tab();
  comparison_ = column({{keep(new TableView("setting differences", setting_differences)), 1},
                        {keep(new TableView("output differences", output_differences)), 1}});
  comparison_->setParent(this);
  comparison_->hide();
}

void ResultPane::add_ensemble_tabs() {
  QWidget* overview =
      column({{row({{keep(new PlotView("overview mean", running_mean_plot)), 1},
                    {keep(new PlotView("overview histogram", histogram_plot)), 1},
                    {keep(new PlotView("overview launches", launch_plot, false)), 1}}),
               4}});
  overview_ = static_cast<QBoxLayout*>(overview->layout());
  tabs_->addTab(overview, "Overview");
  tabs_->addTab(column({{keep(new PlotView("mean", running_mean_plot)), 1},
                        {keep(new PlotView("error", error_plot)), 1}}),
                "Convergence");
  tabs_->addTab(row({{keep(new PlotView("histogram", histogram_plot)), 3},
                     {keep(new TableView("quantiles", quantile_table)), 1}}),
                "Distribution");
  tabs_->addTab(keep(make_explore_view(uses())), "Explore");
  tabs_->addTab(keep(new TableView("outputs", output_table)), "Outputs");
}

void ResultPane::add_sweep_tabs() {
  const auto& table = shown_.result->sweep.table;
  View* curves = keep(make_sweep_curves(uses()));
  tabs_->addTab(table && table->factors.size() > 1
                    ? row({{keep(make_sweep_map(uses())), 1}, {curves, 1}})
                    : curves,
                "Overview");
  tabs_->addTab(keep(new TableView("points", point_table)), "Points");
  tabs_->addTab(keep(make_explore_view(uses())), "Explore");
}

void ResultPane::add_fit_tabs() {
  QWidget* overview = column({{row({{keep(new PlotView("search", search_plot, false)), 3},
                                    {keep(new PlotView("measured", measurement_plot, false)), 2}}),
                               5}});
  overview_ = static_cast<QBoxLayout*>(overview->layout());
  tabs_->addTab(overview, "Overview");
  tabs_->addTab(keep(new TableView("values", value_table)), "Values");
  tabs_->addTab(keep(new ImageView("correlations", correlation_plot)), "Correlations");
  tabs_->addTab(row({{keep(new PlotView("spread", spread_plot, false)), 1},
                     {column({{keep(new TableView("signs", spread_table)), 2},
                              {keep(new TableView("fits", fits_table)), 1}}),
                      1}}),
                "All Fits");
  if (!shown_.result->fit.measurements.empty()) {
    tabs_->addTab(keep(new TableView("measurements", measurement_table)), "Measurements");
  }
  tabs_->addTab(keep(new TableView("outputs", output_table)), "Outputs");
}

void ResultPane::add_timing_tab() {
  tabs_->addTab(column({{row({{keep(new PlotView("launches", launch_plot, false)), 1},
                              {keep(new PlotView("rate", throughput_plot, false)), 1}}),
                         1},
                        {row({{keep(new PlotView("share", busy_plot, false)), 1},
                              {keep(new TableView("times", time_table)), 1}}),
                         1}}),
                "Timing");
}

void ResultPane::match_pictures() {
  const Result& result = *shown_.result;
  const Manifest& manifest = result.provenance->manifest;
  // The host part may omit an output, which only shows once there are arrays.
  const bool listed =
      !result.arrays.empty() || result.instances > 0 || !result.sensitivity.factors.empty();
  if (!listed && pictured_.starts_with(manifest.text + '\0')) return;
  std::vector<PictureSpec> wanted;
  std::string key = manifest.text + '\0';
  for (const PictureSpec& spec : manifest.pictures) {
    if (listed && result.array(spec.output) == nullptr) continue;
    wanted.push_back(spec);
    key += spec.output + '\0';
  }
  if (key == pictured_) return;
  pictured_ = key;
  qDeleteAll(std::exchange(pictures_, {}));
  int tab = 1;
  for (const PictureSpec& spec : wanted) {
    if (pictures_.empty() && overview_ != nullptr) {
      View* first = pictures_.emplace_back(make_picture_view(spec));
      first->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
      overview_->insertWidget(0, first, 6);
    }
    tabs_->insertTab(tab++, pictures_.emplace_back(make_picture_view(spec)),
                     titled(spec.title, spec.output).replace('&', "&&"));
  }
  // With no picture above them, three charts in a row would be tall and thin.
  if (auto* launches = findChild<QWidget*>("overview launches")) {
    auto* charts = findChild<QWidget*>("overview mean")->parentWidget()->layout();
    static_cast<QBoxLayout*>(wanted.empty() ? overview_ : charts)
        ->addWidget(launches, wanted.empty() ? 2 : 1);
  }
}

void ResultPane::toggle_start_page() {
  setCurrentIndex(shown_.result && currentIndex() == 0 ? 1 : 0);
}

void ResultPane::present(std::shared_ptr<const Result> result, std::vector<Overlay> others,
                         std::filesystem::path file) {
  Shown shown{std::move(result), shown_.output, std::move(others), std::move(file)};
  if (shown == shown_) return;
  const bool same_run = shown.result && shown_.result && follows(*shown.result, *shown_.result);
  shown_ = std::move(shown);
  refresh();
  if (!same_run) setCurrentIndex(shown_.result ? 1 : 0);
}

void ResultPane::refresh() {
  if (shown_.result) {
    headline_->present(*shown_.result);
    study_bar_->present(*shown_.result);
    banner_->present(*shown_.result);
    match_study();
    match_pictures();
    // Taken out, since the wheel and Ctrl+Tab would reach a tab that is only hidden.
    const int tab = tabs_->indexOf(comparison_);
    if (tab >= 0 && shown_.others.empty()) tabs_->removeTab(tab);
    if (tab < 0 && !shown_.others.empty()) tabs_->addTab(comparison_, "Compare");
  } else {
    tabs_->setCurrentIndex(0);
    // A picture may hold on to a large array.
    qDeleteAll(std::exchange(pictures_, {}));
    pictured_.clear();
  }
  shown_.output = headline_->output();
  for (View* view : views_) view->present(shown_);
  for (View* view : pictures_) view->present(shown_);
}

}  // namespace throng::ui
