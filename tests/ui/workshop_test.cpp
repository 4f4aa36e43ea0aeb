// Writing a model in the window.
#include <QPlainTextEdit>

#include "core/result/merge.hpp"
#include "core/workshop/new_model.hpp"
#include "tests/ui/window_fixture.hpp"
#include "ui/charts/chart.hpp"
#include "ui/workshop/code_editor.hpp"

namespace throng::ui::testing {
namespace fs = std::filesystem;
using namespace std::string_literals;
namespace {

void edit(CodeEditor& editor, const QString& from, const QString& to) {
  if (!editor.findFirst(from, false, true, false, true, true, 0, 0))
    throw std::runtime_error("no " + from.toStdString());
  editor.replace(to);
}

/// QScintilla 2.14's annotation() does not return the text.
QString mark_at(const CodeEditor& editor, int line) {
  const auto fetch = [&](void* into) {
    return editor.SendScintilla(CodeEditor::SCI_ANNOTATIONGETTEXT, static_cast<ulong>(line), into);
  };
  QByteArray text(fetch(nullptr), '\0');
  fetch(text.data());
  return QString::fromUtf8(text);
}

}  // namespace

class WorkshopTest : public QObject, WindowFixture {
  Q_OBJECT

  /// Waits for the end of the run that `act` starts.
  std::shared_ptr<const Result> run_by(const std::function<void()>& act) {
    const auto before = runs().result();
    act();
    wait_until([&] { return !runs().active() && runs().result() && runs().result() != before; },
               "a run");
    return runs().result();
  }

 private Q_SLOTS:
  void cleanup() { window_.reset(); }

  void saving_replaces_only_a_run_that_saving_started() {
    replace_file(file("decay.ant"), "x' = -x\nx = 1\n");
    MainWindow& window = open_experiment(
        "model = 'decay.ant'\nparameters.x = { from = 1, to = 2 }\n"
        "study = { size = 1_000_000_000_000, rows = 0 }\n");
    const auto started = [this] { return runs().result() && !runs().starting(); };
    click(window, "run");
    wait_until(started, "the user's run");
    const fs::path users = runs().file().path;
    for (int saves = 0; saves < 2; ++saves) window.workspace().run_for_change();
    QVERIFY(runs().queued() == 1 && runs().file().path == users);

    runs().cancel();
    wait_until([&] { return runs().file().path != users && runs().active() && started(); },
               "the next");
    window.workspace().run_for_change();
    QVERIFY(runs().queued() == 0 && runs().starting());
  }

  void a_source_in_another_encoding_is_left_alone() {
    const fs::path experiment = create_model(file("latin"), "function");
    replace_file(file("latin/model.cpp"), "// M\xfcller\n");
    MainWindow& window = open_window(experiment);
    trigger("edit source");
    QVERIFY(find<CodeEditor>(window, "model.cpp")->isReadOnly());
    QVERIFY(text_of(window, "source message").contains("not in UTF-8"));
  }

  void the_result_follows_typed_equations() {
    const QTemporaryDir folder;
    MainWindow& window = open_window();
    trigger("new model");
    choose(window, "template", "Typed equations");
    type(window, "model folder", folder.filePath("hunt"));
    click(window, "create");
    auto* editor = find<CodeEditor>(window, "model.ant");
    click(window, "follow typing");
    const auto result = run_by([&] { edit(*editor, "predators = 5", "predators = 0"); });
    QCOMPARE(result->scalar("predators")->mean, 0);
    edit(*editor, "growth*prey", "grwoth*prey");
    wait_until([&] { return mark_at(*editor, 1).contains("\"growth\"?"); }, "the mistake");
    const QLabel* estimate = find<QLabel>(window, "estimate");
    QVERIFY(estimate->fontMetrics().horizontalAdvance(estimate->text()) <= estimate->width());
    offer_picture(window, "equations");
  }

  void a_new_model_is_edited_broken_and_mended() {
    const QTemporaryDir folder;
    const fs::path source = path_of(folder.filePath("my <b>model/model.cpp"));
    MainWindow& window = open_window();
    trigger("new model");
    choose(window, "template", "A plain function");
    type(window, "model folder", qt(source.parent_path()));
    offer_picture(*find<QDialog>(window), "new model");
    click(window, "create");
    auto* editor = find<CodeEditor>(window, "model.cpp");
    QVERIFY(!runs().result());
    const auto saved_with = [&](const QString& from, const QString& to) {
      edit(*editor, from, to);
      return run_by([&] { QTest::keyClick(editor, Qt::Key_S, Qt::ControlModifier); });
    };

    QCOMPARE(saved_with("last = population", "last = rand()")->status, Status::failed);
    QVERIFY(mark_at(*editor, 20).contains("in.random.uniform()"));
    QCOMPARE(text_of(window, "status"), "Failed");
    offer_picture(window, "editor error");
    QCOMPARE(saved_with("rand()", "1; assert(in.replica != 5)")->status, Status::failed);
    QVERIFY(mark_at(*editor, 20).contains("instance 5 failed assert"));
    QCOMPARE(saved_with("1; assert(in.replica != 5)", "7")->scalar("last")->mean, 7.0);
    QVERIFY(mark_at(*editor, 20).isEmpty() && !editor->isModified());

    const std::string outside = editor->text().replace("last = 7", "last = 8").toStdString();
    QCOMPARE(run_by([&] { replace_file(source, outside); })->scalar("last")->mean, 8.0);
    QCOMPARE(editor->text(), qt(outside));
    offer_picture(window, "editor");

    edit(*editor, "last = 8", "last = 9");
    replace_file(source, outside + "\n");
    wait_until([&] { return text_of(window, "source message").contains("elsewhere"); },
               "a warning");
    QVERIFY(editor->text().contains("last = 9"));
    window.close();
    QVERIFY(answer(window, QMessageBox::Save).contains("model's source"));
    wait_until([&] { return !editor->isModified(); }, "the save");
    QVERIFY(qt(read_file(source, 100'000)).contains("last = 9"));
  }

  void each_fault_is_followed_by_a_good_run_data() {
    QTest::addColumn<QString>("device");
    for (const char* device : {"cpu", "gpu"}) QTest::newRow(device) << device;
  }
  void each_fault_is_followed_by_a_good_run() {
    QFETCH(const QString, device);
    if (device == "gpu" && engine_.devices().offers.size() == 1) QSKIP("there is no GPU");
    const QTemporaryDir temporary;
    const fs::path folder = path_of(temporary.path());
    replace_file(folder / "model.toml",
                 "name = 'buggy'\ncall_limit = 0.3\noutputs = [{ name = 'y' }]\n"
                 "parameters = [{ name = 'line', default = 0 }]");
    // The loop ends by itself, after some seconds.
    replace_file(folder / "model.cpp", R"(struct Scratch { throng::Array<double, 8> cells; };
      void run(throng::Instance& in) { const int line = in.replica == 70 ? int(in.p.line) : 0;
        if (line == 3) assert(in.replica != 70);
        if (line == 4) in.out.y = in.scratch.cells[line + 4];
        if (line == 5) in.out.y = *reinterpret_cast<volatile double*>(8L * line);
        if (line == 6) for (long i = 0; i < TURNS; ++i) in.out.y = sqrt(in.out.y + 2);
        in.out.y += 1;
      })"s.insert(0, device == "gpu" ? "const long TURNS = 4e7; " : "const long TURNS = 4e9; "));
    replace_file(folder / "experiment.toml",
                 "model = '.'\nstudy.size = 100\ndevice = '" + device.toStdString() + "'");
    MainWindow& window = open_window(folder / "experiment.toml");
    trigger("edit source");
    auto* editor = find<CodeEditor>(window, "model.cpp");
    const auto run_with = [&](double line) {
      document().edit("line", [&](Experiment& experiment) { experiment.assign({"line", line}); });
      wait_until([&] { return !document().checking(); }, "the check");
      return run_by([&] { trigger("run"); });
    };
    for (const auto& [line, deed] : {std::pair(3, "failed assert"),
                                     {4, "used index 8"},
                                     {5, "used a bad address"},
                                     {6, "was still in one call"}}) {
      QCOMPARE(run_with(line)->status, Status::failed);
      const QString mark = mark_at(*editor, line - 1).simplified();
      QVERIFY2(mark.contains("instance 70 " + QString(deed)), qPrintable(mark));
      const auto good = run_with(0);
      QCOMPARE(good->scalar("y")->mean, 1.0);
      QVERIFY(qt(good->provenance->device).startsWith(device));
    }
  }

  void a_merged_result_opens_and_replays() {
    const QTemporaryDir temporary;
    const fs::path folder = path_of(temporary.path());
    Experiment experiment{.model = "ishigami", .device = "cpu"};
    experiment.assign({"x1", Variation{.from = -3, .to = 3}});
    std::vector<fs::path> jobs;
    for (experiment.seed = 1; experiment.seed < 4; ++experiment.seed) {
      jobs.push_back(folder / (std::to_string(experiment.seed) + ".h5"));
      (void)engine_.start(make_plan(experiment), {.result_file = jobs.back()})->wait();
    }
    (void)merge_results(jobs, {folder / "all.h5"});
    MainWindow& window = open_window(folder / "all.h5");
    wait_until([&] { return runs().result() != nullptr; }, "the result");
    QCOMPARE(runs().result()->instances, 3072U);
    QVERIFY(!runs().can_extend());
    offer_picture(window, "merged");
    trigger("replay");
    wait_until([&] { return text_of(window, "replay status").contains("0 of seed 1"); },
               "a replay");
    type(window, "instance", "1030\r");
    wait_until([&] { return text_of(window, "replay status").contains("6 of seed 2"); }, "another");
    offer_picture(window, "merged replay");
  }

  void a_model_is_checked_replayed_and_timed() {
    const QTemporaryDir folder;
    MainWindow& window = open_window(create_model(path_of(folder.filePath("growth")), "function"));
    trigger("edit source");
    edit(*find<CodeEditor>(window, "model.cpp"),
         "in.out.last =", R"(printf("I am %d\n", int(in.replica)); in.out.last =)");
    const auto await = [&](const char* status, const char* words) {
      wait_until([&] { return text_of(window, status).contains(words); }, words);
      offer_picture(window, status);
    };
    trigger("check");
    await("check status", "Nothing is wrong");
    QVERIFY(text_of(window, "Double against single").contains("They agree"));
    trigger("replay");
    await("replay status", "instance 0");
    type(window, "instance", "1234\r");
    await("replay status", "instance 1234");
    QVERIFY(find<QPlainTextEdit>(window, "replay text")->toPlainText().contains("I am 1234"));
    QCOMPARE(find<Chart>(window)->plot().traces.at(0).y.size(), 41U);
    trigger("is the gpu worth it?");
    await("measure status", "10,000 instances");
    QVERIFY(find<Chart>(window)->plot().traces.size() >= 2);
  }

  void opening_runs_no_host_part() {
    const QTemporaryDir folder;
    const fs::path experiment = create_model(path_of(folder.filePath("hosted")), "function");
    const fs::path trace = path_of(folder.filePath("ran"));
    fs::create_directory(experiment.parent_path() / "host");
    replace_file(experiment.parent_path() / "host/prepare.cpp",
                 "#include <cstdio>\nextern \"C\" void throng_prepare(void*) { fclose(fopen(\"" +
                     trace.string() + "\", \"w\")); }");
    MainWindow& window = open_window(experiment);
    trigger("edit source");
    (void)find<CodeEditor>(window, "model.cpp");
    QVERIFY(!fs::exists(trace));
    QCOMPARE(run_by([&] { trigger("run"); })->status, Status::done);
    QVERIFY(fs::exists(trace));
  }
};

}  // namespace throng::ui::testing

QTEST_MAIN(throng::ui::testing::WorkshopTest)
#include "workshop_test.moc"
