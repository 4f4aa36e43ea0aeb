#include "ui/desk/descriptions.hpp"

#include <QStringList>

#include "core/base/text.hpp"
#include "core/experiment/experiment_file.hpp"
#include "core/result/row_reader.hpp"
#include "ui/base/wording.hpp"

namespace throng::ui {

std::string command_line(const Experiment& experiment) {
  // Paths start from the folder of the experiment's file.
  const std::string text = to_toml(experiment, "/tmp");
  std::string end = "END";
  while (text.find(end) != std::string::npos) end += "_";
  return "settings=$(mktemp -p /tmp) && cat > \"$settings\" <<'" + end +
         "' && throng run \"$settings\" -o result.h5\n" + text + end + "\n";
}

QString describe_file(const Result& result, const std::filesystem::path& file) {
  QStringList parts{"every setting", "the model's source"};
  if (!result.scalars.empty()) parts << "a summary of each output";
  if (result.sweep.table)
    parts << QString("the outputs at %1 points").arg(count_text(result.sweep.finished));
  if (!result.sensitivity.factors.empty()) parts << "the Sobol indices";
  if (!result.fit.parameters.empty()) parts << "the fitted values with their errors";
  for (const auto& array : result.arrays) {
    parts << QString("%1 (%2 values)")
                 .arg("“" + titled(array->label, array->name) + "”",
                      count_text(array->mean.size()));
  }
  if (const std::uint64_t rows = RowReader(file).rows(); rows > 0) {
    parts << QString("a row for %1 instances")
                 .arg(rows < result.instances ? "each of the first " + count_text(rows)
                                              : "each of the " + count_text(rows));
  }
  return QString("The file takes %1. It holds %2, and the timings.%3")
      .arg(qt(byte_size(std::filesystem::file_size(file))), parts.join(", "),
           result.provenance->inputs.empty()
               ? ""
               : " Of the input files it holds only names and hashes.");
}

}  // namespace throng::ui
