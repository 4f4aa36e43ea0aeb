// The kernels around a batch whose points are the candidates of a generation.
#pragma once

#include "core/device/loaded_program.hpp"

namespace throng {

class GenerationLaunches {
 public:
  /// `launch` has the batch's addresses: in the inbox, and of the selections in the outbox.
  GenerationLaunches(Backend& backend, LoadedProgram& loaded, const Batch& batch,
                     const engine::GenerationLaunch& launch);

  /// The parameters of the batch's first candidate, which the others follow.
  [[nodiscard]] std::byte* rows() const;
  /// Draws all candidates of the generation, unless the device has them.
  void draw();
  /// Scores the batch's instances, and copies their objectives unless `copy` is null.
  void score(const engine::ModelLaunch& model, std::byte* copy);
  /// Ranks and selects, by `objectives` on the device if it is not null, or else by the scores.
  void select(const std::byte* objectives);

 private:
  void run(const Kernel& kernel, std::uint32_t items);

  Backend* backend_;
  LoadedProgram* loaded_;
  engine::GenerationLaunch launch_;
};

}  // namespace throng
