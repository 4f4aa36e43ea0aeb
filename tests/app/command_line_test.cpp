// Runs the real program.
#include <sys/resource.h>

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QTemporaryDir>
#include <QTest>
#include <csignal>

#include "core/base/files.hpp"
#include "core/experiment/experiment_file.hpp"
#include "core/result/result_file.hpp"
#include "tests/support/running.hpp"

namespace throng::testing {
namespace {

struct Outcome {
  int status = -1;
  QByteArray output;
  std::string errors;

  [[nodiscard]] QJsonDocument json() const { return QJsonDocument::fromJson(output); }
};

}  // namespace

class CommandLineTest : public QObject {
  Q_OBJECT

  std::optional<QTemporaryDir> folder_;

  [[nodiscard]] std::string path(const char* name) const {
    return folder_->filePath(name).toStdString();
  }
  [[nodiscard]] QStringList files() const { return QDir(folder_->path()).entryList(QDir::Files); }

  void write_file(const std::string& rest) const {
    replace_file(path("e.toml"), "model = '" THRONG_SOURCE_DIR "/tests/fixtures/draws'\n" + rest);
  }
  void start(QProcess& process, const QString& arguments) const {
    process.setWorkingDirectory(folder_->path());
    process.start(QCoreApplication::applicationDirPath() + "/throng",
                  QProcess::splitCommand(arguments));
  }
  static Outcome finish(QProcess& process) {
    process.waitForFinished(300'000);
    return {process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1,
            process.readAllStandardOutput(), process.readAllStandardError().toStdString()};
  }
  [[nodiscard]] Outcome call(const QString& arguments) const {
    QProcess process;
    start(process, arguments);
    return finish(process);
  }

 private Q_SLOTS:
  void init() {
    folder_.emplace();
    write_file("");
  }

  void settingAnElementLeavesItsNeighboursAndSettingARowReplacesIt() {
    QDir(folder_->path()).mkdir("m");
    replace_file(path("m/model.toml"), R"(name = "m"
      axes = [{ name = "at", values = [0, 0.5] }, { name = "k", values = [0, 5] }]
      parameters = [{ name = "w", axes = ["at"], default = 0 },
                    { name = "M", axes = ["k", "k"], default = 0 }]
      outputs = [{ name = "y" }])");
    replace_file(path("m/model.cpp"), R"(#include "throng/model.hpp"
      void run(throng::Instance& in) { in.out.y = in.p.w[0] + in.p.w[1] + in.p.M[0][1]; })");
    replace_file(path("e.toml"), "model = './m'\n[parameters]\n'w.0.5' = 20\n'M.0.5' = 7");
    const Outcome outcome = call("run e.toml --size 1 --set w.0=1 --set M.0=300 --json");
    QVERIFY2(outcome.status == 0, outcome.errors.c_str());
    QCOMPARE(outcome.json()["outputs"]["y"]["mean"].toDouble(), 321);
  }

  void printsOneObjectAndWritesTheSameResult() {
    const Outcome outcome = call(
        R"(run e.toml --size 1e4 --seed 7 --set "x={ from = 2, to = 4 }" --precision single --json -o r.h5)");
    QCOMPARE(outcome.status, 0);
    const QJsonDocument json = outcome.json();
    QCOMPARE(json["status"].toString(), "done");
    QCOMPARE(json["instances"].toInt(), 10'000);
    QCOMPARE(json["failed"].toInt(-1), 0);
    QVERIFY(json["warnings"].toArray().isEmpty() && !json["device"].toString().isEmpty());
    QVERIFY(json["seconds"]["kernel"].toDouble() > 0 && json["seconds"]["compile"].isDouble());
    const double mean = json["outputs"]["x"]["mean"].toDouble();
    THRONG_COMPARE_NEAR(mean, 3, 4 * json["outputs"]["x"]["stderr"].toDouble());
    const Result stored = read_result(path("r.h5"));
    QCOMPARE(scalar(stored, "x").mean, mean);
    // The stored experiment has every effective setting, so it gives the same bits again.
    Experiment again = stored.provenance->experiment;
    again.model = THRONG_SOURCE_DIR "/tests/fixtures/draws";
    QCOMPARE(fingerprint(*run(again)), fingerprint(stored));
  }

  void badInputIsRefusedWithItsPlace_data() {
    QTest::addColumn<QString>("text");
    QTest::addColumn<QString>("options");
    QTest::addColumn<QString>("message");
    const auto row = [](const char* text, const char* options, const char* message) {
      QTest::newRow(message) << text << options << message;
    };
    row("seed = \n", "", "e.toml:2: not valid TOML");
    row("sede = 1\n", "", "e.toml:2: unknown key \"sede\"; did you mean \"seed\"?");
    row("[parameters]\n\nfacse = 1\n", "",
        "e.toml:4: unknown parameter \"facse\"; did you mean \"faces\"?");
    row("[parameters]\nx = -1e7\n", "", "e.toml:3: x must be at least -1000000");
    row("[parameters]\nx = nan\n", "", "e.toml:3: x must be a finite number");
    row("[parameters]\nx = 'one'\n", "", "e.toml:3: x must be a number");
    row("[parameters]\nfaces = 2.5\n", "", "e.toml:3: faces must be a whole number");
    row("[parameters]\nx = { from = 2, to = 1 }\n", "", "e.toml:3: x has its ends reversed");
    row("[parameters]\nx = { draw = 'nromal' }\n", "", "did you mean \"normal\"?");
    row("[parameters]\nx = { draw = 'log-uniform', from = 0, to = 1 }\n", "", "must start above 0");
    row("[study]\nsize = 0\n", "", "e.toml:3: size must be a whole number from 1");
    row("[study]\nkind = 'ensemlbe'\n", "", "did you mean \"ensemble\"?");
    row("[data]\nfile = 'x'\n", "", "e.toml:3: unknown input \"file\"");
    row("", "--size 1e15", "--size: size must be a whole number");
    row("", "--size -3", "from 1 to 1,000,000,000,000");
    row("", "--size 1e12 --rows 1e12 -o r.h5", "r.h5: ");
    row("", "--set x", "write it as NAME=VALUE");
    row("", "--set y=1", "--set y: unknown parameter");
    row("", "--precision half", "unknown precision");
    row("", "--device gpu:99", "--device: ");
    row("", "--nonsense", "--nonsense");
    row("", "-o missing/r.h5", "missing/r.h5: cannot be written");
    row("", "-o e.toml --force", "is an input of this run");
  }
  void badInputIsRefusedWithItsPlace() {
    QFETCH(QString, text);
    QFETCH(QString, options);
    QFETCH(QString, message);
    write_file(text.toStdString());
    const Outcome outcome = call("run e.toml --json " + options);
    THRONG_VERIFY_CONTAINS(outcome.errors, message.toStdString());
    QCOMPARE(outcome.status, 2);
    QVERIFY(outcome.output.isEmpty());
    QCOMPARE(files(), QStringList{"e.toml"});
  }

  void anEarlierResultStaysWhole() {
    replace_file(path("r.h5"), "earlier");
    QCOMPARE(call("run e.toml -o r.h5").status, 2);

    QProcess full;
    full.setChildProcessModifier([] {
      const rlimit limit{20'000'000, 20'000'000};
      setrlimit(RLIMIT_FSIZE, &limit);
    });
    start(full, "run e.toml -o r.h5 --force --size 2e6");
    const Outcome outcome = finish(full);
    QCOMPARE(outcome.status, 1);
    THRONG_VERIFY_CONTAINS(outcome.errors, "r.h5");

    QProcess interrupted;
    start(interrupted, "run e.toml -o r.h5 --force --size 1e12 --rows 10");
    QTRY_VERIFY_WITH_TIMEOUT(std::filesystem::exists(path("r.h5.checkpoint/run")), 60'000);
    kill(static_cast<pid_t>(interrupted.processId()), SIGINT);
    QCOMPARE(finish(interrupted).status, 1);
    QCOMPARE(read_file(path("r.h5"), 100), "earlier");
    QCOMPARE(files(), (QStringList{"e.toml", "r.h5"}));

    QCOMPARE(call("run e.toml -o r.h5 --force").status, 0);
    QCOMPARE(read_result(path("r.h5")).instances, 1024U);
    THRONG_VERIFY_CONTAINS(call("run r.h5").errors, "r.h5: is a result");
  }

  void aResultNeverReplacesItsModel() {
    QCOMPARE(call("new m").status, 0);
    replace_file(path("a.ant"), "x' = -x; x = 1");
    replace_file(path("a.toml"), "model = 'a.ant'");
    for (const QString arguments : {"a.toml -o a.ant", "m/experiment.toml -o m/model.cpp",
                                    "m/experiment.toml -o m/model.toml"}) {
      THRONG_VERIFY_CONTAINS(call("run --force " + arguments).errors, "is an input of this run");
    }
  }

  void lostOutputIsAFailure() {
    QProcess process;
    process.setStandardOutputFile("/dev/full");
    start(process, "run e.toml --json");
    QCOMPARE(finish(process).status, 1);
  }

  void withoutAGpuTheCpuRunsAndSaysWhy() {
    qputenv("CUDA_VISIBLE_DEVICES", "-1");
    const Outcome automatic = call("run e.toml");
    const Outcome insisting = call("run e.toml --device gpu");
    qunsetenv("CUDA_VISIBLE_DEVICES");
    QCOMPARE(automatic.status, 0);
    THRONG_VERIFY_CONTAINS(automatic.errors, ". Running on the CPU.");
    QCOMPARE(insisting.status, 2);
    THRONG_VERIFY_CONTAINS(insisting.errors, "no GPU can be used");
  }

  void listsAndBenchmarks() {
    QVERIFY(call("models").output.contains("gene-circuit"));
    QVERIFY(call("models gene-circuit").output.contains("half_life[gene]"));
    THRONG_VERIFY_CONTAINS(call("models gene-circiut").errors, "did you mean \"gene-circuit\"?");
    THRONG_VERIFY_CONTAINS(call("rnu e.toml").errors, "did you mean \"run\"?");
    QCOMPARE(call("devices --json").json()["devices"][0]["id"].toString(), "cpu");
    QCOMPARE(call("bench e.toml --device cpu --size 1000 --json").status, 0);
    write_file("study.until.uniform = '10%'\n");
    QCOMPARE(call("bench e.toml --device cpu --precision double").status, 0);
  }

  void anExperimentSurvivesBeingWritten() {
    for (const auto& entry : std::filesystem::directory_iterator(resource_folder() / "examples")) {
      if (entry.path().extension() != ".toml") continue;
      Experiment experiment = read_experiment(entry.path());
      experiment.title = "\"Quotes\", \\, é and\na new line";
      write_experiment(experiment, path("copy.toml"));
      const Experiment copy = read_experiment(path("copy.toml"));
      QCOMPARE(copy.title, experiment.title);
      QCOMPARE(to_toml(copy, "/"), to_toml(experiment, "/"));
      for (const Assignment& assignment : experiment.parameters) {
        QVERIFY(copy.find(assignment.name)->value == assignment.value);
      }
    }
  }

  void theManualsExperimentRuns() {
    const QString page =
        QString::fromStdString(read_file(THRONG_SOURCE_DIR "/docs/experiments.md", 1e6));
    replace_file(path("e.toml"),
                 page.section("```toml\n", 1, 1).section("```", 0, 0).toStdString());
    QCOMPARE(call("run e.toml --json").json()["instances"].toInt(), 1000);
  }
};

}  // namespace throng::testing

QTEST_GUILESS_MAIN(throng::testing::CommandLineTest)
#include "command_line_test.moc"
