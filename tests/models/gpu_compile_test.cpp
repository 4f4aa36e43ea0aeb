// NVRTC needs no GPU, so every model is compiled for one wherever the tests run.
#include <QTemporaryDir>
#include <QTest>

#include "core/base/files.hpp"
#include "core/experiment/experiment_file.hpp"
#include "core/model/catalogue.hpp"
#include "cuda/gpus.hpp"
#include "cuda/toolkit.hpp"
#include "tests/support/running.hpp"

namespace throng::testing {

class GpuCompileTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void theFirstToolkitThatSuitsTheDriverIsTaken() {
    const QTemporaryDir temporary;
    std::vector<std::filesystem::path> folders;
    const auto add = [&](const std::string& libraries, const std::string& major,
                         const std::string& minor, const std::string& header) {
      const auto& folder =
          folders.emplace_back(temporary.filePath(QString::number(folders.size())).toStdString());
      for (const std::string& file : {"include/" + header, libraries + "/libcudart.so." + major,
                                      libraries + "/libnvrtc.so." + major,
                                      libraries + "/libnvrtc-builtins.so." + major + "." + minor}) {
        create_directories((folder / file).parent_path());
        replace_file(folder / file, "");
      }
    };
    add("lib", "13", "0", "nvrtc.h");
    add("lib64", "12", "4", "curand_philox4x32_x.h");
    QVERIFY(!cuda::find_toolkit(folders, 13000));
    add("lib64", "13", "1", "curand_philox4x32_x.h");
    add("lib", "12", "9", "curand_philox4x32_x.h");
    for (const auto& [driver, version] :
         {std::pair(13000, 13010), {0, 13010}, {12020, 12090}, {11080, 0}}) {
      QCOMPARE(cuda::find_toolkit(folders, driver).value_or(cuda::Toolkit{}).version, version);
    }
  }

  void everyExampleCompiles_data() {
    QTest::addColumn<QString>("name");
    for (const std::filesystem::path& file : shipped_examples()) {
      QTest::newRow(file.filename().c_str()) << QString(file.filename().c_str());
    }
  }
  void everyExampleCompiles() {
    if (!cuda::available()) QSKIP("there is no CUDA");
    QFETCH(QString, name);
    Experiment experiment = example(name.toStdString());
    // One of the oldest cards in one precision, and a recent one in the other.
    for (const auto& [precision, capability] :
         {std::pair(Precision::single_precision, 75), std::pair(Precision::double_precision, 90)}) {
      experiment.precision = precision;
      const auto program = make_plan(experiment)->program;
      QVERIFY(file_size(cuda::compile(program->model, capability)) > 0);
      QVERIFY(file_size(cuda::compile(program->bookkeeping, capability)) > 0);
    }
  }

  void everyFormOfModelCompiles() {
    if (!cuda::available()) QSKIP("there is no CUDA");
    for (const char* text : {"model = 'fixtures/draws'", "model = 'fixtures/pyramid'",
                             "model = 'fixtures/walk'\nparameters.lanes = 96",
                             "model = 'particles'\nparameters.count = 4000"}) {
      QVERIFY(file_size(cuda::compile(make_plan(experiment_of(text))->program->model, 90)) > 0);
    }
  }
};

}  // namespace throng::testing

QTEST_GUILESS_MAIN(throng::testing::GpuCompileTest)
#include "gpu_compile_test.moc"
