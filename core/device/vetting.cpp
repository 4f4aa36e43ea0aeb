#include "core/device/vetting.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <regex>
#include <set>
#include <sstream>

#include "core/base/shared_library.hpp"
#include "core/device/advice.hpp"
#include "core/device/constants.hpp"
#include "core/device/host_compiler.hpp"

namespace throng {
namespace {

/// A GPU sets this much aside for every thread that it could run.
constexpr int frame_bytes_limit = 128 * 1024;

struct Symbol {
  std::string name;
  std::string section;
  Place place;
};

/// From the lines of `nm --format=sysv --line-numbers`.
std::vector<Symbol> symbols_in(const std::string& listing) {
  static const std::regex row(
      R"((.*?) *\|[^|]*\|[^|]*\|[^|]*\|[^|]*\|[^|]*\|([^\t]*)(?:\t(.*):(\d+))?)");
  std::vector<Symbol> symbols;
  std::istringstream lines(listing);
  for (std::string line; std::getline(lines, line);) {
    if (line.find("|.text") != std::string::npos || line.size() > 4000) continue;
    if (std::smatch match; std::regex_match(line, match, row)) {
      symbols.push_back(
          {match[1], match[2], {match[3], match[4].matched ? std::stoi(match[4]) : 0, "model"}});
    }
  }
  return symbols;
}

bool exists_on_a_gpu(const std::string& function) {
  static const std::set<std::string> others{"_GLOBAL_OFFSET_TABLE_",
                                            "abort",
                                            "clock_gettime",
                                            "memcmp",
                                            "memcpy",
                                            "memmove",
                                            "memset",
                                            "printf"};
  if (others.contains(function) || function.starts_with("__")) return true;
  static const SharedLibrary maths("libm.so.6");
  Dl_info found{};
  return dladdr(maths.find<void>(function), &found) != 0 &&
         (std::string_view(found.dli_fname).ends_with("libm.so.6") ||
          function.starts_with("ldexp") || function.starts_with("scalbn") ||
          function.starts_with("copysign") || function.starts_with("frexp") ||
          function.starts_with("modf"));
}

std::string objection_to_call(const std::string& name) {
  if (exists_on_a_gpu(name)) return "";
  // A class with a virtual destructor refers to `delete` whether or not anything calls it.
  if (name.starts_with("operator delete")) return "";
  std::string advice = advice_on_name(name.starts_with("operator new") ? "new" : name);
  if (!advice.empty()) return advice;
  return name +
         " is declared but not defined. Only model.cpp is compiled, so #include the file that "
         "defines it; a GPU cannot call other libraries";
}

bool is_variable(const Symbol& symbol) {
  const bool writable = std::ranges::any_of(
      std::array{".bss", ".data", ".tbss", ".tdata", ".lbss", ".ldata", "*COM*"},
      [&](const char* start) { return symbol.section.starts_with(start); });
  return writable && !symbol.name.starts_with("throng") &&
         !symbol.name.starts_with("guard variable");
}

std::string objection_to(const Symbol& symbol) {
  if (symbol.section == "*UND*") return objection_to_call(symbol.name);
  if (!is_variable(symbol)) return "";
  return symbol.name +
         " is a global or static variable, which all instances would share. If it never changes, "
         "make it const (for text, const char* const) outside any function. Otherwise make it a "
         "local, a parameter, or a member of State or Scratch. Many can go, with their "
         "functions, into one struct";
}

/// In the order of the source, and last those that have no line.
std::vector<Symbol> symbols_of(Source& source, const Program& program) {
  while (true) {
    try {
      std::vector<Symbol> symbols =
          symbols_in(list_symbols(source, frame_bytes_limit * program.team));
      std::ranges::stable_sort(symbols, {}, [](const Symbol& symbol) {
        return static_cast<unsigned>(symbol.place.line - 1);
      });
      return symbols;
    } catch (const Refusal& refusal) {
      if (!demote_constant(source, refusal)) throw;
    }
  }
}

Refusal refusal_at(const Symbol& symbol, const Source& source, const std::string& cause) {
  return {source.is_users(symbol.place.file) ? symbol.place : source.users_place(), cause};
}

}  // namespace

Source vetted(const Program& program) {
  Source source = program.model;
  if (source.paths.empty() || program.shipped) return source;
  drop_compound_literals(source);
  const std::vector<Symbol> symbols = symbols_of(source, program);
  std::vector<Variable> computed;
  for (const Symbol& symbol : symbols) {
    const Variable variable{symbol.name, symbol.place};
    if (is_variable(symbol) && can_settle(source, variable)) {
      computed.push_back(variable);
    } else if (const std::string objection = objection_to(symbol); !objection.empty()) {
      throw refusal_at(symbol, source, objection);
    }
  }
  if (!computed.empty()) {
    const auto asks_for_lanes = [&](const auto& file) {
      return source.headers.at(file.first).find("::lanes") != std::string::npos;
    };
    if (program.team > 1 && std::ranges::any_of(source.paths, asks_for_lanes)) {
      throw Refusal(computed.front().place,
                    "this constant would be worked out on the CPU, where Team::lanes is 1. Write "
                    "the number out, or make it a local variable");
    }
    settle_constants(source, computed, program.limits.call_seconds);
    for (const Symbol& symbol : symbols_of(source, program)) {
      if (!is_variable(symbol)) continue;
      throw refusal_at(symbol, source,
                       symbol.name +
                           " is worked out at start-up, and holds a pointer, a union or a mutable "
                           "member, which cannot be carried to a GPU. Keep only numbers in it, or "
                           "make it a local variable");
    }
  }
  for (const Symbol& symbol : symbols) {
    if (symbol.section.starts_with(".rodata")) promote_constant(source, symbol.place);
  }
  return source;
}

}  // namespace throng
