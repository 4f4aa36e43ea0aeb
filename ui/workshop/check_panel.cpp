#include <QBoxLayout>
#include <QLabel>
#include <algorithm>

#include "core/workshop/check.hpp"
#include "ui/base/theme.hpp"
#include "ui/base/wording.hpp"
#include "ui/workshop/panels.hpp"

namespace throng::ui {
namespace {

class CheckPanel final : public JobPanel {
 public:
  explicit CheckPanel(Engine& engine)
      : JobPanel("Check",
                 "Runs a few instances on the CPU with every index and address checked, then "
                 "compares the CPU with the GPU, and double with single precision."),
        engine_(engine),
        list_(new QVBoxLayout) {
    body_->addLayout(list_);
    body_->addStretch();
  }

 private:
  Job job_for(const Experiment& experiment) override {
    return [this, &engine = engine_, experiment](const Abandoned& abandoned) -> Show {
      return [this, findings = check_model(engine, experiment, abandoned)] { present(findings); };
    };
  }

  void forget() override { qDeleteAll(std::exchange(parts_, {})); }

  void present(const std::vector<Finding>& findings) {
    using Verdict = Finding::Verdict;
    const Verdict worst = std::ranges::max(findings, {}, &Finding::verdict).verdict;
    say(worst == Verdict::failed    ? "Something is wrong."
        : worst == Verdict::caution ? "No bug showed, but take care."
                                    : "Nothing is wrong in what could be checked.");
    for (const auto& [subject, verdict, sentence] : findings) {
      QLabel* heading = heading_label(qt(subject + ": " + name_of(verdict)));
      if (verdict >= Verdict::caution) {
        heading->setForegroundRole(verdict == Verdict::failed ? problem_role : warning_role);
      }
      QLabel* text = plain_label(qt(sentence));
      text->setObjectName(qt(subject));
      text->setWordWrap(true);
      text->setTextInteractionFlags(Qt::TextSelectableByMouse);
      for (QWidget* part : std::initializer_list<QWidget*>{rule(), heading, text}) {
        list_->addWidget(part);
        parts_.append(part);
      }
      if (verdict == Verdict::failed) Q_EMIT error_found(qt(sentence));
    }
  }

  Engine& engine_;
  QVBoxLayout* list_;
  QList<QWidget*> parts_;
};

}  // namespace

JobPanel* make_check_panel(Engine& engine) { return new CheckPanel(engine); }

}  // namespace throng::ui
