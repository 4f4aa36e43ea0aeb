#include "ui/views/explore_view.hpp"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QTableView>
#include <algorithm>

#include "core/base/text.hpp"
#include "core/result/row_reader.hpp"
#include "ui/base/background.hpp"
#include "ui/base/theme.hpp"
#include "ui/base/wording.hpp"
#include "ui/charts/chart.hpp"
#include "ui/state/exploration.hpp"
#include "ui/views/pick_bar.hpp"
#include "ui/views/tables.hpp"

namespace throng::ui {
namespace {

/// The parameters that vary, then the outputs, then the instance's number.
std::vector<Variable> variables_of(const Result& result, const std::filesystem::path& file) {
  const RowReader reader(file);
  const Manifest& manifest = result.provenance->manifest;
  std::vector<Variable> variables;
  for (const std::string& name : reader.names()) {
    const std::string whole = name.substr(0, name.find('.'));
    const std::string part = name == whole ? "" : " " + name.substr(whole.size() + 1);
    if (const OutputSpec* output = manifest.output(whole)) {
      variables.push_back({name, titled(output->label + part, name, output->unit), true});
    } else if (const ParameterSpec* spec = manifest.parameter(whole)) {
      variables.push_back({name, titled(spec->label + part, name, spec->unit)});
    }
  }
  std::ranges::stable_sort(variables, {}, &Variable::is_output);
  variables.push_back({"instance", "Instance"});
  return reader.rows() > 0 ? variables : std::vector<Variable>{};
}

class ExploreView : public View {
 public:
  explicit ExploreView(const Uses& uses)
      : picked_(new PickBar(
            uses, "Drag over the image to select. Click it, or a row, for one instance.")) {
    setObjectName("explore");
    lay_out();
    colour_->addItems({"How many", "Failures"});
    chart_->make_selectable();
    connect(chart_, &Figure::selected, this, &ExploreView::select);
    connect(chart_, &Figure::clicked, this, [this](QPointF position) {
      const auto cell = chart_->plot().cell_at(position);
      if (cell && found_ && found_->examples.at(*cell)) pick(*found_->examples[*cell]);
    });
    connect(clear_, &QPushButton::clicked, this, [this] {
      selection_.reset();
      redraw();
    });
    QHeaderView* header = table_->table()->horizontalHeader();
    table_->make_narrow();
    QAction* sort =
        table_->table()->addAction("Sort by This Column", Qt::Key_S, this, [this, header] {
          const int column = std::max(0, table_->table()->currentIndex().column());
          const bool rising = header->sortIndicatorSection() == column &&
                              header->sortIndicatorOrder() == Qt::AscendingOrder;
          header->setSortIndicator(column, rising ? Qt::DescendingOrder : Qt::AscendingOrder);
        });
    sort->setShortcutContext(Qt::WidgetShortcut);
    header->setSectionsClickable(true);
    header->setSortIndicatorShown(true);
    header->setSortIndicator(0, Qt::AscendingOrder);
    connect(header, &QHeaderView::sortIndicatorChanged, this, [this] { redraw(); });
    connect(table_->table()->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& row) {
              if (row.isValid() && found_)
                pick(static_cast<std::uint64_t>(found_->rows.at(row.row())[0]));
            });
  }

 private:
  void lay_out() {
    auto* controls = new QHBoxLayout;
    controls->setContentsMargins(12, 8, 12, 0);
    for (const auto& [list, title] :
         {std::pair(across_, "Across"), {up_, "Up"}, {colour_, "Colour"}}) {
      list->setObjectName(QString("explore ") + title);
      list->setAccessibleName(title);
      list->setMaxVisibleItems(20);
      list->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
      controls->addWidget(new QLabel(title));
      controls->addWidget(list, list == colour_ ? 2 : 4);
      connect(list, &QComboBox::activated, this, [this] { redraw(); });
    }
    clear_->setObjectName("clear selection");
    count_->setObjectName("selected");
    count_->setIndent(12);
    controls->addWidget(clear_);
    auto* side = new QVBoxLayout;
    side->addWidget(histogram_, 4);
    side->addWidget(count_);
    side->addWidget(table_, 5);
    auto* middle = new QHBoxLayout;
    middle->addWidget(chart_, 1);
    middle->addLayout(side, 1);
    for (QWidget* part : std::initializer_list<QWidget*>{chart_, histogram_, table_}) {
      part->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    }
    auto* rows = new QVBoxLayout(page_);
    rows->setContentsMargins(0, 0, 0, 0);
    rows->addLayout(controls);
    rows->addLayout(middle, 1);
    rows->addWidget(picked_);
    notice_->setAlignment(Qt::AlignCenter);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->addWidget(notice_);
    layout->addWidget(page_);
  }

  /// In place of the charts, unless it is empty.
  void say(const QString& notice) {
    notice_->setText(notice);
    notice_->setVisible(!notice.isEmpty());
    page_->setVisible(notice.isEmpty());
  }

  [[nodiscard]] Background::Failed saying_why() {
    return [this](const Refusal& refusal) { say(refusal.what()); };
  }

  void draw(const Shown& shown) override {
    // Another run may have been written to the same file.
    if (shown.file != file_ || shown.result != opened_.lock()) open(shown);
    if (file_.empty()) say("The instances can be explored once a run of the full size has ended.");
    if (!listed_ || variables_.empty()) return;
    const QHeaderView* header = table_->table()->horizontalHeader();
    const Question question{
        file_,
        variables_.at(across_->currentIndex()),
        variables_.at(up_->currentIndex()),
        colour_->currentIndex() == 1,
        selection_,
        static_cast<Question::Column>(std::clamp(header->sortIndicatorSection(), 0, 3)),
        header->sortIndicatorOrder() == Qt::DescendingOrder};
    if (std::exchange(asked_, question) == question) return;
    count_->setText("Working…");
    reader_.drop_stale();
    reader_.submit(
        [question, earlier = found_] {
          return destroyed_in_background(std::make_shared<const Exploration>(
              explore(question, earlier ? earlier->columns : LoadedColumns{})));
        },
        [this, question](const std::shared_ptr<const Exploration>& found) {
          found_ = found;
          answered_ = question;
          show_answer();
        },
        saying_why());
  }

  void open(const Shown& shown) {
    file_ = shown.file;
    opened_ = shown.result;
    listed_ = false;
    found_.reset();
    selection_.reset();
    asked_ = {};
    picked_->clear();
    reader_.drop_stale();
    picker_.drop_stale();
    if (file_.empty()) return;
    say("Reading the instances…");
    reader_.submit([result = shown.result, file = file_] { return variables_of(*result, file); },
                   [this](const std::vector<Variable>& variables) { list(variables); },
                   saying_why());
  }

  void list(const std::vector<Variable>& variables) {
    listed_ = true;
    if (variables.empty()) say("This result lists no instances.");
    if (std::exchange(variables_, variables) != variables && !variables.empty()) {
      for (QComboBox* list : {across_, up_}) {
        list->clear();
        for (const Variable& variable : variables) list->addItem(variable.title, qt(variable.name));
      }
      if (variables[0].is_output) across_->setCurrentIndex(across_->count() - 1);
      up_->setCurrentIndex(std::max(0, up_->findData(qt(on_show().output))));
    }
    redraw();
  }

  void show_answer() {
    say({});
    chart_->set_plot(found_->image);
    histogram_->set_plot(found_->histogram);
    clear_->setEnabled(selection_.has_value());
    QString count = selection_ ? count_text(found_->selected) + " selected of " : "";
    if (found_->explored < found_->listed) {
      count += (selection_ ? "the first " : "The first ") + count_text(found_->explored) + " of ";
    }
    count += count_text(found_->listed) + " listed.";
    if (found_->rows.size() < found_->selected) {
      count += QString(" The first %1 in this order:").arg(count_text(found_->rows.size()));
    }
    count_->setText(count);
    table_->present({on_show().result});
    table_->redraw();
  }

  [[nodiscard]] Table rows(const Shown& shown) const {
    if (!found_) return {};
    const auto cause = [provenance = shown.result->provenance](double status) {
      const auto index = static_cast<std::size_t>(status);
      return status >= 0 && index < provenance->causes.size() ? qt(provenance->causes[index])
                                                              : "failed";
    };
    return {.headings = {"Instance", answered_.x.title, answered_.y.title, "Status"},
            .rows = static_cast<int>(found_->rows.size()),
            .cell =
                [rows = found_->rows](int row, int column) {
                  const double value = rows.at(row).at(column);
                  if (column == Question::status) return QString(value == 0 ? "ok" : "failed");
                  return column == Question::instance ? QString::number(value, 'f', 0)
                                                      : rounded(value, 6);
                },
            .help = [rows = found_->rows,
                     cause](int row) { return cause(rows.at(row)[Question::status]); }};
  }

  void select(const Region& region) {
    const ImagePlot& plot = chart_->plot();
    selection_ = {answered_.x.name,
                  answered_.y.name,
                  {{value_at(plot.x, region.x.from), value_at(plot.x, region.x.to)},
                   {value_at(plot.y, region.y.from), value_at(plot.y, region.y.to)}}};
    // A picture of failures against one parameter has no second axis.
    if (!plot.y.labels.isEmpty()) {
      selection_->y = selection_->x;
      selection_->values.y = selection_->values.x;
    }
    redraw();
  }

  void pick(std::uint64_t instance) {
    picker_.drop_stale();
    picker_.submit(
        [file = file_, instance] { return RowReader(file).row(instance); },
        [this, instance](const std::map<std::string, double>& row) {
          const Provenance& run = *on_show().result->provenance;
          std::vector<Assignment> values;
          for (const Variable& variable : variables_) {
            if (variable.is_output || variable.name == "instance") continue;
            values.push_back(fixed_at(run.manifest, variable.name, row.at(variable.name)));
          }
          const auto status = static_cast<std::size_t>(row.at("status"));
          const Study& study = run.experiment.study;
          const std::uint64_t each = study.kind == StudyKind::sweep ? study.size : size_limit;
          picked_->pick(QString("Instance %1: %2")
                            .arg(instance)
                            .arg(status < run.causes.size() ? qt(run.causes[status]) : "failed"),
                        std::move(values), {{instance / each, instance % each}});
        },
        saying_why());
  }

  QWidget* page_ = new QWidget;
  QLabel* notice_ = caption_label();
  QComboBox* across_ = new QComboBox;
  QComboBox* up_ = new QComboBox;
  QComboBox* colour_ = new QComboBox;
  QPushButton* clear_ = new QPushButton("Clear Selection");
  QLabel* count_ = caption_label();
  ImageChart* chart_ = new ImageChart;
  Chart* histogram_ = new Chart;
  TableView* table_ =
      new TableView("instance table", [this](const Shown& shown) { return rows(shown); });
  PickBar* picked_;

  std::filesystem::path file_;
  std::weak_ptr<const Result> opened_;
  bool listed_ = false;
  std::vector<Variable> variables_;
  std::optional<Selection> selection_;
  Question asked_;
  Question answered_;
  std::shared_ptr<const Exploration> found_;
  Background reader_;
  Background picker_;
};

}  // namespace

View* make_explore_view(const Uses& uses) { return new ExploreView(uses); }

}  // namespace throng::ui
