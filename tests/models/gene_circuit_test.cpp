// The reference values are those of flyOpt's printscore and unfold on its own input files.
#include <QRegularExpression>
#include <QTemporaryDir>
#include <QTest>
#include <cmath>
#include <numeric>

#include "core/base/files.hpp"
#include "tests/models/model_support.hpp"

namespace throng::testing {
namespace {

constexpr const char* file_a = "gene-circuit/dm_hkgn53_sss";
constexpr const char* file_b = "gene-circuit/dm_hkgn53_wls_5_003";
constexpr const char* file_p = "gene-circuit/dm_hkgn58_sss";

QString text_of(const char* name) {
  return QString::fromStdString(read_file(test_data(name), 1e6));
}

/// The file's starting guess in place of its fit.
QString unfitted(const char* name) { return text_of(name).replace("$eqparms", "$unused"); }

/// Of a pattern of 53 nuclei.
double expression(const Result& result, std::size_t time, std::size_t gene, std::size_t nucleus) {
  return array(result, "pattern").mean.at((time * 4 + gene) * 53 + nucleus);
}

}  // namespace

class GeneCircuitTest : public QObject {
  Q_OBJECT

  QTemporaryDir folder_;

  Experiment scoring(const QString& text) {
    Experiment experiment = example("gene-circuit.toml");
    experiment.device = "cpu";
    experiment.study.size = 1;
    replace_file(experiment.data["circuit"] = folder_.filePath("circuit").toStdString(),
                 text.toStdString());
    return experiment;
  }

  std::shared_ptr<const Result> score(const QString& text, const std::string& step) {
    Experiment experiment = scoring(text);
    use_row(experiment);
    if (!step.empty()) set(experiment, "step", step);
    return run(experiment);
  }

 private Q_SLOTS:
  void scoresMatchFlyOpt_data() { add_devices_and_precisions(); }
  void scoresMatchFlyOpt() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    THRONG_SKIP_WITHOUT_DATA(file_a);
    struct Case {
      QString text;
      double wls, rms, penalty, fine, coarse;
    };
    const QString mutant = text_of(file_a).replace("WWWW", "WSWW");
    const bool single = row_is_single();
    for (const Case& c : {
             Case{text_of(file_a), 131774.98677, 25.94179964, 0, 131774.927406, 140439.301968},
             Case{text_of(file_b), 93127.768, 21.44067676, 1033.63354972, 93117.798333,
                  286902.45962},
             Case{text_of(file_p), 2520.247108, 15.33045347, 0, 2520.247233, 2520.72878986},
             Case{unfitted(file_b), 857697.27583, 68.26852099, 0, 857697.276532, 857699.384022},
             Case{unfitted(file_a), 517063.74576, 68.44784495, 0, 517063.745759, 517063.740007},
             Case{mutant, 5477273.126, 78.32769183, 0, 0, 0},
         }) {
      const auto converged = score(c.text, "0.01");
      THRONG_COMPARE_NEAR(scalar(*converged, "wls").mean, c.wls, c.wls * (single ? 1e-4 : 1e-6));
      THRONG_COMPARE_NEAR(scalar(*converged, "rms").mean, c.rms, c.rms * (single ? 1e-4 : 1e-6));
      THRONG_COMPARE_NEAR(scalar(*converged, "penalty").mean, c.penalty,
                          c.penalty * (single ? 1e-6 : 1e-9));
      THRONG_COMPARE_NEAR(scalar(*score(c.text, ""), "wls").mean, c.wls, c.wls * 1e-4);
      if (c.fine == 0) continue;
      const double tolerance = single ? 1e-4 : 1e-9;
      THRONG_COMPARE_NEAR(scalar(*score(c.text, "0.125"), "wls").mean, c.fine, c.fine * tolerance);
      THRONG_COMPARE_NEAR(scalar(*score(c.text, "1"), "wls").mean, c.coarse, c.coarse * tolerance);
    }
  }

  void concentrationsMatchFlyOpt_data() { add_devices_and_precisions(); }
  void concentrationsMatchFlyOpt() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    THRONG_SKIP_WITHOUT_DATA(file_a);
    const auto result = score(text_of(file_a), row_is_single() ? "0.03" : "0.01");
    const double tolerance = row_is_single() ? 2e-3 : 1e-4;
    const std::array mother_4120{20.592027, 128.929822, 3.365113, 0.741605};
    const std::array nucleus_8240{19.505125, 100.813833, 1.114043, 0.927196};
    const std::array nucleus_8262{2.001863, 0.527325, 41.360364, 4.831107};
    for (std::size_t gene = 0; gene < 4; ++gene) {
      THRONG_COMPARE_NEAR(expression(*result, 1, gene, 13), mother_4120.at(gene), tolerance);
      THRONG_COMPARE_NEAR(expression(*result, 2, gene, 13), nucleus_8240.at(gene), tolerance);
      THRONG_COMPARE_NEAR(expression(*result, 9, gene, 35), nucleus_8262.at(gene), tolerance);
    }
  }

  void theFirstRateOfChangeIsRight_data() { add_devices_and_precisions(); }
  void theFirstRateOfChangeIsRight() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    THRONG_SKIP_WITHOUT_DATA(file_a);
    // Moving the first data time close to 0 shows the state there. Two such times give the slope
    // to second order.
    const double brief = row_is_single() ? 4e-3 : 1e-5;
    const auto change = [&](double time) {
      QString text = text_of(file_a);
      const qsizetype first = text.indexOf("$facts_wt");
      const qsizetype length = text.indexOf("$hist_wt") - first;
      text.replace(
          first, length,
          text.mid(first, length)
              .replace(QRegularExpression(R"((\d{4}\s+)10\.550)"), "\\1 " + QString::number(time)));
      const auto result = score(text, "");
      std::array<double, 4> gain{};
      for (std::size_t a = 0; a < 4; ++a)
        gain.at(a) = expression(*result, 1, a, 13) - expression(*result, 0, a, 13);
      return gain;
    };
    const auto once = change(brief);
    const auto twice = change(2 * brief);
    const std::array rate{15.68651380, 21.31331332, 21.29083907, 0.23295666};
    for (std::size_t a = 0; a < 4; ++a) {
      THRONG_COMPARE_NEAR((4 * once.at(a) - twice.at(a)) / (2 * brief), rate.at(a),
                          row_is_single() ? 2e-3 : 1e-7);
    }
  }

  void aMotherSeesTheMeanOfHerDaughtersInputs() {
    THRONG_SKIP_WITHOUT_DATA(file_a);
    Experiment experiment = scoring(text_of(file_a));
    experiment.precision = Precision::double_precision;
    set(experiment, "step", "1");
    const std::vector<double> inputs = table_of<double>(*make_plan(experiment), "inputs");
    // The third piece starts at 16 minutes, and each piece has two blocks of 4 rows of 64.
    const std::array nucleus_4139{0.0, 95.40045704, 25.44572212, 9.21806216};
    for (std::size_t e = 0; e < 4; ++e) {
      THRONG_COMPARE_NEAR(inputs.at((2 * 2 * 4 + e) * 64 + 26), nucleus_4139.at(e), 1e-7);
    }
  }

  void theBuiltInCircuitMatchesItsReference_data() { add_devices_and_precisions(); }
  void theBuiltInCircuitMatchesItsReference() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    Experiment experiment = example("gene-circuit.toml");
    use_row(experiment);
    const std::array at_55{1.248487, 31.878493, 0.590914, 48.251467};
    const std::array sums{2456.9045, 891.0752, 982.1273, 883.0919};
    for (const bool converged : {true, false}) {
      set(experiment, "step", converged ? "0.01" : "0.125");
      const auto result = run(experiment);
      const bool exact = converged && !row_is_single();
      for (std::size_t gene = 0; gene < 4; ++gene) {
        if (converged)
          THRONG_COMPARE_NEAR(expression(*result, 9, gene, 20), at_55.at(gene),
                              exact ? 1e-4 : 2e-3);
        const auto row =
            array(*result, "pattern").mean.begin() + static_cast<long>((36 + gene) * 53);
        THRONG_COMPARE_NEAR(std::reduce(row, row + 53), sums.at(gene),
                            sums.at(gene) * (exact ? 1e-6 : 1e-4));
      }
      // Its data are its own pattern, rounded to 0.01.
      QVERIFY(scalar(*result, "rms").mean < (converged ? 0.0031 : 0.02));
    }
  }

  void genotypesAddUp() {
    THRONG_SKIP_WITHOUT_DATA(file_a);
    const QString both = text_of(file_a).replace(
        "WWWW", "WWWW\nbias_wt facts_wt bcd_wt hist_wt ext_wt weights_wt WSWW");
    THRONG_COMPARE_NEAR(scalar(*run(scoring(both)), "wls").mean, 131774.98677 + 5477273.126, 100);
  }

  void circuitsOutsideTheLimitsFail_data() { add_devices_and_precisions(); }
  void circuitsOutsideTheLimitsFail() {
    THRONG_SKIP_ROW_WITHOUT_DEVICE();
    Experiment experiment = example("gene-circuit.toml");
    use_row(experiment);
    experiment.study.size = 400;
    set(experiment, "step", "0.5");
    set(experiment, "R.hb", "{ from = 20, to = 40 }");
    set(experiment, "T.Kr.gt", "{ from = -20, to = 0 }");
    const auto result = run(experiment);
    QCOMPARE(result->failures.size(), 2U);
    THRONG_VERIFY_CONTAINS(result->failures[0].cause, "hard limits");
    THRONG_COMPARE_NEAR(static_cast<double>(result->failures[0].count), 200, 40);
    THRONG_VERIFY_CONTAINS(result->failures[1].cause, "penalty");
    QCOMPARE(fingerprint(*run(experiment, {.batch = 7})), fingerprint(*result));
    set(experiment, "R.hb", "31");
    THRONG_VERIFY_CONTAINS(refusal_of(experiment), "--set R.hb: R = 31 is outside");
  }

  void aBadFileIsRefusedAtItsLine() {
    THRONG_SKIP_WITHOUT_DATA(file_b);
    const QString good = text_of(file_b);
    const auto refusal = [&](const char* from, const char* to) {
      return refusal_of(scoring(QString(good).replace(from, to)));
    };
    THRONG_VERIFY_CONTAINS(refusal("17.49954403", "17,4"), "circuit:69: \"17,4\" is not a number");
    THRONG_VERIFY_CONTAINS(refusal("17.49954403", ""), "circuit:69: a row of $eqparms needs 4");
    THRONG_VERIFY_CONTAINS(refusal("divisions:\n1", "divisions:\n2"), "circuit:31: only 1 cell");
    THRONG_VERIFY_CONTAINS(refusal("schedule:\nB", "schedule:\nA"), "circuit:35: only diffusion");
    THRONG_VERIFY_CONTAINS(refusal("$annealing_input", "$times"), "circuit:139: a $times");
    THRONG_VERIFY_CONTAINS(refusal("WWWW", "WWXW"), "circuit:39: a genotype ends");
    THRONG_VERIFY_CONTAINS(refusal("$bcd_wt", "$bcd"), "circuit:39: there is no section $bcd_wt");
    THRONG_VERIFY_CONTAINS(refusal("4120\t0.000\t13.99\t16.77\t0.00\t0.00\n", ""),
                           "circuit:195: nucleus 4120 should come here");
    THRONG_VERIFY_CONTAINS(refusal_of(scoring(good.left(20'000))), "cut short");
    THRONG_VERIFY_CONTAINS(refusal_of(scoring("")), "is this a flyOpt file?");
    const QString windows = QString(good).replace("\n", "\r\n\r\n").prepend(QChar(0xFEFF));
    QCOMPARE(fingerprint(*run(scoring(windows.toLower()))), fingerprint(*run(scoring(good))));
  }
};

}  // namespace throng::testing

QTEST_GUILESS_MAIN(throng::testing::GeneCircuitTest)
#include "gene_circuit_test.moc"
