// Keeps the resident memory of a window that stays open for days from creeping up.
#pragma once

namespace throng::ui {

/// Call it before any thread starts. Each run has fresh threads, and glibc would otherwise give
/// them up to eight pools for each core, each of which holds on to its high-water mark.
void share_memory_pools();

/// Gives freed pages back to the system, on another thread. For the end of a full run.
void return_freed_memory();

}  // namespace throng::ui
