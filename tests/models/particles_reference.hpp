// Published and exact averages for the particles model. docs/models/particles.md gives the sources.
#pragma once

#include <string>
#include <vector>

namespace throng::testing {

/// Met if the standard error s is at most `tolerance`, and the mean is within `tolerance` + 3 s.
/// The quick runs may have twice that error.
struct ReferenceValue {
  std::string output;
  double value;
  double tolerance;
};

struct ReferenceCase {
  std::string name;
  /// Lines of an experiment's [parameters].
  std::string parameters;
  std::vector<ReferenceValue> values;
  int sweeps = 1000;
  /// Replicas in the quick run on a CPU, in single and in double precision. 0 leaves the case out.
  int quick_single = 0;
  int quick_double = 0;
};

inline std::vector<ReferenceCase> reference_cases() {
  const auto liquid = [](const std::string& temperature, const std::string& density) {
    return "temperature = " + temperature + "\ndensity = " + density;
  };
  const auto spheres = [](const std::string& density) {
    return "potential = 'hard-sphere'\ndensity = " + density;
  };
  const std::string yukawa = "potential = 'yukawa'\ncoupling = 2\nscreening = 1.8\n";
  const auto ions = [](const std::string& method, const std::string& density) {
    return "potential = 'electrolyte'\ncount = 256\nelectrostatics = '" + method +
           "'\ndensity = " + density;
  };
  const std::string u = "energy";
  const std::string p = "pressure";
  const std::string z = "compressibility_factor";
  const std::string mu = "chemical_potential";
  const std::string field = "reaction-field";

  // clang-format off
  return {
      {"LJ 0.85 0.776", liquid("0.85", "0.776"),
       {{u, -5.5121, 0.002}, {p, 0.0068, 0.007}, {"heat_capacity", 0.864, 0.04},
        {"step", 0.128, 0.004}, {"acceptance", 0.4, 0.01}}, 2000, 8, 6},
      {"LJ 0.85 0.82", liquid("0.85", "0.82"), {{u, -5.7947, 0.0025}, {p, 0.5536, 0.016}}},
      {"LJ 0.85 0.86", liquid("0.85", "0.86"), {{u, -6.0305, 0.005}, {p, 1.266, 0.04}}},
      {"LJ 0.9 0.776", liquid("0.9", "0.776"), {{u, -5.4689, 0.002}, {p, 0.2406, 0.011}}},
      {"LJ 0.9 0.82", liquid("0.9", "0.82"), {{u, -5.7456, 0.003}, {p, 0.8239, 0.012}}},
      {"LJ 0.9 0.003", liquid("0.9", "0.003"), {{u, -0.029787, 0.00013}, {p, 0.0026485, 1e-6}},
       1000, 8},
      {"LJ 0.9 0.009", liquid("0.9", "0.009"), {{u, -0.089936, 0.0001}, {p, 0.0076363, 6e-6}}},
      {"LJ 1.5 0.5", liquid("1.5", "0.5") + "\ncount = 256",
       {{u, -3.3171, 0.002}, {mu, -1.344, 0.01}}, 2000, 8},
      {"LJ 0.9 0.82 in cells", liquid("0.9", "0.82") + "\ncount = 4000",
       {{u, -5.7456, 0.003}, {p, 0.8239, 0.012}}, 300},
      {"HS 0.3", spheres("0.3"), {{z, 1.9667, 0.005}, {mu, 1.7468, 0.01}}},
      {"HS 0.5", spheres("0.5"), {{z, 3.2624, 0.012}, {mu, 3.8068, 0.025}}, 2000, 8},
      {"HS 0.5 in cells", spheres("0.5") + "\ncount = 1372\nequilibration = 200",
       {{z, 3.2624, 0.012}, {mu, 3.8068, 0.025}}, 500, 8},
      {"HS 0.8", spheres("0.8"), {{z, 7.7497, 0.04}}},
      {"Yukawa pair", yukawa + "charges = 'alternating'\ncount = 2\ndensity = 0.03125\ncutoff = 2",
       {{u, -0.249786, 0.0003}}, 50'000, 0, 128},
      {"Yukawa fluid", yukawa + "count = 256\ndensity = 0.4\ncutoff = 4",
       {{u, 4.7773, 0.002}, {z, 8.336, 0.015}}, 2000, 8},
      // Debye and Hückel's value, less the 1 / 2N by which a dilute box lies below it.
      {"Ewald 0.001 M", ions("ewald", "0.0001"), {{u, -0.0369 - 1.0 / 512, 0.001}}},
      // Each salt has its published values first, and then those of a separate program.
      {"Ewald 0.009 M", ions("ewald", "0.0008423"),
       {{u, -0.1029, 0.0039}, {z, 0.9701, 0.0024}, {u, -0.10335, 0.0004}, {z, 0.9693, 0.0008}}},
      {"Ewald 0.1 M", ions("ewald", "0.0095936"),
       {{u, -0.2739, 0.0042}, {z, 0.9445, 0.0036}, {u, -0.27414, 0.00072}, {z, 0.9445, 0.002}}},
      {"Ewald 1 M", ions("ewald", "0.092468") + "\nequilibration = 200",
       {{u, -0.5516, 0.0048}, {z, 1.094, 0.015}, {u, -0.54976, 0.00092}, {z, 1.089, 0.008}},
       1000, 8},
      {"Ewald 2 M", ions("ewald", "0.181922"),
       {{u, -0.6511, 0.006}, {z, 1.346, 0.027}, {u, -0.6525, 0.002}, {z, 1.339, 0.016}}},
      {"Ewald 2:2", ions("ewald", "0.092468") + "\ncoupling = 6.72",
       {{u, -3.0582, 0.006}, {z, 0.664, 0.024}}},
      {"RF 0.009 M", ions(field, "0.0008423"),
       {{u, -0.1029, 0.0039}, {z, 0.9701, 0.0024}, {u, -0.10355, 0.00044}, {z, 0.9695, 0.0008}}},
      {"RF 0.1 M", ions(field, "0.0095936"),
       {{u, -0.2739, 0.0042}, {z, 0.9445, 0.0036}, {u, -0.27421, 0.00048}, {z, 0.9446, 0.0024}}},
      {"RF 1 M", ions(field, "0.092468"),
       {{u, -0.5516, 0.0048}, {z, 1.094, 0.015}, {u, -0.5496, 0.00056}, {z, 1.091, 0.004}},
       2000, 8},
      {"RF 2 M", ions(field, "0.181922"),
       {{u, -0.6511, 0.006}, {z, 1.346, 0.027}, {u, -0.6529, 0.0016}, {z, 1.337, 0.016}}},
      {"RF 2:2", ions(field, "0.092468") + "\ncoupling = 6.72",
       {{u, -3.0603, 0.004}, {z, 0.67, 0.012}}},
  };
  // clang-format on
}

}  // namespace throng::testing
