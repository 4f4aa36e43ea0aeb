// Every reader that Throng has of its own, as a function of any bytes at all.
#pragma once

#include <string>

namespace throng::testing {

/// `reader` is experiment, manifest, antimony, csv, flyopt, xyz, volume or source. Returns the
/// message of a refusal, or empty if the bytes were read. Anything else that happens is a bug.
std::string feed(const std::string& reader, const std::string& bytes);

}  // namespace throng::testing
