#include "core/model/times.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/base/csv.hpp"
#include "core/base/files.hpp"
#include "core/base/text.hpp"

namespace throng {
namespace {

constexpr std::uint64_t measurements_bytes_limit = 64'000'000;
/// More measured times than this lie so close together that a fit may as well interpolate.
constexpr std::size_t measured_times_limit = 4000;

/// A fit's measurements are compared at their own times, not between the nearest two.
std::set<double> measured_times(const Experiment& experiment, const std::string& axis) {
  const std::filesystem::path& file = experiment.study.fit.measurements;
  if (experiment.study.kind != StudyKind::fit || file.empty()) return {};
  const Place place = experiment.place_of("study.measurements");
  const Table table = read_csv(read_file(file, measurements_bytes_limit, place),
                               {.file = file, .field = place.field});
  std::set<double> times;
  const std::optional<std::size_t> column = table.find(axis);
  for (std::size_t row = 0; column && row < table.rows(); ++row) {
    if (const auto time = table.number_if_given(row, *column)) times.insert(*time);
  }
  return times;
}

std::vector<double> times_of(const Plan& plan, double end, int count) {
  std::set<double> times = measured_times(plan.experiment, plan.manifest.times.axis);
  std::erase_if(times, [&](double time) { return time < 0 || time > end; });
  if (times.size() > measured_times_limit) {
    times.clear();
    count = std::max(count, static_cast<int>(measured_times_limit));
  }
  for (int i = 0; i < count; ++i) times.insert(i + 1 == count ? end : end * i / (count - 1));
  std::vector<double> distinct(times.begin(), times.end());
  const auto same = [](double a, double b) { return b - a <= 1e-12 * b; };
  distinct.erase(std::unique(distinct.begin(), distinct.end(), same), distinct.end());
  return distinct;
}

void set_forcing(const Plan& plan, Setup& setup, double end) {
  const TimesSpec& spec = plan.manifest.times;
  if (!setup.has_input(spec.input)) {
    throw Refusal(plan.experiment.place_of("data." + spec.input),
                  fmt::format("{0} needs a CSV file: put {1} = \"FILE.csv\" under [data]",
                              spec.forcing.front(), spec.input));
  }
  const Table table = setup.read_table(spec.input);
  const std::size_t time_column = table.column(spec.axis);
  for (std::size_t i = 0; i < spec.forcing.size(); ++i) {
    const std::size_t column = table.column(spec.forcing[i]);
    std::vector<double> knots;
    double last = 0;
    for (std::size_t row = 0; row < table.rows(); ++row) {
      const std::optional<double> value = table.number_if_given(row, column);
      if (!value) continue;
      const double time = table.number(row, time_column);
      if (!knots.empty() && time <= last) {
        throw table.refusal(row, time_column, "each time must be later than the one above");
      }
      knots.insert(knots.end(), {time, *value});
      last = time;
    }
    if (knots.empty() || knots.front() > 0 || last < end) {
      throw Refusal(table.place, fmt::format("{} needs values from time 0 to {} = {}",
                                             spec.forcing[i], spec.end, end));
    }
    setup.set_table(fmt::format("forcing_{}", i), knots);
    setup.set_int(fmt::format("forcing_{}_count", i), static_cast<int>(knots.size() / 2));
  }
}

/// As `solve::StepParts` works them out on a device.
void set_usual_step(const Plan& plan, Setup& setup) {
  const ParameterSpec* spec = find_named(plan.manifest.parameters, "step");
  const bool usable =
      spec != nullptr && spec->type == ParameterSpec::Type::real && spec->axes.empty();
  double step = usable ? setup.extents(spec->name).front().typical : 0;
  if (!setup.double_precision()) step = static_cast<float>(step);
  setup.set_real("usual_step", step);
  setup.set_real("whole_step", step);
  setup.set_real("half_step", step / 2);
  setup.set_real("sixth_step", step / 6);
}

}  // namespace

void set_times(const Plan& plan, Setup& setup) {
  const TimesSpec& spec = plan.manifest.times;
  if (spec.axis.empty()) return;
  const double end = setup.number(spec.end);
  if (end <= 0) throw Refusal(setup.place(spec.end), spec.end + " must be above 0");
  std::vector<double> times = times_of(plan, end, static_cast<int>(setup.number(spec.count)));
  setup.set_table(spec.axis, times);
  if (times.empty() && !spec.series.empty()) setup.set_axis({.name = spec.series});
  setup.set_axis({.name = spec.axis, .values = std::move(times)});
  set_usual_step(plan, setup);
  if (!spec.forcing.empty()) set_forcing(plan, setup, end);
}

}  // namespace throng
