// One point of a study, apart from the rest, so that its instances can be run again alone.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/engine/round.hpp"
#include "core/model/plan.hpp"

namespace throng {

struct LonePoint {
  /// Point `index` of a round.
  LonePoint(std::shared_ptr<const Plan> its_plan, const Round& round, std::uint64_t index)
      : plan(std::move(its_plan)),
        batch{.shape = {.seed = round.seed,
                        .first_point = round.first_point + index,
                        .common_streams = round.common_streams ? 1U : 0U,
                        .stream_group = round.stream_group},
              .point_rows = parameter_row(*plan),
              .draws = round.draws} {
    if (round.write_point) round.write_point(index, batch.point_rows.data());
  }

  void note(std::size_t cell, double value) {
    const Parameter& parameter = plan->parameters[cell];
    set.push_back({parameter.name, value, plan->manifest.parameters[parameter.spec].unit});
  }

  struct Setting {
    std::string name;
    double value = 0;
    std::string unit{};
  };

  std::shared_ptr<const Plan> plan;
  /// With no replicas yet.
  Batch batch;
  /// What the study sets here.
  std::vector<Setting> set;
};

}  // namespace throng
