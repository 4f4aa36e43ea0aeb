#include "ui/state/document.hpp"

#include <QTimer>

#include "core/model/catalogue.hpp"

namespace throng::ui {
namespace {

constexpr std::size_t undo_limit = 500;
constexpr int slider_rest_ms = 150;

struct Check {
  std::shared_ptr<const Manifest> manifest;
  std::shared_ptr<const Plan> plan;
  std::optional<Refusal> refusal;
};

/// A plan for the form of a refused experiment: without the setting at fault, or else without any.
std::shared_ptr<const Plan> nearest_plan(Experiment experiment, const std::string& field) {
  std::erase_if(experiment.parameters,
                [&](const Assignment& given) { return "parameters." + given.name == field; });
  std::erase_if(experiment.data, [&](const auto& input) { return "data." + input.first == field; });
  for (const Experiment& simpler : {experiment, Experiment{.model = experiment.model}}) {
    try {
      return make_plan(simpler);
    } catch (const Refusal&) {
      continue;
    }
  }
  return nullptr;
}

Check check_experiment(const Experiment& experiment, bool needs_plan) {
  Check check;
  try {
    check.plan = make_plan(experiment);
    check.manifest = std::make_shared<const Manifest>(check.plan->manifest);
  } catch (const Refusal& refusal) {
    check.refusal = refusal;
    check.manifest = std::make_shared<const Manifest>(find_model(experiment));
    if (needs_plan) check.plan = nearest_plan(experiment, refusal.place().field);
  }
  // A plan may hold a large volume.
  if (check.plan) check.plan = destroyed_in_background(check.plan);
  return check;
}

}  // namespace

bool is_within(const std::string& field, const std::string& whole) {
  return field == whole || field.starts_with(whole + ".") || field.starts_with(whole + "#");
}

void Document::load(Experiment experiment, std::filesystem::path file,
                    std::shared_ptr<const Manifest> stored) {
  experiment_ = std::move(experiment);
  file_ = std::move(file);
  saved_revision_ = loaded_revision_ = ++revision_;
  trusted_ = !stored;
  manifest_ = std::move(stored);
  plan_.reset();
  refusal_.reset();
  unreadable_.clear();
  undone_to_.clear();
  redone_to_.clear();
  held_ = false;
  end_step();
  check();
  Q_EMIT model_changed();
  Q_EMIT changed();
}

void Document::trust() {
  if (!std::exchange(trusted_, true)) check();
}

void Document::edit(const std::string& field, const std::function<void(Experiment&)>& change) {
  end_step();
  continue_edit(field, change);
  end_step();
}

void Document::slide(const std::string& field, const std::function<void(Experiment&)>& change) {
  continue_edit(field, change);
  Q_EMIT slid();
}

void Document::hold(bool held) {
  held_ = held;
  end_step();
  Q_EMIT hold_changed();
  if (!held) Q_EMIT changed();
}

void Document::step(std::deque<Experiment>& from, std::deque<Experiment>& to) {
  end_step();
  // Half-typed text is the last edit, though the experiment never had it.
  const bool typed = &from == &undone_to_ && has_unreadable();
  if (!typed && from.empty()) return;
  unreadable_.clear();
  if (!typed) {
    to.push_back(std::exchange(experiment_, std::move(from.back())));
    from.pop_back();
  }
  ++revision_;
  check();
  Q_EMIT changed();
}

void Document::continue_edit(const std::string& field,
                             const std::function<void(Experiment&)>& change) {
  Experiment before = experiment_;
  change(experiment_);
  if (std::exchange(stepping_, field) != field || field.empty())
    undone_to_.push_back(std::move(before));
  if (undone_to_.size() > undo_limit) undone_to_.pop_front();
  redone_to_.clear();
  // The line that the old value stood on no longer explains the new one.
  experiment_.places.erase(field);
  std::erase_if(unreadable_,
                [&](const auto& entry) { return field.empty() || is_within(entry.first, field); });
  ++revision_;
  if (held_) {
    // The slider's own run is making a plan, and the check would only compete with it.
    checker_.drop_stale();
    QTimer::singleShot(slider_rest_ms, this, [this, revision = revision_] {
      if (revision == revision_) check();
    });
  } else {
    check();
  }
  Q_EMIT changed();
}

void Document::set_unreadable(const std::string& field, const std::string& message) {
  unreadable_[field] = message;
  Q_EMIT changed();
}

void Document::set_verdict(std::uint64_t revision, const std::optional<Refusal>& refusal) {
  if (revision != revision_) return;
  checker_.drop_stale();
  refusal_ = refusal;
  if (!refusal || !plan_) check();
  Q_EMIT changed();
}

void Document::mark_saved(std::filesystem::path file, std::uint64_t revision) {
  if (revision < loaded_revision_) return;
  file_ = std::move(file);
  saved_revision_ = revision;
  Q_EMIT changed();
}

std::optional<Problem> Document::problem(const std::string& field) const {
  const auto wanted = [&](const std::string& at) { return field.empty() || is_within(at, field); };
  for (const auto& [at, message] : unreadable_) {
    if (wanted(at)) return Problem{at, message};
  }
  if (refusal_ && wanted(refusal_->place().field)) {
    // The folder would crowd out the cause.
    Place place = refusal_->place();
    place.file = std::filesystem::path(place.file).filename().string();
    return Problem{place.field, Refusal(place, refusal_->cause()).what()};
  }
  return std::nullopt;
}

void Document::check() {
  checker_.drop_stale();
  if (!trusted_) return;
  checker_.submit([experiment = experiment_,
                   needs_plan = !plan_] { return check_experiment(experiment, needs_plan); },
                  [this](const Check& check) {
                    const bool other_model = !manifest_ || manifest_->text != check.manifest->text;
                    refusal_ = check.refusal;
                    if (check.plan || other_model) plan_ = check.plan;
                    if (other_model) {
                      manifest_ = check.manifest;
                      std::erase_if(unreadable_, [](const auto& entry) {
                        return is_within(entry.first, "parameters");
                      });
                      Q_EMIT model_changed();
                    }
                    Q_EMIT changed();
                  },
                  [this](const Refusal& refusal) {
                    refusal_ = refusal;
                    Q_EMIT changed();
                  });
}

}  // namespace throng::ui
