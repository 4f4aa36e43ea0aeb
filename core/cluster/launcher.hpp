// Finds out whether mpirun or srun has started this process as one of several, and joins them.
#pragma once

#include <iosfwd>

#include "core/cluster/cluster.hpp"

namespace throng {

/// Null if this process is to run alone. Where that may come as a surprise, the first rank says why
/// in `remarks`. Ranks work together if they have the same `arguments` and working folder.
[[nodiscard]] std::unique_ptr<Cluster> join_cluster(const std::vector<std::string>& arguments,
                                                    std::ostream& remarks);

}  // namespace throng
