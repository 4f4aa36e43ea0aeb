#include "core/cluster/launcher.hpp"

#include <ostream>

#include "core/base/archive.hpp"
#include "core/base/files.hpp"
#include "core/base/shared_library.hpp"
#include "core/base/text.hpp"

namespace throng {
namespace {

/// The first of these variables that is set, or empty.
std::string first_set(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (std::string value = environment(name); !value.empty()) return value;
  }
  return "";
}

/// Throws std::runtime_error with the reason.
std::unique_ptr<Transport> start_mpi() {
  // Without one of these, MPI would end the process.
  if (first_set({"PMIX_RANK", "PMI_RANK"}).empty()) {
    throw std::runtime_error("they were started without MPI. Give srun --mpi=pmix");
  }
  const std::filesystem::path plug_in = host_part_folder() / "libthrong_mpi.so";
  JoinFunction* join = nullptr;
  try {
    join = SharedLibrary(plug_in).find<JoinFunction>(join_function_name);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(std::string("Open MPI cannot be loaded: ") + error.what());
  }
  return std::unique_ptr<Transport>(join());
}

}  // namespace

std::unique_ptr<Cluster> join_cluster(const std::vector<std::string>& arguments,
                                      std::ostream& remarks) {
  const std::string size = first_set({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"});
  if (size.empty() || size == "1" || environment("THRONG_MPI") == "0") return nullptr;
  const bool first = first_set({"PMIX_RANK", "PMI_RANK", "SLURM_PROCID"}) == "0";
  const auto alone = [&](const std::string& reason) {
    if (first) remarks << "The " << size << " processes each run alone, since " << reason << ".\n";
    return nullptr;
  };
  std::unique_ptr<Transport> transport;
  try {
    transport = start_mpi();
  } catch (const std::runtime_error& error) {
    return alone(error.what());
  }
  if (transport->ranks() == 1) {
    transport->finish();
    return alone("their launcher belongs to another MPI than Throng was built with");
  }
  std::vector<std::string> task = arguments;
  task.insert(task.end(), {std::filesystem::current_path(), file_sha256("/proc/self/exe")});
  auto cluster = std::make_unique<Cluster>(std::move(transport), archived(task));
  if (cluster->shares_task()) return cluster;
  return alone("they differ in their options, their working folder or their build of Throng");
}

}  // namespace throng
