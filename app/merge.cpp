#include "core/result/merge.hpp"

#include <fmt/core.h>

#include "app/commands.hpp"
#include "app/summary.hpp"
#include "core/experiment/experiment_file.hpp"
#include "core/result/result_json.hpp"

namespace throng::app {

int merge(const std::vector<std::string>& files, const ExperimentArguments& arguments,
          const std::string& model, const RunOptions& options, bool json) {
  MergeOptions how{.target = options.result_file, .replace = options.replace};
  if (arguments.rows) how.rows = parse_count(*arguments.rows, 0, size_limit, {.file = "--rows"});
  how.locate = [&](const Result& result) { return experiment_behind(result, arguments, model); };
  const Result result = merge_results({files.begin(), files.end()}, how);
  if (json) {
    fmt::print("{}\n", to_json(result));
  } else if (result.instances > result.failed) {
    print_summary(result);
  }
  for (const std::string& warning : result.warnings) fmt::print(stderr, "Warning: {}\n", warning);
  return result.status == Status::done ? exit_done : exit_failed;
}

}  // namespace throng::app
