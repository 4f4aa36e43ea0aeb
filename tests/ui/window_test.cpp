// The real window over the real engine, from choosing a model to reading back the exported file.
#include <QSlider>

#include "core/experiment/experiment_file.hpp"
#include "core/model/catalogue.hpp"
#include "core/result/result_file.hpp"
#include "tests/ui/window_fixture.hpp"
#include "ui/charts/chart.hpp"
#include "ui/state/cached_result.hpp"

using namespace throng;
using namespace throng::ui;
using namespace throng::ui::testing;
namespace fs = std::filesystem;

class WindowTest : public QObject, WindowFixture {
  Q_OBJECT

  void export_to(const fs::path& target) {
    click(*window_, "export");
    pick_file(*window_, qt(target.string()));
  }

 private Q_SLOTS:
  void cleanup() { window_.reset(); }

  void from_choosing_a_model_to_the_exported_file() {
    replace_file(file("lost.toml"), "model = 'no-such-model'\n");
    MainWindow& window = open_window(file("lost.toml"));
    QVERIFY(text_of(window, "problem").contains("no-such-model"));
    choose(window, "model", qt(find_model({.model = "gene-circuit"}).title));
    type(window, "parameters.step", "0.5");
    type(window, "seed", "7");
    choose(window, "precision", "Double");
    const auto shown = run("200");
    QCOMPARE(shown->status, Status::done);
    const ScalarSummary& followed = shown->scalars.at(0);
    QVERIFY(followed.error > 0);
    const QString estimate = spaced(estimate_text(followed.mean, followed.error));
    QCOMPARE(text_of(window, "estimate"), estimate);
    QCOMPARE(text_of(window, "instances"), "200");

    auto* tabs = find<QTabWidget>(window, "views");
    for (int tab = tabs->count() - 1; tab >= 0; --tab) {
      tabs->setCurrentIndex(tab);
      for (const Chart* chart : tabs->currentWidget()->findChildren<Chart*>()) {
        QTRY_VERIFY2(chart->drawn_points() > 0, qPrintable(chart->plot().title));
      }
    }
    QVERIFY(find<QSlider>(window, "axis time")->value() > 0);

    export_to(file("exported"));
    written("exported.h5");
    const Result exported = read_result(file("exported.h5"));
    QCOMPARE(exported.instances, 200U);
    QVERIFY(exported.scalar(followed.name)->mean == followed.mean);
    const Experiment& recorded = exported.provenance->experiment;
    QCOMPARE(recorded.seed, 7U);
    QCOMPARE(recorded.precision, Precision::double_precision);
    QCOMPARE(std::get<double>(recorded.find("step")->value), 0.5);

    // The saved experiment gives the same bits without the window.
    trigger("save");
    pick_file(window, folder_.filePath("saved.toml"));
    QTRY_VERIFY(!document().modified());
    const auto again = engine_.start(make_plan(read_experiment(file("saved.toml"))), {})->wait();
    QVERIFY(again->scalar(followed.name)->mean == followed.mean);
    QVERIFY(window.close());

    // Opening the result shows it and runs nothing.
    MainWindow& second = open_window(file("exported.h5"));
    QCOMPARE(text_of(second, "estimate"), estimate);
    QVERIFY(!runs().active() && !document().problem());
    offer_picture(second, "opened");
    QVERIFY(fs::is_empty(CachedResult::root()));
    export_to(file("copy.h5"));
    QTRY_VERIFY(fs::exists(file("copy.h5")));
    QVERIFY(read_file(file("copy.h5"), 1 << 30) == read_file(file("exported.h5"), 1 << 30));
  }

  void bad_input_starts_no_run_and_loses_no_result() {
    MainWindow& window = open_window();
    offer_picture(window, "start");
    const auto kept = run("64");
    type(window, "data.circuit", "/missing");
    wait_until([this] { return !document().checking(); }, "the check");
    QVERIFY(text_of(window, "data.circuit#problem").contains("/missing"));
    click(window, "data.circuit#clear");
    for (const auto& [field, text] : {std::pair{"parameters.step", "-1"}, {"study.size", "1e"}}) {
      type(window, field, text);
      click(window, "run");
      QTRY_VERIFY(!runs().active());
      QVERIFY(document().problem(field));
      QVERIFY(runs().result() == kept);
    }
    offer_picture(window, "refused");
    type(window, "study.size", "64");
    trigger("save");
    pick_file(window, folder_.filePath("refused.toml"));
    QVERIFY(answer(window, QMessageBox::Ok).contains("not saved"));
    QVERIFY(!fs::exists(file("refused.toml")));

    replace_file(file("broken.toml"), "model = 'gene-circuit'\nseed = = 1\n");
    trigger("open");
    pick_file(window, folder_.filePath("broken.toml"));
    QVERIFY(answer(window, QMessageBox::Ok).contains("broken.toml:2"));
    QVERIFY(runs().result() == kept && fs::exists(runs().file().path));
  }

  void a_run_pauses_resumes_and_keeps_what_it_had_when_cancelled() {
    MainWindow& window = open_window();
    type(window, "study.size", "1e10");
    click(window, "run");
    wait_until([this] { return runs().result() && runs().result()->instances > 0; }, "instances");
    click(window, "pause");
    QTRY_COMPARE_WITH_TIMEOUT(runs().result()->status, Status::paused, patience_ms);
    const std::uint64_t at_pause = runs().result()->instances;
    click(window, "pause");
    QTRY_VERIFY_WITH_TIMEOUT(runs().result()->instances > at_pause, patience_ms);

    QVERIFY(!window.close());
    answer(window, QMessageBox::Discard);
    QVERIFY(answer(window, QMessageBox::Cancel).contains("under way"));
    QVERIFY(window.isVisible() && runs().active());

    click(window, "cancel");
    QTRY_VERIFY_WITH_TIMEOUT(!runs().active(), patience_ms);
    find<QWidget>(window, "banner");
    offer_picture(window, "cancelled");
    const std::uint64_t instances = runs().result()->instances;
    const fs::path kept = runs().file().path;
    QVERIFY(!window.close());
    answer(window, QMessageBox::Discard);
    QTRY_VERIFY(!window.isVisible());
    window_.reset();
    const Result partial = read_result(kept);
    QCOMPARE(partial.status, Status::cancelled);
    QCOMPARE(partial.instances, instances);
  }

  void closing_waits_for_every_export() {
    MainWindow& window = open_experiment(drawn);
    run("20000");
    // No event is delivered in between, so the second is still queued when the window is closed.
    for (const char* name : {"first.h5", "second.h5"}) {
      window.workspace().export_result();
      Q_EMIT window.findChildren<QFileDialog*>().back()->fileSelected(folder_.filePath(name));
      window.findChildren<QFileDialog*>().back()->reject();
    }
    document().mark_saved(file("experiment.toml"), document().revision());
    QVERIFY(!window.close());
    QTRY_VERIFY(!window.isVisible());
    QCOMPARE(read_result(file("second.h5")).instances, 20'000U);
  }

  void a_stopped_run_is_no_longer_listed_as_under_way() {
    MainWindow& window =
        open_experiment("model = 'ishigami'\nstudy = { size = 1_000_000_000_000, rows = 0 }\n");
    click(window, "run");
    const auto under_way = [this] {
      return std::ranges::count(runs().history().runs(), RunState::under_way, &PastRun::state);
    };
    wait_until([this] { return runs().result() && runs().result()->instances > 0; }, "instances");
    runs().history().refresh();
    QTRY_COMPARE(under_way(), 1);
    window.workspace().open(example("ishigami.toml"));
    answer(window, QMessageBox::Discard);
    QTRY_COMPARE(under_way(), 0);
  }

  void cached_results_go_when_replaced_or_orphaned() {
    const fs::path orphan = CachedResult::root() / "orphan";
    fs::create_directory(orphan);
    replace_file(orphan / "result.h5", "left by a crash");
    {
      const CachedResult of_another_window;
      open_window();
      type(*window_, "study.size", "16");
      const auto slide = [this] {
        QTest::keyClick(find<QSlider>(*window_, "parameters.T#slider"), Qt::Key_Right);
        wait_until([this] { return !runs().tuning(); }, "the slider's runs");
      };
      slide();
      const fs::path first = runs().file().path;
      QVERIFY(fs::exists(first));
      slide();
      QTRY_VERIFY(!fs::exists(first) && !fs::exists(orphan));
      window_.reset();
      QVERIFY(fs::exists(of_another_window.file().parent_path()));
    }
    QVERIFY(fs::is_empty(CachedResult::root()));
  }
};

QTEST_MAIN(WindowTest)
#include "window_test.moc"
