// A study's rarer settings, which stand at the end of the form.
#pragma once

#include <vector>

#include "ui/form/entry.hpp"

namespace throng::ui {

/// Each shows only in the studies that it applies to.
[[nodiscard]] std::vector<Field*> make_study_fields(Document& document);

/// Reads "0.1%", or a figure in the output's unit. Throws a Refusal.
void read_within(const QString& text, Target& target);
[[nodiscard]] QString within_text(const Target& target);

}  // namespace throng::ui
