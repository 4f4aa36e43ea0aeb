// The inputs that the fuzzers start from, and those with which they once found a bug.
#include "tests/fuzz/readers.hpp"

#include <QTest>

#include "core/base/files.hpp"

namespace throng::testing {

namespace fs = std::filesystem;

class ReadersTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void goodInputIsReadAndBadInputRefused_data() {
    QTest::addColumn<QString>("path");
    for (const auto& entry :
         fs::recursive_directory_iterator(THRONG_SOURCE_DIR "/tests/fuzz/inputs")) {
      const fs::path& file = entry.path();
      if (!entry.is_regular_file()) continue;
      QTest::addRow("%s/%s", file.parent_path().filename().c_str(), file.filename().c_str())
          << file.c_str();
    }
  }
  void goodInputIsReadAndBadInputRefused() {
    QFETCH(const QString, path);
    const fs::path file = path.toStdString();
    const std::string refusal = feed(file.parent_path().filename(), read_file(file, 1'000'000));
    QVERIFY2(refusal.empty() == file.filename().string().starts_with("good"), refusal.c_str());
  }

  void depthOverrunsNoStack() {
    const auto many = [](const char* piece) { return QByteArray(piece).repeated(100'000); };
    for (const QByteArray& text :
         {"a" + many(".a") + " = 1", "[a" + many(".a") + "]", "a = " + many("[")})
      QVERIFY(feed("experiment", text.toStdString()).starts_with("/in/a.toml:1: not valid TOML"));
    const QByteArray brackets = "x' = " + many("(") + "x" + many(")");
    QVERIFY(
        QByteArray::fromStdString(feed("antimony", brackets.toStdString())).contains("too deeply"));
  }
};

}  // namespace throng::testing

QTEST_GUILESS_MAIN(throng::testing::ReadersTest)
#include "readers_test.moc"
