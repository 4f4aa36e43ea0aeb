// Asks before a run takes the history past its allowance.
#pragma once

#include <functional>

#include "ui/state/run_controller.hpp"

class QWidget;

namespace throng::ui {

/// The run waits for the answer. `show_history` is called if the user would rather make room.
void ask_for_room(QWidget* window, RunController& runs, const Overdraft& overdraft,
                  const std::function<void()>& show_history);

}  // namespace throng::ui
