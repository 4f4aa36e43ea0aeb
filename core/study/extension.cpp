#include "core/study/extension.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/base/text.hpp"
#include "core/device/program.hpp"
#include "core/experiment/experiment_file.hpp"
#include "core/result/ensemble_state.hpp"
#include "core/result/row_reader.hpp"

namespace throng {
namespace {

bool fits(const EnsembleState& state, const Plan& plan, std::uint64_t instances) {
  const TreeState& tree = state.tree;
  const std::size_t cells = tree.sizes.size() * (plan.scalars.size() + plan.program->array_cells);
  return state.distributions.size() == plan.scalars.size() && tree.counts.size() == cells &&
         tree.means.size() == cells && tree.squares.size() == cells &&
         std::reduce(tree.sizes.begin(), tree.sizes.end()) == instances;
}

}  // namespace

std::string difference(const Provenance& one, const Provenance& other) {
  if (one.manifest.text != other.manifest.text || one.sources != other.sources) return "the model";
  if (one.experiment.precision != other.experiment.precision) return "the precision";
  if (one.inputs.size() != other.inputs.size()) return "the set of input files";
  for (const InputRecord& input : other.inputs) {
    const InputRecord* old = find_named(one.inputs, input.name);
    if (old == nullptr || old->sha256 != input.sha256) return "the input " + input.name;
  }
  for (const auto& [first, second] : {std::pair(&one, &other), {&other, &one}}) {
    for (const Assignment& assignment : first->experiment.parameters) {
      const Assignment* same = second->experiment.find(assignment.name);
      if (same == nullptr || to_toml(same->value) != to_toml(assignment.value)) {
        return "the parameter " + assignment.name;
      }
    }
  }
  return "";
}

std::string difference(const Provenance& then, const Plan& plan) {
  if (then.experiment.seed != plan.experiment.seed) return "the seed";
  return difference(then, Provenance{plan.effective(), plan.manifest, plan.sources, plan.inputs});
}

void check_extension(const Plan& plan, const RunOptions& options) {
  const Result& earlier = *options.earlier;
  const Study& study = plan.experiment.study;
  const Place place{.file = options.earlier_file};
  if (earlier.merged) {
    throw Refusal(place, "a merged result cannot be extended; run another seed, and merge that");
  }
  if (!earlier.state || study.kind != StudyKind::ensemble) {
    throw Refusal(place, "only an ensemble can be extended");
  }
  if (const std::string changed = difference(*earlier.provenance, plan); !changed.empty()) {
    throw Refusal(place, "the run cannot be extended, since " + changed + " has changed");
  }
  if (!fits(*earlier.state, plan, earlier.instances)) {
    throw Refusal(place, "the run cannot be extended, since its outputs have another shape now");
  }
  if (study.size <= earlier.instances) {
    throw Refusal({.file = place.file, .field = "study.size"},
                  fmt::format("the run has {} instances already; ask for a larger size, or for a "
                              "precision",
                              grouped(earlier.instances)));
  }
}

void copy_rows(const std::filesystem::path& earlier, const RowLayout& layout, ResultWriter& file) {
  struct Block {
    std::vector<std::vector<double>> columns;
    std::vector<std::vector<float>> singles{};
    std::vector<std::uint8_t> status{};
  };
  const RowReader reader(earlier);
  const std::size_t first_parameter = 2 + layout.outputs.size();
  if (reader.names().size() != first_parameter + layout.parameters.size()) {
    throw Refusal({.file = earlier}, "is damaged: its table of instances has other columns");
  }
  reader.read(layout.capacity, [&](RowReader::Columns columns) {
    const auto block = std::make_shared<Block>(Block{std::move(columns)});
    for (const double status : block->columns[1]) {
      block->status.push_back(static_cast<std::uint8_t>(status));
    }
    Rows rows{.count = block->status.size(), .status = block->status.data(), .owner = block};
    for (std::size_t i = 2; i < block->columns.size(); ++i) {
      const std::vector<double>& column = block->columns[i];
      if (i < first_parameter) {
        rows.outputs.push_back(column.data());
      } else if (layout.parameter_precision == Precision::double_precision) {
        rows.parameters.push_back(column.data());
      } else {
        rows.parameters.push_back(block->singles.emplace_back(column.begin(), column.end()).data());
      }
    }
    file.append(std::move(rows));
  });
}

}  // namespace throng
