// Check, Replay and "Is the GPU worth it?". The engine must outlive each.
#pragma once

#include "ui/workshop/job_panel.hpp"

namespace throng::ui {

/// Gives the result of the experiment that a job is started on, or null.
using ResultSource = std::function<std::shared_ptr<const Result>()>;

[[nodiscard]] JobPanel* make_check_panel(Engine& engine);
[[nodiscard]] JobPanel* make_replay_panel(Engine& engine, ResultSource result);
[[nodiscard]] JobPanel* make_scaling_panel(Engine& engine);

}  // namespace throng::ui
