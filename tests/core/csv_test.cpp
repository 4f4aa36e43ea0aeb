#include "core/base/csv.hpp"

#include <fmt/format.h>

#include <QTest>
#include <random>

namespace throng {
namespace {

Table read(const QByteArray& text) { return read_csv(text.toStdString(), {.file = "t.csv"}); }

}  // namespace

class CsvTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void readsLikeTheCleanFile_data() {
    QTest::addColumn<QByteArray>("text");
    QTest::addColumn<int>("last_line");
    const auto row = [](const char* name, const char* text, int last_line) {
      QTest::newRow(name) << QByteArray(text) << last_line;
    };
    row("clean", "age,net_wage\n16,\n17,1234.5\n", 3);
    row("Excel", "\xEF\xBB\xBF\"Age\",Net Wage\r\n16,\r\n17,\"1,234.50\"", 3);
    row("German Excel", "sep=;\nage;net_wage\n16;\n17;1.234,5\n;\n", 4);
    row("old Mac", "age,net_wage\r16\r17,1234.5\r", 3);
    row("Stata", "NET_WAGE\tAGE\n.\t16\n1234.5\t17\n", 3);
    row("tabs and an empty first cell", "net_wage\tage\n\t16\n1234,5\t17\n", 3);
    row("write.csv", "\"\",\"age\",\"net.wage\"\n\"1\",16,NA\n\"2\",17,1234.5\n", 3);
    row("write.table", "\"age\"\t\"net.wage\"\n\"1\"\t16\tNA\n\"2\"\t17\t1234.5\n", 3);
    row("title", "Wages in 1979,,\n,,\nage,net_wage,\n16,NaN,\n\n 17 , +1.2345e3 ,\n", 6);
    row("note over two lines", "age,note,net_wage\n16,\"a,\n\"\"b\"\"\",\n17,,1234.5\n", 4);
  }
  void readsLikeTheCleanFile() {
    QFETCH(QByteArray, text);
    QFETCH(int, last_line);
    const Table table = read(text);
    QCOMPARE(table.rows(), 2U);
    QCOMPARE(table.number(0, table.column("age")), 16);
    QCOMPARE(table.number(1, table.column("age")), 17);
    QVERIFY(!table.number_if_given(0, table.column("net_wage")));
    QCOMPARE(table.number(1, table.column("net_wage")), 1234.5);
    QCOMPARE(table.lines[1], last_line);
  }

  void refuses_data() {
    QTest::addColumn<QByteArray>("text");
    QTest::addColumn<QString>("message");
    const auto row = [](const QByteArray& text, const char* message) {
      QTest::newRow(message) << text << QString(message);
    };
    row("\n,,\n", "t.csv: the file is empty");
    row(QByteArray("\xFF\xFEw\0a\0", 6), "t.csv: this is not a CSV file in UTF-8");
    row("year,wgae\n1,2\n", R"(t.csv:1: there is no column "wage"; did you mean "wgae"?)");
    row("x,y\n1,2\n", R"(t.csv:1: there is no column "wage"; it has x, y)");
    row("Wage,WAGE\n1,2\n", R"(t.csv:1: two columns are named "wage")");
    row("age,wage\n1,2\n3,12abc\n", R"(t.csv:3: column "wage": "12abc" is not a finite number)");
    row("age,wage\n1,inf\n", R"(t.csv:2: column "wage": "inf" is not a finite number)");
    row("age,wage\n1,\n", R"(t.csv:2: column "wage": a number is missing)");
    row("age;wage\n1;1.234\n", R"(t.csv:2: column "wage": "1.234" is ambiguous)");
    row("age,wage\n1,\"1,234\"\n", R"(t.csv:2: column "wage": "1,234" is ambiguous)");
    row("age;wage\n1,5;2,5\n3;4.5\n", R"(t.csv:3: column "wage": "4.5" has another decimal mark)");
    row("age;wage\n1,5;2,5\n3;4.5e3\n", R"(t.csv:3: column "wage": "4.5e3" has another decimal)");
    row("age,wage\n1,2\n3,4,5\n", "t.csv:3: cell 3 has no name in the header on line 1");
    row("wage\n1,5\n2,5\n", "t.csv:2: cell 2 has no name in the header on line 1");
    row("age,wage\n1,\"2\n3,4\n", "t.csv:2: a quote opens here and never closes");
  }
  void refuses() {
    QFETCH(QByteArray, text);
    QFETCH(QString, message);
    QString refusal;
    try {
      const Table table = read(text);
      const std::size_t wage = table.column("wage");
      for (std::size_t row = 0; row < table.rows(); ++row) (void)table.number(row, wage);
    } catch (const Refusal& caught) {
      refusal = caught.what();
    }
    QCOMPARE(refusal.left(message.size()), message);
  }

  void prefersTheExactName() {
    const Table table = read("t,T\n1,2\n");
    QCOMPARE(table.column("T"), 1U);
    QCOMPARE(table.column("t"), 0U);
  }

  void keepsEveryBitOfRandomNumbers() {
    std::mt19937_64 random(1);
    for (const char* separator : {",", ";", "\t"}) {
      std::vector<double> values(300);
      for (double& value : values) value = std::cauchy_distribution(0.0, 1e3)(random);
      std::string text = fmt::format("a{0}b{0}c\n", separator);
      for (auto value = values.begin(); value != values.end(); value += 3) {
        text += fmt::format("{}\n", fmt::join(value, value + 3, separator));
      }
      if (*separator == ';') std::ranges::replace(text, '.', ',');
      const Table table = read_csv(text, {});
      QCOMPARE(table.cells.size(), values.size());
      for (std::size_t i = 0; i < values.size(); ++i) {
        QVERIFY(table.number(i / 3, i % 3) == values[i]);
      }
    }
  }
};

}  // namespace throng

QTEST_GUILESS_MAIN(throng::CsvTest)
#include "csv_test.moc"
