#include "core/device/generation_launches.hpp"

namespace throng {

GenerationLaunches::GenerationLaunches(Backend& backend, LoadedProgram& loaded, const Batch& batch,
                                       const engine::GenerationLaunch& launch)
    : backend_(&backend), loaded_(&loaded), launch_(launch) {
  const Program& program = *loaded.program;
  const std::size_t candidates = launch.shape.candidates();
  launch_.cells = static_cast<u32>(program.cell_is_whole.size());
  launch_.first_candidate = static_cast<u32>(batch.shape.first_point);
  launch_.scalars = program.scalars;
  launch_.row_bytes = program.output_row_bytes();
  launch_.rows = loaded.candidate_rows.reserve(backend, candidates * program.parameter_row_bytes());
  std::byte* scores = loaded.candidate_scores.reserve(
      backend, candidates * (sizeof(double) + (1 + launch.shape.freedoms) * sizeof(float)));
  launch_.objectives = reinterpret_cast<double*>(scores);
  launch_.weights = reinterpret_cast<float*>(launch_.objectives + candidates);
  launch_.normals = launch_.weights + candidates;
}

std::byte* GenerationLaunches::rows() const {
  return loaded_->candidate_rows.data() +
         launch_.first_candidate * loaded_->program->parameter_row_bytes();
}

void GenerationLaunches::run(const Kernel& kernel, std::uint32_t items) {
  launch_.items = items;
  backend_->launch(kernel, &launch_, items);
}

void GenerationLaunches::draw() {
  if (launch_.first_candidate > 0 && loaded_->drawn_generation == launch_.shape.number) return;
  loaded_->drawn_generation = launch_.shape.number;
  run(loaded_->draw_normals, launch_.shape.candidates() * launch_.shape.freedoms);
  run(loaded_->place_candidates, launch_.shape.candidates() * launch_.cells);
}

void GenerationLaunches::score(const engine::ModelLaunch& model, std::byte* copy) {
  launch_.outputs = static_cast<const u8*>(model.outputs);
  launch_.status = model.status;
  run(loaded_->score_candidates, model.instances);
  if (copy == nullptr) return;
  const std::size_t bytes = model.instances * sizeof(double);
  backend_->gather(copy, reinterpret_cast<std::byte*>(launch_.objectives + launch_.first_candidate),
                   bytes, 1, bytes);
}

void GenerationLaunches::select(const std::byte* objectives) {
  if (objectives != nullptr) {
    const std::size_t bytes = launch_.shape.candidates() * sizeof(double);
    backend_->gather(reinterpret_cast<std::byte*>(launch_.objectives), objectives, bytes, 1, bytes);
  }
  run(loaded_->rank_candidates, launch_.shape.candidates());
  run(loaded_->select_candidates, launch_.shape.populations * launch_.shape.law_size());
}

}  // namespace throng
