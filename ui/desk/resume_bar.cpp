#include "ui/desk/resume_bar.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QPushButton>
#include <set>

#include "ui/base/theme.hpp"
#include "ui/base/wording.hpp"

namespace throng::ui {
namespace {

class ResumeBar : public QWidget {
 public:
  explicit ResumeBar(Workspace& workspace) : runs_(workspace.runs()) {
    setObjectName("resume bar");
    text_->setObjectName("unfinished run");
    text_->setWordWrap(true);
    text_->setMinimumWidth(1);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(14, 6, 14, 6);
    row->addWidget(text_, 1);
    const auto add = [&](const char* name, const QString& text, const Workspace::Then& act) {
      auto* button = buttons_.emplace_back(new QPushButton(text));
      button->setObjectName(name);
      connect(button, &QPushButton::clicked, this, act);
      row->addWidget(button);
    };
    add("resume run", "Resume", [this, &workspace] { workspace.resume(offered_); });
    add("give up run", "Give It Up…", [this, &workspace] { workspace.give_up(offered_); });
    add("put off run", "Not Now", [this] {
      put_off_.insert(offered_);
      refresh();
    });
    connect(&runs_, &RunController::changed, this, &ResumeBar::refresh);
    connect(&runs_.history(), &History::changed, this, &ResumeBar::refresh);
    hide();
  }

 private:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter(this).fillRect(rect(),
                            blend(colour(QPalette::Base), colour(QPalette::Highlight), 0.14));
  }

  void refresh() {
    const Sighting& watched = runs_.watched();
    // To open a run again is to ask for the offer again.
    if (std::exchange(watched_, watched.target) != watched.target) put_off_.erase(watched.target);
    offered_.clear();
    if (runs_.active()) return say({});
    if (watched.state == RunState::under_way) {
      return say(
          "Another process has this run under way. The charts follow it, and closing them "
          "does not stop it.");
    }
    if (offer(watched.target, watched.state, "This run")) return;
    for (const PastRun& run : runs_.history().runs()) {
      if (offer(run.result_file(), run.state, "The run “" + run.name + "”")) return;
    }
    say({});
  }

  bool offer(const std::filesystem::path& target, RunState state, const QString& name) {
    if (state != RunState::interrupted || put_off_.contains(target)) return false;
    offered_ = target;
    say(name + " was interrupted. It can go on from its last checkpoint.");
    return true;
  }

  void say(const QString& text) {
    text_->setText(text);
    for (QPushButton* button : buttons_) button->setVisible(!offered_.empty());
    setVisible(!text.isEmpty());
  }

  RunController& runs_;
  QLabel* text_ = plain_label();
  std::vector<QPushButton*> buttons_;
  /// The result files of the run that the buttons are for, and of the one last on show.
  std::filesystem::path offered_;
  std::filesystem::path watched_;
  std::set<std::filesystem::path> put_off_;
};

}  // namespace

QWidget* make_resume_bar(Workspace& workspace) { return new ResumeBar(workspace); }

}  // namespace throng::ui
