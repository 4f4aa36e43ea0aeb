// The files in tests/fixtures/format-1 were saved by Throng 0.1.0. Never write them again.
#include <QProcess>
#include <QTemporaryDir>
#include <cmath>
#include <sstream>

#include "core/base/files.hpp"
#include "core/experiment/experiment_file.hpp"
#include "core/result/contents.hpp"
#include "core/result/result_file.hpp"
#include "core/result/row_reader.hpp"
#include "tests/support/running.hpp"

namespace throng::testing {
namespace {

namespace fs = std::filesystem;

fs::path fixture(const std::string& name) {
  return fs::path(THRONG_SOURCE_DIR) / "tests/fixtures/format-1" / name;
}

Contents contents_of(const fs::path& file) {
  return read_contents(hdf5::File(file, hdf5::File::Access::read).root(), 1'000'000);
}

void add_kinds_of_study() {
  QTest::addColumn<QString>("kind");
  for (const char* kind : {"ensemble", "sweep", "sensitivity", "fit"}) QTest::newRow(kind) << kind;
}

}  // namespace

class Format1Test : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  /// A file's contents list every field, so whatever reading drops is missing from a copy's.
  void a_result_opens_whole_data() {
    add_kinds_of_study();
    for (const char* kind : {"bands", "merged"}) QTest::newRow(kind) << kind;
  }
  void a_result_opens_whole() {
    QFETCH(QString, kind);
    const fs::path old_file = fixture(kind.toStdString() + ".h5");
    const QTemporaryDir folder;
    const fs::path copy = folder.filePath("copy.h5").toStdString();
    ResultWriter(copy, false, {}, 0).finish(read_result(old_file));

    const Contents copied = contents_of(copy);
    for (const auto& [path, entry] : contents_of(old_file)) {
      QVERIFY2(copied.contains(path), path.c_str());
      if (path == "/provenance/experiment") {
        // A later version may write settings that this one did not have.
        std::istringstream lines(entry.at(0));
        for (std::string line; std::getline(lines, line);) {
          THRONG_VERIFY_CONTAINS(copied.at(path).at(0), line + "\n");
        }
      } else if (path != "//format_version") {
        QVERIFY2(copied.at(path) == entry, path.c_str());
      }
    }
  }

  void the_ensemble_has_its_values() {
    const Result result = read_result(fixture("ensemble.h5"));
    QCOMPARE(result.instances, 256U);
    QCOMPARE(result.failures.at(0).count, 20U);
    QCOMPARE(result.targets.at(0).output, "lifetime");
    THRONG_COMPARE_NEAR(scalar(result, "lifetime").mean, 0.529, 5e-4);
    THRONG_COMPARE_NEAR(scalar(result, "frequency").mean, 1.89, 5e-3);
    const std::vector<double>& left = array(result, "left").mean;
    THRONG_COMPARE_NEAR(left.at(2) / left.at(0), std::exp(-2.0), 1e-12);
    THRONG_COMPARE_NEAR(array(result, "decays").mean.at(0), 0.5, 0.1);
    QCOMPARE(array(result, "alive").mean.at(0), 1);

    const RowReader rows(fixture("ensemble.h5"));
    QCOMPARE(rows.rows(), 256U);
    QCOMPARE(rows.row(255).at("lifetime"), 0.4172630702884521);
    QCOMPARE(rows.row(255).at("amount"), 6.9148104340618);
    QCOMPARE(rows.row(11).at("status"), result.failures.at(0).status);
  }

  void the_sweep_has_its_values() {
    const Result result = read_result(fixture("sweep.h5"));
    QCOMPARE(result.sweep.finished, 6U);
    THRONG_COMPARE_NEAR(result.sweep.at(0, 5).mean, 0.267, 5e-4);
    // The last point has rate 4 and amount 3, and the second time is 0.5.
    THRONG_COMPARE_NEAR(array(result, "left").mean.at(21), 3 * std::exp(-2.0), 1e-6);
    QCOMPARE(array(result, "decays").mean.size(), 12U);
    QCOMPARE(RowReader(fixture("sweep.h5")).rows(), 100U);
  }

  void the_sensitivity_study_has_its_values() {
    const OutputIndices y = read_result(fixture("sensitivity.h5")).sensitivity.outputs.at(0);
    THRONG_COMPARE_NEAR(y.first.at(1).estimate, 0.4458, 5e-5);
    THRONG_COMPARE_NEAR(y.total.at(2).estimate, 0.2409, 5e-5);
  }

  void the_fit_has_its_values() {
    const Result result = read_result(fixture("fit.h5"));
    THRONG_COMPARE_NEAR(result.fit.parameters.at(0).value, 1.5, 1e-5);
    THRONG_COMPARE_NEAR(result.fit.parameters.at(1).error, 0.0098, 5e-5);
    QCOMPARE(array(result, "left").observed.at(0), 5);
  }

  /// x is exp(-rate), with a rate from 1 to 2.
  void the_bands_have_their_values() {
    for (const auto& [file, instances] : {std::pair("bands.h5", 200U), {"merged.h5", 400U}}) {
      const Result result = read_result(fixture(file));
      QCOMPARE(result.instances, instances);
      const std::vector<double>& quantiles = array(result, "course").quantiles;
      THRONG_COMPARE_NEAR(quantiles.at(quantiles.size() / 2 + 1), std::exp(-1.5), 0.01);
    }
  }

  /// The model beside them is as a user wrote it then.
  void an_experiment_gives_what_it_gave_data() { add_kinds_of_study(); }
  void an_experiment_gives_what_it_gave() {
    QFETCH(QString, kind);
    Experiment experiment = read_experiment(fixture(kind.toStdString() + ".toml"));
    experiment.device = "cpu";
    const auto now = run(experiment);
    const Result then = read_result(fixture(kind.toStdString() + ".h5"));
    QVERIFY2(now->status == Status::done, now->error.c_str());
    const auto figure = [&](const Result& result) {
      if (kind == "ensemble") return scalar(result, "lifetime").mean;
      if (kind == "sweep") return result.sweep.at(0, 5).mean;
      if (kind == "fit") return result.fit.parameters.at(0).value;
      return result.sensitivity.outputs.at(0).total.at(2).estimate;
    };
    THRONG_COMPARE_NEAR(figure(*now), figure(then), 1e-5);
  }

  void the_ensemble_can_be_extended() {
    const QTemporaryDir folder;
    const QString longer = folder.filePath("longer.h5");
    QCOMPARE(QProcess::execute(QCoreApplication::applicationDirPath() + "/throng",
                               {"extend", fixture("ensemble.h5").c_str(), "--size", "1000",
                                "--until", "lifetime=1%", "-o", longer}),
             0);
    const Result result = read_result(longer.toStdString());
    QCOMPARE(result.instances, 1000U);
    THRONG_COMPARE_NEAR(scalar(result, "lifetime").mean, 0.5, 0.06);
    QCOMPARE(RowReader(longer.toStdString()).row(255).at("lifetime"), 0.4172630702884521);
  }
};

}  // namespace throng::testing

QTEST_GUILESS_MAIN(throng::testing::Format1Test)
#include "format_1_test.moc"
