#include <fmt/format.h>

#include <QTemporaryDir>
#include <QTest>
#include <array>
#include <cmath>
#include <fstream>
#include <numbers>

#include "core/device/program.hpp"
#include "tests/models/particles_reference.hpp"
#include "tests/support/running.hpp"

namespace throng::testing {
namespace {

constexpr double pi = std::numbers::pi;

Experiment particles(const std::string& parameters, std::uint64_t size = 1) {
  Experiment experiment =
      experiment_of("model = 'particles'\nseed = 1\n[parameters]\n" + parameters);
  experiment.study.size = size;
  experiment.device = "cpu";
  return experiment;
}

double mean(const Result& result, const std::string& name) { return scalar(result, name).mean; }

std::string warnings_of(const Result& result) {
  return fmt::format("{}", fmt::join(result.warnings, "\n"));
}

double lennard_jones(double r, int /*sign*/) { return 4 * (std::pow(r, -12) - std::pow(r, -6)); }

/// Of term(distance, product of charges), over the pairs in the first replica's last box, which has
/// a density of 0.5.
double sum_within(const Result& result, int count, double cutoff, const auto& term) {
  const std::vector<double>& box = array(result, "box").mean;
  const double edge = std::cbrt(count / 0.5);
  double sum = 0;
  for (int i = 0; i < count; ++i) {
    for (int j = 0; j < i; ++j) {
      const auto apart = [&](int axis) {
        return edge * std::remainder(box[3 * i + axis] - box[3 * j + axis], 1);
      };
      const double r = std::hypot(apart(0), apart(1), apart(2));
      if (r < cutoff) sum += term(r, (i + j) % 2 == 0 ? 1 : -1);
    }
  }
  return sum;
}

void add_devices() {
  QTest::addColumn<bool>("gpu");
  QTest::addColumn<bool>("single");
  QTest::newRow("cpu") << false << false;
  QTest::newRow("gpu") << true << false;
}

}  // namespace

class ParticlesTest : public QObject {
  Q_OBJECT

  QTemporaryDir folder_;

  /// Measures the configuration in an XYZ text as it stands.
  Experiment starting_from(const std::string& xyz, const std::string& parameters = "") {
    const std::string file = folder_.filePath("start.xyz").toStdString();
    std::ofstream(file, std::ios::binary) << xyz;
    Experiment experiment = particles("sweeps = 0\n" + parameters);
    experiment.data["start"] = file;
    return experiment;
  }

  static std::shared_ptr<const Result> measure_nist(const std::string& file,
                                                    const std::string& parameters) {
    Experiment experiment = particles("sweeps = 0\n" + parameters);
    experiment.data["start"] = test_data("particles/" + file);
    use_row(experiment);
    return run(experiment);
  }

 private Q_SLOTS:
  void nistConfigurationsHaveTheirEnergiesAndVirials_data() { add_devices(); }
  void nistConfigurationsHaveTheirEnergiesAndVirials() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    THRONG_SKIP_WITHOUT_DATA("particles");
    struct Known {
      const char* file;
      double count, edge, cutoff, pairs, virial, tail;
    };
    for (const Known& known : {
             Known{"nist_lj_config1.xyz", 800, 10, 3, -4351.54019454, -568.665465318,
                   -198.488883744},
             Known{"nist_lj_config1.xyz", 800, 10, 4, -4467.49572495, -1263.88337187,
                   -83.7689864033},
             Known{"nist_lj_config4.xyz", 30, 8, 3, -16.7903213046, -46.2491967463,
                   -0.545166001495},
             Known{"nist_lj_config4.xyz", 30, 8, 4, -17.0604532203, -47.8688281911,
                   -0.230078392831},
         }) {
      const auto result = measure_nist(known.file, fmt::format("cutoff = {}", known.cutoff));
      THRONG_COMPARE_NEAR(mean(*result, "energy") * known.count / (known.pairs + known.tail), 1,
                          1e-9);
      const double volume = std::pow(known.edge, 3);
      const double density = known.count / volume;
      const double tail = 16 * pi / 3 * density * density *
                          (2 * std::pow(known.cutoff, -9) / 3 - std::pow(known.cutoff, -3));
      const double virial = 3 * volume * (mean(*result, "pressure") - density * 0.85 - tail);
      THRONG_COMPARE_NEAR(virial / known.virial, 1, 1e-9);
    }
  }

  void chargedConfigurationsHaveTheirEnergies_data() { add_devices(); }
  void chargedConfigurationsHaveTheirEnergies() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    THRONG_SKIP_WITHOUT_DATA("particles");
    for (const auto& [parameters, total] :
         {std::pair("potential = 'electrolyte'", -4.82123726167),
          std::pair("potential = 'electrolyte'\nelectrostatics = 'ewald'", -3.04336216551),
          std::pair("potential = 'yukawa'\ncharges = 'alternating'\ncutoff = 4",
                    -0.328961098019)}) {
      const auto result =
          measure_nist("nist_lj_config4.xyz", std::string("coupling = 1\n") + parameters);
      THRONG_COMPARE_NEAR(mean(*result, "energy") * 30 / total, 1, 1e-9);
    }
  }

  /// The file lists its species in no helpful order.
  void ewaldGivesMadelungsConstant() {
    std::string xyz = "64\nLattice=\"8 0 0 0 8 0 0 0 8\" Properties=species:S:1:pos:R:3\n";
    for (int i = 0; i < 64; ++i) {
      const int x = i % 4, y = i / 4 % 4, z = i / 16;
      xyz += fmt::format("{} {} {} {}\n", (x + y + z) % 2 == 0 ? "Na" : "Cl", 2 * x, 2 * y, 2 * z);
    }
    const auto result = run(
        starting_from(xyz, "potential = 'electrolyte'\nelectrostatics = 'ewald'\ncoupling = 1"));
    THRONG_COMPARE_NEAR(-4 * mean(*result, "energy") / 1.747565, 1, 5e-5);
  }

  void aSweepMeetsTheNistRows() {
    if (!has_gpu()) QSKIP("there is no GPU");
    const QTemporaryDir folder;
    Experiment experiment = example("lennard-jones-sweep.toml");
    experiment.unassign("density");
    experiment.study.size = 128;
    experiment.study.design = Design::table;
    experiment.study.points_file = folder.filePath("nist.csv").toStdString();
    std::ofstream(experiment.study.points_file)
        << "temperature,density\n0.85,0.776\n0.85,0.82\n0.85,0.86\n"
           "0.9,0.776\n0.9,0.82\n0.9,0.003\n0.9,0.009\n";
    const SweepSummary sweep = run(experiment)->sweep;
    QCOMPARE(sweep.finished, 7U);
    const std::vector<PointColumn>& outputs = sweep.table->outputs;
    for (std::size_t point = 0; point < sweep.finished; ++point) {
      for (const ReferenceCase row = reference_cases().at(point);
           const ReferenceValue& reference : row.values) {
        const auto column = std::ranges::find(outputs, reference.output, &PointColumn::name);
        const Estimate found = sweep.at(static_cast<std::size_t>(column - outputs.begin()), point);
        qInfo("%s: %s = %.7g +- %.2g", row.name.c_str(), reference.output.c_str(), found.mean,
              found.error);
        QVERIFY(found.error <= reference.tolerance);
        THRONG_COMPARE_NEAR(found.mean, reference.value, reference.tolerance + 3 * found.error);
      }
    }
  }

  void averagesMeetTheReferences_data() {
    QTest::addColumn<bool>("gpu");
    QTest::addColumn<bool>("single");
    QTest::addColumn<int>("index");
    QTest::addColumn<int>("replicas");
    int index = 0;
    for (const ReferenceCase& row : reference_cases()) {
      for (const bool single : {true, false}) {
        const char* precision = single ? "single" : "double";
        if (const int quick = single ? row.quick_single : row.quick_double; quick > 0) {
          QTest::addRow("cpu %s %s", precision, row.name.c_str())
              << false << single << index << quick;
        }
        // One case has replicas enough for the narrowest teams.
        QTest::addRow("gpu %s %s", precision, row.name.c_str())
            << true << single << index << (index == 0 ? 2048 : 128);
      }
      ++index;
    }
  }
  void averagesMeetTheReferences() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    QFETCH(int, index);
    QFETCH(int, replicas);
    const ReferenceCase row = reference_cases().at(static_cast<std::size_t>(index));
    Experiment experiment = particles(fmt::format("{}\nsweeps = {}", row.parameters, row.sweeps),
                                      static_cast<std::uint64_t>(replicas));
    use_row(experiment);
    const auto result = run(experiment);
    QCOMPARE(result->failed, 0U);
    for (const ReferenceValue& reference : row.values) {
      const ScalarSummary& found = scalar(*result, reference.output);
      qInfo("%s = %.7g +- %.2g", reference.output.c_str(), found.mean, found.error);
      QVERIFY(found.error <= reference.tolerance * (row_is_gpu() ? 1 : 2));
      THRONG_COMPARE_NEAR(found.mean, reference.value, reference.tolerance + 3 * found.error);
    }
    if (const ScalarSummary* drift = result->scalar("energy_drift")) {
      QVERIFY(drift->max < (row_is_single() ? 2e-5 : 1e-12));
    }
    if (index == 0) {
      const ArraySummary& g = array(*result, "g");
      THRONG_COMPARE_NEAR(g.axes[0].values[21], 1.075, 1e-12);
      THRONG_COMPARE_NEAR(g.mean[21], 2.629, 0.006 + 3 * g.error[21]);
      THRONG_COMPARE_NEAR(mean(*result, "autocorrelation_time"), 12, 5);
    }
  }

  /// Every width of team, with a row that is not full. The energy is summed here from the last box.
  void theRunningEnergyIsThatOfTheBox_data() {
    QTest::addColumn<bool>("gpu");
    QTest::addColumn<bool>("single");
    QTest::addColumn<int>("count");
    QTest::addColumn<int>("replicas");
    QTest::newRow("cpu 37") << false << false << 37 << 4;
    QTest::newRow("cpu 1100") << false << false << 1100 << 1;
    for (const auto& [count, replicas] :
         {std::pair(37, 20'000), std::pair(37, 4), std::pair(500, 1), std::pair(10'000, 2),
          std::pair(4000, 200)}) {
      QTest::addRow("gpu %d by %d", count, replicas) << true << false << count << replicas;
    }
  }
  void theRunningEnergyIsThatOfTheBox() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    QFETCH(int, count);
    QFETCH(int, replicas);
    Experiment experiment = particles(
        fmt::format("count = {}\ndensity = 0.5\ncutoff = 2\nmelting = 20\nequilibration = 0\n"
                    "sweeps = 30\nmeasure_every = 100",
                    count),
        static_cast<std::uint64_t>(replicas));
    use_row(experiment);
    const auto result = run(experiment);
    const double tail = 8 * pi / 3 * 0.5 * (1.0 / 512 / 3 - 1.0 / 8);
    const double energy = tail + sum_within(*result, count, 2, lennard_jones) / count;
    THRONG_COMPARE_NEAR(array(*result, "energy_trace").mean[50], energy, 1e-10);
    QVERIFY(scalar(*result, "energy_drift").max < 1e-12);
    if (replicas > 1) return;
    double counted = 0;
    for (int bin = 0; bin < 40; ++bin) {
      const double shell = 4 * pi / 3 * (std::pow(bin + 1, 3) - std::pow(bin, 3)) / 8000;
      counted += array(*result, "g").mean[bin] * shell * count * 0.5 / 2;
    }
    THRONG_COMPARE_NEAR(counted, sum_within(*result, count, 2, [](double, int) { return 1; }),
                        1e-6);
  }

  /// The drift would show a pair that a move had missed, and the box one that a fresh sum had.
  void cellsLeaveOutNoPair_data() { add_devices_and_precisions(); }
  void cellsLeaveOutNoPair() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    constexpr int count = 1302;
    const bool ions = !row_is_single();
    Experiment experiment = particles(
        fmt::format("count = {}\ndensity = 0.5\ncutoff = 2\nmelting = 0\nequilibration = "
                    "30\nsweeps = 20\n{}",
                    count,
                    ions ? "potential = 'yukawa'\ncharges = 'alternating'" : "temperature = 2"),
        2);
    use_row(experiment);
    THRONG_VERIFY_CONTAINS(make_plan(experiment)->program->model.headers.at("throng/generated.hpp"),
                           "columns = 3");
    const auto result = run(experiment);
    const auto yukawa = [](double r, int sign) {
      return 1.68 * sign * std::exp(-1.8 * (r - 1)) / r;
    };
    const double tail = 8 * pi / 3 * 0.5 * (1.0 / 512 / 3 - 1.0 / 8);
    const double energy = ions ? sum_within(*result, count, 2, yukawa) / count
                               : sum_within(*result, count, 2, lennard_jones) / count + tail;
    THRONG_COMPARE_NEAR(array(*result, "energy_trace").mean[50], energy, ions ? 1e-10 : 1e-4);
    QVERIFY(scalar(*result, "energy_drift").max < (ions ? 1e-12 : 2e-6));
    QCOMPARE(fingerprint(*run(experiment)), fingerprint(*result));
  }

  /// Two ions alone: the one pair is unlike, and outside the core g is Boltzmann's factor.
  void gOfTwoIonsIsBoltzmannsFactor() {
    Experiment experiment = particles(
        "potential = 'yukawa'\ncharges = 'alternating'\ncount = 2\ndensity = 0.03125\ncutoff = 2\n"
        "coupling = 2\nsweeps = 50000",
        128);
    experiment.precision = Precision::double_precision;
    const auto result = run(experiment);
    const ArraySummary& g = array(*result, "g_by_pair");
    const auto factor = [](double r) { return std::exp(2 * std::exp(-1.8 * (r - 1)) / r); };
    QCOMPARE(g.mean[25], 0.0);
    QCOMPARE(g.mean[100 + 19], 0.0);
    THRONG_COMPARE_NEAR(g.mean[100 + 22] / g.mean[100 + 39], factor(1.125) / factor(1.975), 0.08);
    QVERIFY2(std::isnan(g.mean[100 + 40]), "the bin reaches past half the box");
    THRONG_COMPARE_NEAR(mean(*result, "r_hat"), 1, 1e-3);
    QCOMPARE(warnings_of(*result), "");
  }

  void failedDiagnosticsAreReported() {
    const auto liquid =
        run(particles("density = 0.9\nmelting = 0\nequilibration = 0\nsweeps = 640", 2));
    THRONG_VERIFY_CONTAINS(warnings_of(*liquid), "the chains have not mixed");
    THRONG_VERIFY_CONTAINS(warnings_of(*liquid), "chemical potential");
    const auto dilute =
        run(particles("potential = 'electrolyte'\ncount = 256\ndensity = 0.0001\nsweeps = 640", 2));
    THRONG_VERIFY_CONTAINS(warnings_of(*dilute), "only 3.1 Debye lengths");
  }

  void drawnParametersDoNotCountAsFluctuations() {
    const auto result = run(particles(
        "density = { from = 0.3, to = 0.7 }\ntemperature = 2\nmelting = 0\nequilibration = 300\n"
        "sweeps = 1000",
        4));
    QVERIFY(scalar(*result, "energy").deviation > 0.1);
    THRONG_COMPARE_NEAR(mean(*result, "heat_capacity"), 0.35, 0.25);
    THRONG_COMPARE_NEAR(mean(*result, "r_hat"), 1, 0.05);
  }

  void aChainThatIsDrawnTooDenseFailsWithItsCause() {
    const auto result = run(
        particles("density = { draw = 'normal', mean = 0.5, sd = 0.05 }\ncutoff = 5\nmelting = 0\n"
                  "equilibration = 0\nsweeps = 640",
                  6));
    QVERIFY(result->failed > 0 && result->failed < 6);
    THRONG_VERIFY_CONTAINS(result->failures.at(0).cause, "more than half the box edge");
  }

  void aChangeOfStateCompilesNothing() {
    const auto source = [](const std::string& parameters) {
      return make_plan(particles(parameters))->program->model.headers;
    };
    QVERIFY(source("") == source("density = 0.1\ntemperature = 3\ncutoff = 2.5\nsweeps = 900"));
  }

  void everyWayOfSavingAFileReadsAlike() {
    const auto energy = [&](const std::string& xyz) {
      Experiment experiment = starting_from(xyz);
      experiment.precision = Precision::double_precision;
      return mean(*run(experiment), "energy");
    };
    const double tail = 8 * pi / 3 * 2 / 512 * (std::pow(3, -9) / 3 - 1.0 / 27);
    const double expected = 2 * (std::pow(1.5, -12) - std::pow(1.5, -6)) + tail;
    for (const char* xyz : {
             "2\ncell: 8 8 8\nAr 0 0 0\nAr 1.5 0 0\n",
             "\xEF\xBB\xBF 2 \r\nCELL = 8.0\r\n\r\nAr\t0\t0\t0\r\nAr\t1.5D+00\t0\t0\r\n\r\n",
             "2\n8 8 8\n7 0 0\n-7.5 +16 0",
             "2\ntime=3 Lattice=\"8 0 0 0 8 0 0 0 8\"\n18 0 0 0 1 1 1\n18 0 0 1.5 1 1 1\n",
         }) {
      THRONG_COMPARE_NEAR(energy(xyz), expected, 1e-12);
    }
  }

  void badParametersAreRefused() {
    for (const auto& [parameters, message] : std::vector<std::pair<std::string, std::string>>{
             {"cutoff = 4.4", "experiment.toml:4: cutoff 4.4 is more than half the box edge"},
             {"density = { from = 0.1, to = 3 }", "500 particles at density 3"},
             {"potential = 'electrolyte'\ncount = 255", ":5: count is 255"},
             {"potential = 'hard-sphere'\ncount = 257\ndensity = 0.8", ":6: at density 0.8, hard"},
             {"potential = 'hard-sphere'\ncount = 2", "box edge of 1.587"},
             {"g_bin = 0.001", "5000 bins"},
             {"count = 1", "count"},
             {"temperature = 0", "temperature"},
         }) {
      THRONG_VERIFY_CONTAINS(refusal_of(particles(parameters)), message);
    }
  }

  void badFilesAreRefused() {
    const std::string ions = "potential = 'electrolyte'";
    for (const auto& [xyz, parameters, message] : std::vector<std::array<std::string, 3>>{
             {"", "", "starts with the number of particles"},
             {"1e9\n\n", "", "start.xyz:1: an XYZ file starts with"},
             {"2\ncell: 8 8 9\n", "", "start.xyz:2: the box must be a cube"},
             {"3\nbox 8\nA 0 0 0\nA 2 0 0\n", "", "start.xyz:4: the file ends after 2 of its 3"},
             {"2\nbox 8\nA 0 0 0\nA 2 0 0\nA 4 0 0", "", "start.xyz:5: there are more particles"},
             {"2\nbox 8\nA 0 0 0\nA 2 nan 0\n", "", "start.xyz:4: y is \"nan\""},
             {"2\nbox 8\nA 0 0 0\nA 1,500 0 0\n", "", "start.xyz:4: x is \"1,500\""},
             {"2\nbox 8\n1 0 0 0\n1 2 0\n", "", "start.xyz:4: this line has 3 columns"},
             {"2\nbox 8\nA 0 0 0\nA 8 0 0\n", "", "start.xyz:4: this particle overlaps"},
             {"2\nbox 8\nA 0 0 0\nA 7.1 0 0\n", ions, "overlaps the one on line 3"},
             {"2\nbox 8\nA 0 0 0\nA 2 0 0\n", "count = 4", "start configuration has 2"},
             {"3\nbox 8\nA 0 0 0\nB 2 0 0\nC 4 0 0\n", ions, "start.xyz:5: \"C\" is a third"},
             {"4\nbox 8\nA 0 0 0\nB 2 0 0\nA 4 0 0\nA 6 0 0\n", ions, "not 3 and 1"},
         }) {
      THRONG_VERIFY_CONTAINS(refusal_of(starting_from(xyz, parameters)), message);
    }
  }
};

}  // namespace throng::testing

QTEST_GUILESS_MAIN(throng::testing::ParticlesTest)
#include "particles_test.moc"
