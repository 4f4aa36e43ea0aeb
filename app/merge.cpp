#include "core/result/merge.hpp"

#include "app/commands.hpp"
#include "app/summary.hpp"
#include "core/experiment/experiment_file.hpp"

namespace throng::app {

int merge(const std::vector<std::string>& files, const ExperimentArguments& arguments,
          const std::string& model, const RunOptions& options, bool json) {
  MergeOptions how{.target = options.result_file, .replace = options.replace};
  if (arguments.rows) how.rows = parse_count(*arguments.rows, 0, size_limit, {.file = "--rows"});
  how.locate = [&](const Result& result) { return experiment_behind(result, arguments, model); };
  const Result result = merge_results({files.begin(), files.end()}, how);
  report(result, json);
  return result.status == Status::done ? exit_done : exit_failed;
}

}  // namespace throng::app
