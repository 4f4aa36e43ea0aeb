#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <iostream>

#include "app/commands.hpp"
#include "app/devices.hpp"
#include "app/workshop.hpp"
#include "core/base/text.hpp"
#include "core/checkpoint/progress.hpp"
#include "core/child/service.hpp"
#include "core/equations/translation.hpp"
#include "core/study/scorer.hpp"
#include "ui/run_window.hpp"

namespace throng::app {
namespace {

void add_data_option(CLI::App& command, ExperimentArguments& arguments) {
  command.add_option("--data", arguments.data, "An input file")
      ->type_name("NAME=FILE")
      ->allow_extra_args(false);
}

void add_device_option(CLI::App& command, ExperimentArguments& arguments, const char* help) {
  command.add_option("--device", arguments.device, help)
      ->type_name("auto|cpu|cpu:THREADS|gpu|gpu:N,...")
      ->take_last();
}

void add_experiment_options(CLI::App& command, ExperimentArguments& arguments) {
  command.add_option("--set", arguments.sets, "A parameter, written as in an experiment file")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
  add_data_option(command, arguments);
  const auto add = [&](const char* name, std::optional<std::string>& value, const char* form,
                       const char* help) {
    command.add_option(name, value, help)->type_name(form)->take_last();
  };
  add("--size", arguments.size, "N", "Instances at each point");
  add("--rows", arguments.rows, "N", "Instances that the result file lists (default 1e7)");
  add("--seed", arguments.seed, "N", "The seed of all random numbers");
  add("--precision", arguments.precision, "single|double", "Default: the model's");
  add_device_option(command, arguments,
                    "Default: every GPU that drives no display, or the best there is");
}

void add_checkpoint_option(CLI::App& command, RunOptions& options) {
  command
      .add_option("--checkpoint", options.checkpoint_seconds,
                  "Seconds between checkpoints, or 0 for none. Default: 30, or more for large ones")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.0, 1e9))
      ->take_last();
}

void add_run_options(CLI::App& command, ExperimentArguments& arguments, RunOptions& options,
                     const char* output_help) {
  add_experiment_options(command, arguments);
  command
      .add_option("--until", arguments.until,
                  "Stop once an output's 95% interval is this near its mean: y=0.1% or y=0.002")
      ->type_name("OUTPUT=WITHIN")
      ->allow_extra_args(false);
  command.add_option("--seconds", arguments.seconds, "Stop after this long, and keep what is done")
      ->type_name("N")
      ->take_last();
  command.add_option("-o,--output", options.result_file, output_help)->type_name("RESULT.h5");
  command.add_flag("--force", options.replace, "Replace an existing result");
  add_checkpoint_option(command, options);
}

int open_window(int argc, char** argv, Engine& engine, const std::string& file,
                const std::vector<std::string>& commands) {
  if (!file.empty() && !std::filesystem::exists(file) && run_state(file) == RunState::none) {
    const bool named_like_a_file = file.find_first_of("./") != std::string::npos;
    throw Refusal({}, named_like_a_file ? file + ": there is no such file"
                                        : unknown_name("command", file, commands));
  }
  return ui::run_window(argc, argv, engine, file);
}

int dispatch(int argc, char** argv) {
  CLI::App app("Runs one small simulation thousands to billions of times.", "throng");
  app.set_version_flag("--version", "Throng " THRONG_VERSION);
  app.require_subcommand(0, 1);
  std::string file;
  app.add_option("FILE", file, "An experiment or a result to open in the window");

  Engine engine(discover_devices);
  ExperimentArguments arguments;
  RunOptions options;
  std::string model;
  bool json = false;
  int status = exit_done;
  std::vector<std::string> names;
  const auto command = [&](const char* name, const char* help, const std::function<int()>& act) {
    names.emplace_back(name);
    CLI::App* added = app.add_subcommand(name, help)->callback([&status, act] { status = act(); });
    added->add_flag("--json", json, "Print one JSON object on standard output");
    return added;
  };

  const auto job = [&](const char* name, const char* help, const std::function<int(Job)>& lead) {
    return command(name, help, [&, lead] {
      return as_job({&engine, nullptr, options, json}, {argv + 1, argv + argc}, lead);
    });
  };

  CLI::App* running =
      job("run", "Run an experiment", [&](Job own) { return run(std::move(own), arguments); });
  running->add_option("EXPERIMENT", arguments.file, "A .toml file")->required();
  add_run_options(*running, arguments, options, "Write the result as HDF5");

  CLI::App* resuming = job("resume", "Go on with an interrupted run, from its checkpoint",
                           [&](Job own) { return resume(std::move(own), arguments); });
  resuming->add_option("RESULT", arguments.file, "What the run had as -o")->required();
  add_device_option(*resuming, arguments, "Default: the kind that the run began on");
  add_checkpoint_option(*resuming, options);

  CLI::App* extending = job("extend", "Add instances to an ensemble, repeating none",
                            [&](Job own) { return extend(std::move(own), arguments, model); });
  extending->add_option("RESULT", arguments.file, "A .h5 file")->required();
  extending->add_option("--model", model, "The folder of a model that is not shipped");
  add_run_options(*extending, arguments, options, "Default: the result is extended in place");

  std::vector<std::string> results;
  CLI::App* merging = command("merge", "Pool ensembles of one experiment that had different seeds",
                              [&] { return merge(results, arguments, model, options, json); });
  merging->add_option("RESULT", results, "Two .h5 files or more")->required();
  merging->add_option("-o,--output", options.result_file)->type_name("MERGED.h5")->required();
  merging->add_flag("--force", options.replace, "Replace an existing result");
  merging->add_option("--rows", arguments.rows, "Default: every row of every input")
      ->type_name("N");
  merging->add_option("--model", model, "For derived outputs: the folder of a model of your own");
  add_data_option(*merging, arguments);

  std::string table = "summary";
  CLI::App* exporting = command("export", "Write a table of a result as CSV",
                                [&] { return export_table(arguments.file, table, options); });
  exporting->remove_option(exporting->get_option("--json"));
  exporting->add_option("RESULT", arguments.file, "A .h5 file")->required();
  exporting->add_option("--table", table,
                        "summary (the default), instances, an array's name, or parameters for a "
                        "fit in its model's own format");
  exporting->add_option("-o,--output", options.result_file)->type_name("TABLE.csv")->required();
  exporting->add_flag("--force", options.replace, "Replace an existing file");

  std::vector<std::string> outputs;
  CLI::App* scoring =
      command("score", "Answer rows of parameters on standard input with outputs", [&] {
        std::ios::sync_with_stdio(false);
        serve_scores(engine, experiment_from(arguments), outputs, std::cin, std::cout, std::cerr);
        return std::cout ? exit_done : exit_failed;
      });
  scoring->remove_option(scoring->get_option("--json"));
  scoring->add_option("EXPERIMENT", arguments.file, "A .toml file")->required();
  scoring->add_option("--outputs", outputs, "Default: every scalar output")
      ->type_name("NAME,...")
      ->delimiter(',')
      ->allow_extra_args(false);
  add_experiment_options(*scoring, arguments);

  std::string from = "function";
  CLI::App* starting =
      command("new", "Start a model of your own", [&] { return new_model(model, from, json); });
  starting->add_option("DIR", model, "The folder to write it in")->required();
  starting
      ->add_option("--template", from,
                   "function (the default), steps, team, equations, or a shipped model")
      ->type_name("NAME");

  CLI::App* checking =
      command("check", "Look for bugs in a model, and compare devices and precisions",
              [&] { return check(engine, arguments, json); });
  checking->add_option("EXPERIMENT", arguments.file, "A .toml file")->required();
  add_experiment_options(*checking, arguments);

  ReplayArguments chosen;
  CLI::App* replaying = command("replay", "Run one instance alone, with what it prints", [&] {
    return replay_instance(engine, arguments, chosen, {argv, argv + argc}, json);
  });
  replaying->add_option("EXPERIMENT", arguments.file, "A .toml file, or a result")->required();
  replaying->add_option("--model", chosen.model, "For a result: the folder of its model");
  replaying
      ->add_option("--instance", chosen.instance,
                   "Counted from 0 at its point, or a row of the result")
      ->type_name("N");
  replaying->add_option("--point", chosen.point, "Of a study, counted from 0")->type_name("N");
  replaying->add_flag("--gdb", chosen.gdb, "On the CPU, stopped at the model's first line");
  replaying->add_flag("--debuggee", chosen.debuggee)->group("");
  add_experiment_options(*replaying, arguments);

  std::string folder;
  CLI::App* translating = command("translate", "Write typed equations as a model in C++", [&] {
    write_equations_model(model, folder, options.replace);
    return exit_done;
  });
  translating->remove_option(translating->get_option("--json"));
  translating->add_option("EQUATIONS", model, "An .ant file")->required();
  translating->add_option("-o,--output", folder)->type_name("FOLDER")->required();
  translating->add_flag("--force", options.replace, "Replace an existing model's files");

  command("models", "List the shipped models, or describe one", [&] {
    return list_models(model, json);
  })->add_option("MODEL", model);
  command("devices", "List the CPU and the GPUs", [&] { return list_devices(engine, json); });

  CLI::App* timing =
      command("bench", "Measure each device, and say whether the GPU is worth it", [&] {
        const bool compares = !arguments.file.empty() && !arguments.size && !arguments.device;
        return (compares ? compare_devices : bench)(engine, arguments, json);
      });
  timing->add_option("EXPERIMENT", arguments.file, "Default: an example of each shipped model");
  add_experiment_options(*timing, arguments);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (!file.empty() && !std::filesystem::exists(file))
      return open_window(argc, argv, engine, file, names);
    return app.exit(error) == 0 ? exit_done : exit_refused;
  }
  return app.get_subcommands().empty() ? open_window(argc, argv, engine, file, names) : status;
}

}  // namespace
}  // namespace throng::app

int main(int argc, char** argv) {
  using namespace throng;
  // A write past a quota should fail like any other, so that the partial file is removed.
  (void)std::signal(SIGXFSZ, SIG_IGN);
  try {
    if (argc == 2 && std::string_view(argv[1]) == "worker") serve_parent(discover_devices);
    const int status = app::dispatch(argc, argv);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      throw std::runtime_error("cannot write standard output");
    }
    return status;
  } catch (const std::exception& error) {
    (void)std::fprintf(stderr, "throng: %s\n", error.what());
    return dynamic_cast<const Refusal*>(&error) != nullptr ? app::exit_refused : app::exit_failed;
  }
}
