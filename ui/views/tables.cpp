#include "ui/views/tables.hpp"

#include <QAction>
#include <QBoxLayout>
#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QTableView>

#include "core/base/text.hpp"
#include "ui/base/theme.hpp"
#include "ui/base/wording.hpp"
#include "ui/views/plots.hpp"

namespace throng::ui {
namespace {

QString quantile_text(const ScalarSummary& output, std::size_t level) {
  return rounded(level < output.quantiles.size() ? output.quantiles[level] : unknown, 5);
}

}  // namespace

Table listed(const QStringList& headings, const QList<QStringList>& rows) {
  return {headings, static_cast<int>(rows.size()),
          [rows](int row, int column) { return rows[row].value(column); }};
}

Table output_table(const Shown& shown) {
  const auto result = shown.result;
  return {
      .headings = {"Output", "Mean ± standard error", "Deviation", "Least", "Median", "Greatest"},
      .rows = static_cast<int>(result->scalars.size()),
      .cell =
          [result](int row, int column) {
            const ScalarSummary& output = result->scalars.at(row);
            return QStringList{title_of(output),
                               estimate_text(output.mean, output.error),
                               rounded(output.deviation, 5),
                               rounded(output.min, 5),
                               quantile_text(output, quantile_levels.size() / 2),
                               rounded(output.max, 5)}
                .value(column);
          },
      .help =
          [result](int row) {
            const std::string& name = result->scalars.at(row).name;
            const OutputSpec* spec =
                result->provenance->manifest.output(name.substr(0, name.find('.')));
            return qt(spec == nullptr || spec->help.empty() ? name : name + ": " + spec->help);
          }};
}

Table quantile_table(const Shown& shown) {
  QList<QStringList> rows;
  if (const ScalarSummary* output = shown.result->scalar(shown.output)) {
    rows << QStringList{"Least", rounded(output->min, 5)};
    for (std::size_t i = 0; i < quantile_levels.size(); ++i) {
      rows << QStringList{rounded(100 * quantile_levels.at(i)) + "%", quantile_text(*output, i)};
    }
    rows << QStringList{"Greatest", rounded(output->max, 5)};
  }
  return listed({"Quantile", "Value"}, rows);
}

Table time_table(const Shown& shown) {
  const Result& result = *shown.result;
  const Seconds& seconds = result.seconds;
  LaunchTiming total{.launches = 0};
  for (const LaunchTiming& launch : result.launches) {
    total.reduce_seconds += launch.reduce_seconds;
    total.copied_bytes += launch.copied_bytes;
    total.launches += launch.launches;
  }
  // As the other times, a mean over the devices.
  total.reduce_seconds /= std::max(1.0, static_cast<double>(result.provenance->lanes.size()));
  const auto row = [&](const QString& part, double time) {
    time = std::max(time, 0.0);
    return QStringList{part, duration_text(time), percent_text(time / seconds.wall)};
  };
  return listed(
      {"Where the time went", "Time", "Share"},
      {row("Compiling", seconds.compile),
       row(QString("Model, %1 launches").arg(count_text(total.launches)),
           seconds.kernel - total.reduce_seconds),
       row("Drawing and reducing", total.reduce_seconds),
       row("Between launches", seconds.running - seconds.kernel),
       row("Starting and finishing", seconds.wall - seconds.running - seconds.compile),
       row("Wall time", seconds.wall),
       row(QString("Copying %1, meanwhile").arg(qt(byte_size(total.copied_bytes))), seconds.copy)});
}

class TableView::Model : public QAbstractTableModel {
 public:
  using QAbstractTableModel::QAbstractTableModel;

  /// Whether the table has another shape now.
  bool set(Table table) {
    const bool reshaped = table.rows != table_.rows || table.headings != table_.headings;
    if (reshaped) beginResetModel();
    table_ = std::move(table);
    if (reshaped) {
      endResetModel();
    } else if (table_.rows > 0) {
      Q_EMIT dataChanged(index(0, 0), index(table_.rows - 1, columnCount({}) - 1));
    }
    return reshaped;
  }

  [[nodiscard]] int rowCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : table_.rows;
  }

  [[nodiscard]] int columnCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : static_cast<int>(table_.headings.size());
  }

  [[nodiscard]] QVariant data(const QModelIndex& at, int role) const override {
    if (role == Qt::DisplayRole) return table_.cell(at.row(), at.column());
    if (role == Qt::ToolTipRole && table_.help) return tooltip(table_.help(at.row()));
    return role == Qt::TextAlignmentRole ? alignment(at.column()) : QVariant();
  }

  [[nodiscard]] QVariant headerData(int section, Qt::Orientation /*orientation*/,
                                    int role) const override {
    if (role == Qt::DisplayRole) return table_.headings.value(section);
    if (role == Qt::FontRole) return scaled_font(1, true);
    if (role == Qt::ToolTipRole) return tooltip(table_.headings.value(section));
    if (role != Qt::TextAlignmentRole) return {};
    return alignment(section).toInt() | static_cast<int>(Qt::TextWordWrap);
  }

 private:
  static QVariant alignment(int column) {
    return (Qt::AlignVCenter | (column == 0 ? Qt::AlignLeft : Qt::AlignRight)).toInt();
  }

  Table table_;
};

TableView::TableView(const QString& name, std::function<Table(const Shown&)> make_table)
    : table_(new QTableView), model_(new Model(this)), make_table_(std::move(make_table)) {
  setObjectName(name);
  table_->setModel(model_);
  table_->setFrameShape(QFrame::NoFrame);
  table_->setShowGrid(false);
  table_->setWordWrap(false);
  table_->setTabKeyNavigation(false);
  table_->setAlternatingRowColors(true);
  table_->setSelectionBehavior(QAbstractItemView::SelectRows);
  table_->verticalHeader()->hide();
  table_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 12);
  table_->horizontalHeader()->setSectionsClickable(false);
  table_->horizontalHeader()->setResizeContentsPrecision(30);
  auto* copy_rows = new QAction("Copy", table_);
  copy_rows->setShortcut(QKeySequence::Copy);
  copy_rows->setShortcutContext(Qt::WidgetShortcut);
  connect(copy_rows, &QAction::triggered, this, &TableView::copy);
  table_->addAction(copy_rows);
  table_->setContextMenuPolicy(Qt::ActionsContextMenu);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(10, 4, 10, 4);
  layout->addWidget(table_);
}

void TableView::draw(const Shown& shown) {
  const bool reshaped = model_->set(make_table_(shown));
  QHeaderView* header = table_->horizontalHeader();
  if (header->count() == 0) return;
  header->setMinimumSectionSize(4 * fontMetrics().height());
  if (narrow_) {
    // The ends need little, and the headings between them wrap.
    header->setSectionResizeMode(QHeaderView::Stretch);
    header->setSectionResizeMode(0, QHeaderView::ResizeToContents);
    header->setSectionResizeMode(header->count() - 1, QHeaderView::ResizeToContents);
    header->setFixedHeight(2 * fontMetrics().height() + 6);
    return;
  }
  const auto needed = [&](int column) {
    return std::max(static_cast<QAbstractItemView*>(table_)->sizeHintForColumn(column),
                    header->sectionSizeHint(column));
  };
  int width = needed(0);
  // Columns only grow, so that they stand still while the figures change.
  for (int column = 1; column < std::min(header->count(), 40); ++column) {
    if (reshaped || needed(column) + 10 > header->sectionSize(column))
      header->resizeSection(column, needed(column) + 20);
    width += header->sectionSize(column);
  }
  // A wide table scrolls, so its first column cannot live on what the others leave.
  const bool wide = width > table_->viewport()->width();
  header->setSectionResizeMode(0, wide ? QHeaderView::Interactive : QHeaderView::Stretch);
  if (wide) header->resizeSection(0, needed(0) + 10);
}

void TableView::resizeEvent(QResizeEvent* /*event*/) { redraw(); }

void TableView::copy() const {
  QString text;
  for (const QModelIndex& row : table_->selectionModel()->selectedRows()) {
    QStringList cells;
    for (int column = 0; column < model_->columnCount({}); ++column) {
      cells << row.siblingAtColumn(column).data().toString();
    }
    text += cells.join('\t') + '\n';
  }
  QGuiApplication::clipboard()->setText(text);
}

}  // namespace throng::ui
