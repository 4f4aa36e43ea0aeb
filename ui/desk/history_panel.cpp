#include "ui/desk/history_panel.hpp"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QSpinBox>
#include <QStyledItemDelegate>
#include <QTreeView>
#include <algorithm>

#include "core/base/text.hpp"
#include "ui/base/dialogs.hpp"
#include "ui/base/theme.hpp"
#include "ui/base/wording.hpp"

namespace throng::ui {
namespace {

QString size_of(const std::vector<PastRun>& runs) { return qt(byte_size(bytes_of(runs))); }

QString count_of(const std::vector<PastRun>& runs) {
  return runs.size() == 1 ? "1 run" : count_text(runs.size()) + " runs";
}

QString start_of(const PastRun& run) {
  QString time = QLocale().toString(run.started.toLocalTime(), QLocale::ShortFormat);
  if (run.state == RunState::none) return time;
  return time + (run.state == RunState::under_way ? ", under way" : ", interrupted");
}

/// Keeps a copy of the list, so that a new run above them leaves selection and editing alone.
class RunList : public QAbstractTableModel {
 public:
  enum Column : std::uint8_t { name, note, started, size, columns };

  RunList(History& history, QObject* parent) : QAbstractTableModel(parent), history_(history) {
    connect(&history, &History::changed, this, &RunList::follow);
  }

  [[nodiscard]] int rowCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : static_cast<int>(runs_.size());
  }
  [[nodiscard]] int columnCount(const QModelIndex& /*parent*/) const override { return columns; }

  [[nodiscard]] QVariant headerData(int section, Qt::Orientation /*orientation*/,
                                    int role) const override {
    if (role != Qt::DisplayRole) return {};
    return QStringList{"Run", "Note", "Started", "On disk"}.value(section);
  }

  [[nodiscard]] QVariant data(const QModelIndex& at, int role) const override {
    const PastRun& run = runs_.at(at.row());
    if (role == Qt::CheckStateRole && at.column() == name) {
      return history_.compared().contains(run.folder) ? Qt::Checked : Qt::Unchecked;
    }
    if (role == Qt::SizeHintRole) return QSize(0, QFontMetrics(scaled_font(1)).height() + 8);
    if (role == Qt::ToolTipRole) return tooltip((run.name + "\n" + run.note).trimmed());
    if (role != Qt::DisplayRole && role != Qt::EditRole) return {};
    return QStringList{run.name, run.note, start_of(run), qt(byte_size(run.bytes))}.value(
        at.column());
  }

  [[nodiscard]] Qt::ItemFlags flags(const QModelIndex& at) const override {
    Qt::ItemFlags flags = QAbstractTableModel::flags(at);
    flags.setFlag(Qt::ItemIsEditable, at.column() <= note);
    return flags.setFlag(Qt::ItemIsUserCheckable, at.column() == name);
  }

  bool setData(const QModelIndex& at, const QVariant& value, int role) override {
    const PastRun run = runs_.at(at.row());
    if (role == Qt::CheckStateRole) {
      history_.set_compared(at.row(), value.toInt() == Qt::Checked);
    } else {
      history_.annotate(at.row(), at.column() == name ? value.toString() : run.name,
                        at.column() == note ? value.toString() : run.note);
    }
    return true;
  }

 private:
  void follow() {
    const std::vector<PastRun>& fresh = history_.runs();
    const auto added = static_cast<int>(std::ssize(fresh) - std::ssize(runs_));
    const bool grown =
        added >= 0 && std::ranges::equal(fresh.begin() + added, fresh.end(), runs_.begin(),
                                         runs_.end(), {}, &PastRun::folder, &PastRun::folder);
    if (!grown) {
      beginResetModel();
      runs_ = fresh;
      endResetModel();
      return;
    }
    if (added > 0) beginInsertRows({}, 0, added - 1);
    runs_ = fresh;
    if (added > 0) endInsertRows();
    if (!runs_.empty()) Q_EMIT dataChanged(index(0, 0), index(rowCount({}) - 1, columns - 1));
  }

  History& history_;
  std::vector<PastRun> runs_;
};

/// A run that ends while a note is being typed must not put the old note back.
class KeepTyping : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void setEditorData(QWidget* editor, const QModelIndex& index) const override {
    if (!editor->property("modified").toBool()) QStyledItemDelegate::setEditorData(editor, index);
  }
};

}  // namespace

HistoryPanel::HistoryPanel(Workspace& workspace)
    : workspace_(workspace),
      list_(new QTreeView),
      restore_(new QPushButton("Restore")),
      delete_(new QPushButton("Delete…")),
      summary_(caption_label()),
      allowance_(new QSpinBox) {
  History& history = workspace.runs().history();
  list_->setObjectName("past runs");
  list_->setAccessibleName("Past runs");
  list_->setModel(new RunList(history, this));
  list_->setItemDelegate(new KeepTyping(this));
  list_->setRootIsDecorated(false);
  list_->setUniformRowHeights(true);
  list_->setFrameShape(QFrame::NoFrame);
  list_->setSelectionMode(QAbstractItemView::ExtendedSelection);
  list_->setMinimumHeight(3 * fontMetrics().height());
  list_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
  QHeaderView* header = list_->header();
  header->setStretchLastSection(false);
  header->setSectionResizeMode(RunList::name, QHeaderView::Stretch);
  header->setSectionResizeMode(RunList::note, QHeaderView::Stretch);
  header->resizeSection(RunList::started, 15 * fontMetrics().height());
  restore_->setObjectName("restore run");
  restore_->setToolTip("Shows its result, and puts its settings in the form");
  delete_->setObjectName("delete runs");
  summary_->setObjectName("disk used");
  auto* foot = new QHBoxLayout;
  foot->setContentsMargins(10, 0, 10, 6);
  foot->addWidget(summary_, 1);
  allowance_->setObjectName("history allowance");
  allowance_->setAccessibleName("The history's allowance");
  allowance_->setToolTip(
      "The window asks before a run takes the history past this. It deletes nothing");
  allowance_->setRange(1, 99'999);
  allowance_->setPrefix("Ask at ");
  allowance_->setSuffix(" GB");
  allowance_->setKeyboardTracking(false);
  connect(allowance_, &QSpinBox::valueChanged, this,
          [&history](int gigabytes) { history.set_allowance(gigabytes * gigabyte); });
  foot->addWidget(allowance_);
  foot->addWidget(restore_);
  foot->addWidget(delete_);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->addWidget(list_, 1);
  layout->addLayout(foot);
  connect(restore_, &QPushButton::clicked, this,
          [this] { workspace_.restore(selected().front()); });
  connect(delete_, &QPushButton::clicked, this, &HistoryPanel::ask_to_delete);
  connect(list_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
          &HistoryPanel::refresh);
  connect(&history, &History::changed, this, &HistoryPanel::refresh);
  refresh();
}

std::vector<PastRun> HistoryPanel::selected() const {
  const std::vector<PastRun>& all = workspace_.runs().history().runs();
  std::vector<PastRun> runs;
  for (const QModelIndex& row : list_->selectionModel()->selectedRows()) {
    if (row.row() < std::ssize(all)) runs.push_back(all[row.row()]);
  }
  return runs;
}

void HistoryPanel::ask_to_delete() {
  const std::vector<PastRun> doomed = selected();
  const QString question =
      QString("Delete %1 for good?\n\nThat frees %2. Files that you have exported stay.")
          .arg(doomed.size() == 1 ? "“" + doomed[0].name + "”" : count_of(doomed), size_of(doomed));
  confirm_deletion(this, question, [this, doomed] {
    RunController& runs = workspace_.runs();
    std::vector<std::filesystem::path> folders;
    for (const PastRun& run : doomed) {
      // A run under way is still writing there.
      if (!runs.active() || run.result_file() != runs.file().path) folders.push_back(run.folder);
    }
    runs.history().remove(folders);
  });
}

void HistoryPanel::refresh() {
  const std::vector<PastRun>& runs = workspace_.runs().history().runs();
  const std::size_t count = selected().size();
  const QSignalBlocker blocker(allowance_);
  allowance_->setValue(static_cast<int>(
      std::min<std::uint64_t>(History::allowance() / gigabyte, allowance_->maximum())));
  restore_->setEnabled(count == 1);
  delete_->setEnabled(count > 0);
  summary_->setText(
      runs.empty()
          ? "Each run that you start is kept here."
          : QString("%1, %2 on disk. Tick to compare; double-click to rename or add a note.")
                .arg(count_of(runs), size_of(runs)));
  summary_->setToolTip(tooltip(qt(History::root().string())));
}

}  // namespace throng::ui
