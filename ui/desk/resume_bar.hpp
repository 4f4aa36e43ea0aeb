// Offers to resume an interrupted run, and says so if the one on show is another process's.
#pragma once

#include "ui/workspace.hpp"

namespace throng::ui {

/// It is hidden while it has nothing to say.
[[nodiscard]] QWidget* make_resume_bar(Workspace& workspace);

}  // namespace throng::ui
