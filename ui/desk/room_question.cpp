#include "ui/desk/room_question.hpp"

#include <QPushButton>
#include <algorithm>

#include "core/base/text.hpp"
#include "ui/base/dialogs.hpp"
#include "ui/base/wording.hpp"

namespace throng::ui {

void ask_for_room(QWidget* window, RunController& runs, const Overdraft& overdraft,
                  const std::function<void()>& show_history) {
  const auto size = [](std::uint64_t bytes) { return qt(byte_size(bytes)); };
  const std::uint64_t allowance = History::allowance();
  const std::uint64_t total = overdraft.used + overdraft.wanted;
  const std::uint64_t raised = std::max(2 * allowance, (total / gigabyte + 1) * gigabyte);
  const bool list_matters =
      total - overdraft.listing <= allowance || 2 * overdraft.listing > overdraft.wanted;

  QString text = QString(
                     "This run could take the history past the %1 that it may use.\n\nIt holds %2, "
                     "and this run adds up to %3.")
                     .arg(size(allowance), size(overdraft.used), size(overdraft.wanted));
  if (list_matters) {
    text +=
        QString(
            " Of that, %1 is the list of instances, which only Explore and the exported rows need.")
            .arg(size(overdraft.listing));
  }
  QMessageBox* box = message_box(window, QMessageBox::Question, text);
  box->setStandardButtons(QMessageBox::Yes | QMessageBox::Open | QMessageBox::Cancel |
                          (list_matters ? QMessageBox::No : QMessageBox::NoButton));
  const auto name = [box](QMessageBox::StandardButton button, const QString& title) {
    box->button(button)->setText(title);
    box->button(button)->setIcon({});
  };
  name(QMessageBox::Yes, "&Allow " + size(raised));
  name(QMessageBox::Open, "Show the &History");
  if (list_matters) name(QMessageBox::No, "&Run Without the List");
  box->setDefaultButton(QMessageBox::Cancel);
  QObject::connect(box, &QDialog::finished, &runs, [&runs, raised, show_history](int answer) {
    if (answer == QMessageBox::Yes) runs.history().set_allowance(raised);
    if (answer == QMessageBox::Yes || answer == QMessageBox::No)
      return runs.start_anyway(answer == QMessageBox::Yes);
    runs.cancel();
    if (answer == QMessageBox::Open) show_history();
  });
  box->open();
}

}  // namespace throng::ui
