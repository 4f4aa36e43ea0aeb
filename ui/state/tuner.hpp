// Makes the result follow a slider: small runs while it moves, and the full one once it rests.
#pragma once

#include <QElapsedTimer>
#include <QTimer>

#include "ui/base/background.hpp"
#include "ui/state/cached_result.hpp"
#include "ui/state/redraw_pace.hpp"

namespace throng::ui {

class Document;

class Tuner : public QObject {
  Q_OBJECT

 public:
  /// The engine and the document must outlive it.
  Tuner(Engine& engine, const Document& document);

  /// A slider has changed the document.
  void follow();
  /// Drops all work.
  void stop();

  [[nodiscard]] bool busy() const { return unrefined_ || poller_.isActive(); }

 Q_SIGNALS:
  /// A drag begins, or a key moves a slider that was at rest.
  void began();
  /// `file` is empty until the full run has ended.
  void answered(std::shared_ptr<const throng::Result> result, std::uint64_t revision,
                const throng::ui::ResultFile& file);
  void ended();

 private:
  void on_hold();
  void rest();
  void advance();
  void launch(bool full);
  void drop();
  void poll();
  void learn(const Result& result);

  Engine& engine_;
  const Document& document_;
  std::shared_ptr<Run> run_;
  ResultFile file_;
  std::uint64_t revision_ = 0;
  /// Whether the work in hand is the run of the full size.
  bool refining_ = false;
  /// The slider's newest value has had no small run, and no full one.
  bool unseen_ = false;
  bool unrefined_ = false;
  bool in_gesture_ = false;
  /// The size of a small run. It stands still if it can, and so do the random numbers.
  std::uint64_t size_ = 0;
  std::string sized_for_;
  /// The seconds of the quickest small run, which stand for the cost that no size avoids.
  double quickest_ = 0;
  /// The instances of the small run on show for this value, which the full run must pass.
  std::uint64_t to_beat_ = 0;
  std::weak_ptr<const Result> shown_;
  QElapsedTimer age_;
  RedrawPace pace_;
  QTimer resting_;
  QTimer poller_;
  Background starter_;
};

}  // namespace throng::ui
