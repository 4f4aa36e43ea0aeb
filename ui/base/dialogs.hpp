// Dialogs that never block, and never read their text as markup.
#pragma once

#include <QEvent>
#include <QMessageBox>
#include <filesystem>
#include <functional>

namespace throng::ui {

using Chosen = std::function<void(const std::filesystem::path&)>;

/// It deletes itself once it is closed.
[[nodiscard]] QMessageBox* message_box(QWidget* parent, QMessageBox::Icon icon,
                                       const QString& text);
void report_problem(QWidget* parent, const QString& what, const QString& why);
void confirm_deletion(QWidget* parent, const QString& question, const std::function<void()>& then);

/// A sentence for the window's bar, such as that a file has been written.
struct News : QEvent {
  explicit News(QString text) : QEvent(QEvent::User), sentence(std::move(text)) {}
  QString sentence;
};

/// Asks where to write. A name without a suffix gets that of the chosen filter, such as
/// "Tables (*.csv)". `extra` is shown under the list of files.
void ask_where_to_write(QWidget* parent, const QString& title, const QStringList& filters,
                        const std::filesystem::path& suggestion, const Chosen& chosen,
                        QWidget* extra = nullptr);
void ask_what_to_read(QWidget* parent, const QString& title, const QString& filter,
                      const Chosen& chosen, const std::filesystem::path& folder = {});

}  // namespace throng::ui
