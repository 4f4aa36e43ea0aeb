// Fusion without its gradients. A style sheet would make a long form slow to build.
#pragma once

namespace throng::ui {

/// For the whole application, in the colours of its theme.
void use_flat_style();

}  // namespace throng::ui
