// Checks an experiment against its box, and lays out the start, the schedule and the team.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "../layout.hpp"
#include "configuration.hpp"
#include "throng/host.hpp"

namespace particles {
namespace {

using throng::Refusal;
using throng::Setup;

constexpr int most_bins = 2000;
constexpr int energy_trace_points = 512;
constexpr int pressure_trace_points = 128;
/// Closer than this, a Lennard-Jones pair has an energy above 4e12.
constexpr double closest_soft_pair = 0.1;

struct System {
  bool lennard_jones = false;
  bool hard_spheres = false;
  bool electrolyte = false;
  bool alternating = false;
  bool ewald = false;
  int count = 0;
  /// Of cells, along y and along z.
  int columns = 0;
};

int whole(const Setup& setup, const std::string& parameter) {
  return static_cast<int>(setup.number(parameter));
}

/// A normal draw has no upper end, so there only the chains that go too far can fail.
double highest(const Setup& setup, const std::string& parameter) {
  const throng::Extent extent = setup.extents(parameter).front();
  return std::isfinite(extent.high) ? extent.high : extent.typical;
}

double shortest_edge(const Setup& setup, int count) {
  return std::cbrt(count / highest(setup, "density"));
}

System system_of(const Setup& setup) {
  const std::string potential = setup.text("potential");
  System system{.lennard_jones = potential == "lennard-jones",
                .hard_spheres = potential == "hard-sphere",
                .electrolyte = potential == "electrolyte"};
  system.alternating =
      system.electrolyte || (potential == "yukawa" && setup.text("charges") == "alternating");
  system.ewald = system.electrolyte && setup.text("electrostatics") == "ewald";
  return system;
}

void set_defaults(Setup& setup, const System& system, const std::optional<XyzFile>& file) {
  if (!system.lennard_jones) {
    setup.set_default("temperature", {1});
    setup.set_default("density", {system.electrolyte ? 0.092468 : 0.5});
  }
  if (file) {
    const auto count = static_cast<double>(file->positions.size());
    setup.set_default("count", {count});
    if (file->edge) setup.set_default("density", {count / std::pow(*file->edge, 3)});
    setup.set_default("melting", {0});
  }
  if (file && setup.number("sweeps") == 0) {
    setup.set_default("equilibration", {0});
  } else if (system.hard_spheres && highest(setup, "density") >= 0.8) {
    setup.set_default("equilibration", {2000});
  }
  setup.set_default("insertions", {std::ceil(setup.number("count") / 4)});
}

void check_box(const Setup& setup, const System& system) {
  const double density = highest(setup, "density");
  const double half = shortest_edge(setup, system.count) / 2;
  if (system.electrolyte && system.count % 2 != 0) {
    throw Refusal(setup.has_input("start") ? setup.input_place("start") : setup.place("count"),
                  fmt::format("count is {}, and a neutral electrolyte needs an even number of ions",
                              system.count));
  }
  const double cutoff = highest(setup, "cutoff");
  if (!system.hard_spheres && !system.electrolyte && cutoff > half * edge_slack) {
    throw Refusal(
        setup.place("cutoff"),
        fmt::format("cutoff {:g} is more than half the box edge, which is {:.6g} for {} particles "
                    "at density {:g}; shorten the cutoff, or raise count to {:.0f}",
                    cutoff, half, system.count, density,
                    std::ceil(density * std::pow(2 * cutoff, 3))));
  }
  if (!system.lennard_jones && contact_reach > half * edge_slack) {
    throw Refusal(
        setup.place("count"),
        fmt::format("count {} at density {:g} gives a box edge of {:.4g}, and the contact "
                    "value of hard cores needs {:g}; raise count or lower the density",
                    system.count, density, 2 * half, 2 * contact_reach));
  }
}

std::vector<Position> lattice_start(const Setup& setup, const System& system) {
  const double cells = std::ceil(std::cbrt(system.count / 4.0) - 1e-9);
  const double least_edge = cells * std::numbers::sqrt2;
  if (!system.lennard_jones && shortest_edge(setup, system.count) < least_edge * edge_slack) {
    throw Refusal(setup.place("density"),
                  fmt::format("at density {:g}, hard cores overlap on the starting lattice; {} "
                              "particles fit below {:.4g}, and a count of {} fills the lattice",
                              highest(setup, "density"), system.count,
                              system.count / std::pow(least_edge, 3), 4 * std::pow(cells, 3)));
  }
  return lattice(system.count);
}

/// The chain gives charges by turns, so a file that lists two species in another order is dealt
/// out that way. The first particle's species is the positive one.
std::vector<std::size_t> order_of(const XyzFile& file, const System& system, throng::Place place) {
  std::vector<std::size_t> order(file.positions.size());
  std::iota(order.begin(), order.end(), 0);
  const auto& labels = file.labels;
  const auto positive = [&](std::size_t i) { return labels[i] == labels[0]; };
  if (!system.alternating || std::ranges::all_of(order, positive)) return order;

  const auto negatives = std::ranges::stable_partition(order, positive);
  for (const std::size_t i : negatives) {
    if (labels[i] == labels[negatives.front()]) continue;
    place.line = file.lines[i];
    throw Refusal(place, fmt::format("\"{}\" is a third species, and charges allow only two",
                                     labels[i].substr(0, 40)));
  }
  const std::size_t positives = order.size() - negatives.size();
  if (negatives.size() != order.size() / 2) {
    throw Refusal(place, fmt::format("the two species must be equally many, not {} and {}",
                                     positives, negatives.size()));
  }
  std::vector<std::size_t> dealt;
  for (std::size_t i = 0; i < order.size(); ++i) dealt.push_back(order[i / 2 + i % 2 * positives]);
  return dealt;
}

/// The configuration is scaled with the box, where the density is not the file's own.
std::vector<Position> file_start(Setup& setup, const System& system, const XyzFile& file) {
  throng::Place place = setup.input_place("start");
  if (static_cast<std::size_t>(system.count) != file.positions.size()) {
    throw Refusal(setup.place("count"),
                  fmt::format("count is {}, but the start configuration has {} particles",
                              system.count, file.positions.size()));
  }
  const double density = setup.extents("density").front().typical;
  if (density < 1e-6) throw Refusal(place, "this box puts the density below its limit of 1e-6");
  const double edge = file.edge.value_or(std::cbrt(system.count / density));
  if (!file.edge) {
    setup.warn(fmt::format(
        "The start configuration gives no box, so its edge was taken from the density: {:.6g}. To "
        "state it, write \"cell: {:.6g}\" on the file's second line.",
        edge, edge));
  }
  if (file.continues) setup.warn("The start file has several frames. The first was used.");

  const std::vector<std::size_t> order = order_of(file, system, place);
  std::vector<Position> fractions;
  for (const std::size_t i : order) {
    for (double& x : fractions.emplace_back(file.positions[i])) x = std::remainder(x, edge) / edge;
  }
  const ClosestPair pair = closest_pair(fractions);
  const double distance = pair.distance * shortest_edge(setup, system.count);
  if (distance < (system.lennard_jones ? closest_soft_pair : 1 - 1e-12)) {
    const auto [earlier, later] =
        std::minmax(file.lines[order[pair.first]], file.lines[order[pair.second]]);
    place.line = later;
    throw Refusal(place, fmt::format("this particle overlaps the one on line {}: at density {:g} "
                                     "they are {:.6g} diameters apart",
                                     earlier, highest(setup, "density"), distance));
  }
  return fractions;
}

/// Evenly spaced sweeps among `first`, `first + stride`, ... `last`.
void set_trace(Setup& setup, const std::string& axis, const std::string& table, int most_points,
               int first, int stride, int last) {
  const std::int64_t gaps = (last - first) / stride;
  const std::int64_t points = std::min<std::int64_t>(gaps + 1, most_points);
  std::vector<int> sweeps{first};
  for (std::int64_t i = 1; i < points; ++i) {
    sweeps.push_back(first + static_cast<int>(i * gaps / (points - 1)) * stride);
  }
  setup.set_table(table, sweeps);
  setup.set_axis({.name = axis, .values = {sweeps.begin(), sweeps.end()}});
}

void set_schedule(Setup& setup, const System& system) {
  const int melting = system.lennard_jones ? whole(setup, "melting") : 0;
  const int settling = melting + whole(setup, "equilibration");
  const int sweeps = whole(setup, "sweeps");
  const int interval = whole(setup, "measure_every");
  // Measurements are counted back from the last sweep, so there is always one.
  const int measurements = (std::max(sweeps, 1) - 1) / interval + 1;
  const int samples = system.hard_spheres ? measurements : std::max(sweeps, 1);
  setup.set_int("melting_sweeps", melting);
  setup.set_int("settling_sweeps", settling);
  setup.set_int("measurements", measurements);
  setup.set_int("samples", samples);
  setup.set_int("block_length", (samples + most_blocks - 1) / most_blocks);
  setup.set_int("sweeps_per_sample", system.hard_spheres ? interval : 1);
  const int last = settling + sweeps;
  set_trace(setup, "sweep", "energy_trace_sweeps", energy_trace_points, 0, 1, last);
  set_trace(setup, "production_sweep", "pressure_trace_sweeps", pressure_trace_points,
            last - (measurements - 1) * interval, interval, last);
}

/// The bins do not follow the box, so that a change of density compiles nothing.
int set_bins(Setup& setup) {
  const double width = setup.number("g_bin");
  const double bins = std::floor(setup.number("g_range") / width + 1e-9);
  if (bins < 1 || bins > most_bins) {
    throw Refusal(setup.place("g_bin"),
                  fmt::format("g_range over g_bin gives {:g} bins, and g(r) may have from 1 to {}",
                              bins, most_bins));
  }
  throng::Axis axis{.name = "r"};
  for (int bin = 0; bin < bins; ++bin) axis.values.push_back((bin + 0.5) * width);
  setup.set_axis(axis);
  return static_cast<int>(bins);
}

/// With a cutoff of half the edge, the weights depend on the box only by a factor 1 / cutoff.
void set_waves(Setup& setup) {
  constexpr double pi = std::numbers::pi;
  std::array<std::vector<double>, 4> columns;
  const int most = static_cast<int>(std::sqrt(largest_wave_squared));
  for (int x = 0; x <= most; ++x) {
    for (int y = -most; y <= most; ++y) {
      for (int z = -most; z <= most; ++z) {
        const int squared = x * x + y * y + z * z;
        if (std::array{x, y, z} <= std::array{0, 0, 0} || squared > largest_wave_squared) continue;
        columns[0].push_back(x);
        columns[1].push_back(y);
        columns[2].push_back(z);
        columns[3].push_back(std::exp(-std::pow(pi / (2 * ewald_damping), 2) * squared) /
                             (2 * pi * squared));
      }
    }
  }
  const std::array names{"wave_x", "wave_y", "wave_z", "wave_weight"};
  for (std::size_t i = 0; i < names.size(); ++i) {
    columns.at(i).resize(most_lanes);
    setup.set_table(names.at(i), columns.at(i));
  }
}

/// Cells pay where they leave a move under 29% of the particles to meet, since it then sums the
/// pairs of both of its ends. A thin fluid's moves jump across the box, and leave none out.
int columns_for(const Setup& setup, const System& system) {
  constexpr int least_count = 1300;
  constexpr double least_density = 0.4, particles_in_a_cube = 32, usual_steps = 0.5;
  const double density = setup.extents("density").front().typical;
  if (system.electrolyte || system.count < least_count || density < least_density) return 0;
  const double columns = std::round(std::cbrt(system.count / particles_in_a_cube));
  const double range = system.hard_spheres ? 1 : setup.extents("cutoff").front().typical;
  const double span = (2 * range + usual_steps) / std::cbrt(system.count / density);
  const double met = std::pow(span + 1 / columns, 2) * (span + 1 / columns / cells_per_width);
  return met < 0.29 ? static_cast<int>(columns) : 0;
}

/// The narrowest team whose registers hold the particles does the least work for a move. Few
/// replicas cannot fill a GPU that way, so they get wider teams.
void set_team(Setup& setup, const System& system, int bins) {
  constexpr int most_held = 16;
  constexpr std::uint64_t threads_to_fill = 65536;
  const auto held_by = [&](int lanes) { return (system.count + lanes - 1) / lanes; };
  int lanes = system.ewald ? 32 : 2;
  while (held_by(lanes) > most_held && lanes < most_lanes) lanes *= 2;
  // Past a warp, each move pays for barriers.
  const int terms = system.count + (system.ewald ? wave_count : 0);
  const auto gains = [&] { return terms > lanes * (lanes < 32 ? 1 : 4) && lanes < most_lanes; };
  const bool few = setup.size() * lanes * 4 <= threads_to_fill;
  while (few && gains() && setup.size() * lanes * 2 <= threads_to_fill) lanes *= 2;
  setup.set_team(lanes);

  const int words = setup.double_precision() ? 2 : 1;
  // Positions, energies and a move's pairs, and room to work on many pairs at once.
  const int arrays = system.hard_spheres ? 3 : 7;
  const int waves_held = system.ewald ? 2 * (wave_count / lanes + 1) : 0;
  // With cells, only the pass over pairs holds particles, and only half of them.
  const int held = system.columns > 0 ? held_by(lanes) / 2 + 1 : held_by(lanes);
  setup.set_register_limit(std::max(words * (arrays * held + waves_held + 48), 96));

  // Four numbers for each particle, and its place in the screen's list.
  const int particles = (system.count + std::max(lanes, 16)) * 5;
  const int waves = system.ewald ? 2 * most_lanes : 2;
  // Six for each in the cells, and one that covers the cells' own two.
  const int cells = system.columns > 0 ? 7 * system.count : 8;
  const int bytes = (particles + waves + cells + most_blocks) * 4 * words + 2 * bins * 8 + 128;
  setup.set_workspace(static_cast<std::size_t>(bytes));
  setup.set_constant("workspace_bytes", bytes);
}

void omit_outputs(Setup& setup, const System& system) {
  const bool widom =
      (system.lennard_jones || system.hard_spheres) && setup.number("insertions") > 0;
  setup.set_int("widom", widom ? 1 : 0);
  setup.set_int("hard_spheres", system.hard_spheres ? 1 : 0);
  setup.set_int("reaction_field", system.electrolyte && !system.ewald ? 1 : 0);
  if (!widom) setup.omit("chemical_potential");
  if (!system.alternating) setup.omit("g_by_pair");
  if (system.lennard_jones) setup.omit("contact");
  if (system.hard_spheres) {
    setup.omit("energy_trace");
    setup.omit("energy_drift");
  }
  if (setup.number("sweeps") > 0) return;
  for (const char* output : {"acceptance", "heat_capacity", "autocorrelation_time", "r_hat"}) {
    setup.omit(output);
  }
}

/// A hard core has no energy scale of its own, so at T = 1 the unit is kT.
void set_units(Setup& setup, const System& system) {
  const throng::Extent temperature = setup.extents("temperature").front();
  if (system.lennard_jones || !temperature.fixed() || temperature.typical != 1) return;
  for (const char* output : {"energy", "energy_trace", "energy_drift"})
    setup.set_unit(output, "kT");
  for (const char* output : {"pressure", "pressure_trace"}) setup.set_unit(output, "kT/σ³");
}

void prepare(Setup& setup) {
  System system = system_of(setup);
  std::optional<XyzFile> file;
  if (setup.has_input("start")) {
    file = read_xyz(setup.read_input("start"), setup.input_place("start"));
  }
  set_defaults(setup, system, file);
  system.count = whole(setup, "count");
  const std::vector<Position> start =
      file ? file_start(setup, system, *file) : lattice_start(setup, system);
  check_box(setup, system);
  system.columns = columns_for(setup, system);

  std::vector<double> fractions;
  throng::Axis particles{.name = "particle"};
  for (const Position& position : start) {
    fractions.insert(fractions.end(), position.begin(), position.end());
    particles.values.push_back(static_cast<double>(particles.values.size()));
  }
  setup.set_double_table("start", fractions);
  setup.set_axis(particles);
  setup.set_constant("alternating", system.alternating ? 1 : 0);
  setup.set_constant("ewald", system.ewald ? 1 : 0);
  setup.set_constant("columns", system.columns);
  set_waves(setup);
  set_schedule(setup, system);
  set_team(setup, system, set_bins(setup));
  omit_outputs(setup, system);
  set_units(setup, system);
}

}  // namespace
}  // namespace particles

void throng_prepare(throng::Setup& setup) { particles::prepare(setup); }
