#include "app/workshop.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "app/terminal.hpp"
#include "core/base/shell_word.hpp"
#include "core/workshop/check.hpp"
#include "core/workshop/new_model.hpp"

namespace throng::app {

int new_model(const std::string& folder, const std::string& from, bool json) {
  const std::filesystem::path experiment = create_model(folder, from);
  if (json) {
    print_json({{"experiment", experiment.string()}});
  } else {
    fmt::print("Edit {2} in {0}. To run it:\n  throng run {1}\n", folder,
               shell_word(std::filesystem::path(folder) / experiment.filename()),
               from == "equations" ? "model.ant" : "model.cpp and model.toml");
  }
  return exit_done;
}

int check(Engine& engine, const ExperimentArguments& arguments, bool json) {
  bool failed = false;
  Json list = Json::array();
  for (const auto& [subject, verdict, sentence] :
       check_model(engine, experiment_from(arguments), [] { return false; })) {
    failed |= verdict == Finding::Verdict::failed;
    list.push_back({{"subject", subject}, {"verdict", name_of(verdict)}, {"sentence", sentence}});
    if (!json) fmt::print("{}: {}\n  {}\n", subject, name_of(verdict), sentence);
  }
  if (json) print_json({{"status", failed ? "failed" : "done"}, {"findings", list}});
  return failed ? exit_failed : exit_done;
}

}  // namespace throng::app
