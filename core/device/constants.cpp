#include "core/device/constants.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <optional>
#include <regex>
#include <sstream>

#include "core/device/advice.hpp"
#include "core/device/host_compiler.hpp"

namespace throng {
namespace {

constexpr std::size_t npos = std::string::npos;
constexpr std::string_view value_marker = "throng-constant ";
constexpr const char* blanks = " \t\r\n";

bool in_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

/// Where the comment, quotation or directive that starts at `at` ends; `at` if none does.
std::size_t end_of_aside(const std::string& text, std::size_t at) {
  const std::string_view rest = std::string_view(text).substr(at);
  if (rest.starts_with("/*")) return std::min(text.find("*/", at + 2), text.size() - 2) + 2;
  // An apostrophe after a digit separates thousands.
  const bool quoted = rest[0] == '"' || (rest[0] == '\'' && (at == 0 || !in_word(text[at - 1])));
  if (!quoted && rest[0] != '#' && !rest.starts_with("//")) return at;
  std::size_t end = at + 1;
  for (; end < text.size() && text[end] != '\n'; end += text[end] == '\\' ? 2 : 1) {
    if (quoted && text[end] == rest[0]) return end + 1;
    if (text.compare(end, 3, "\\\r\n") == 0) ++end;
  }
  return std::min(end, text.size());
}

/// One of the user's files, with only its code showing.
class Code {
 public:
  Code(const Source& source, const Place& place) {
    for (const auto& [name, path] : source.paths) {
      if (path == place.file) header = name;
    }
    if (!header.empty()) text = source.headers.at(header);
    // The text starts with a #line directive of ours.
    for (int i = 0; i < place.line; ++i) line = std::min(text.find('\n', line) + 1, text.size());
    line_end = std::min(text.find('\n', line), text.size());
    for (std::size_t at = 0; at < text.size();) {
      const std::size_t end = end_of_aside(text, at);
      text.replace(at, end - at, end - at, ' ');
      at = std::max(end, at + 1);
    }
  }

  [[nodiscard]] std::size_t find_word(const std::string& word, std::size_t from,
                                      std::size_t to) const {
    for (auto at = text.find(word, from); at < to; at = text.find(word, at + 1)) {
      if ((at == 0 || !in_word(text[at - 1])) && !in_word(text[at + word.size()])) return at;
    }
    return npos;
  }

  /// The first of `marks` that is in no bracket opened after `at`.
  [[nodiscard]] std::size_t find_outside(std::string_view marks, std::size_t at) const {
    for (int depth = 0; at < text.size(); ++at) {
      if (depth == 0 && marks.find(text[at]) != npos) return at;
      depth += nesting(text[at]);
    }
    return npos;
  }

  [[nodiscard]] std::size_t statement_start(std::size_t at) const {
    for (int depth = 0; at > 0; --at) {
      const char c = text[at - 1];
      const std::size_t next = c == '}' ? text.find_first_not_of(blanks, at) : npos;
      const bool ends_block = next != npos && text[next] != ',';
      if (depth == 0 && (c == ';' || c == '{' || ends_block)) break;
      depth = std::max(0, depth - nesting(c));
    }
    return at;
  }

  /// Where the declarator that holds `at` ends. A comma may also part a template's arguments.
  [[nodiscard]] std::size_t declarator_end(std::size_t at) const {
    static const std::regex another(R"(,\s*[A-Za-z_]\w*\s*[=({\[][^]*)");
    for (at = find_outside(",;", at); at != npos; at = find_outside(",;", at + 1)) {
      if (text[at] == ';' || std::regex_match(text.substr(at, 200), another)) break;
    }
    return at;
  }

  std::string header;
  std::string text;
  std::size_t line = 0;
  std::size_t line_end = 0;

 private:
  static int nesting(char c) {
    return c == '(' || c == '[' || c == '{' ? 1 : c == ')' || c == ']' || c == '}' ? -1 : 0;
  }
};

/// As the source would name it.
std::string plain_name(const Variable& variable) {
  static const std::regex unnamed(R"(\(anonymous namespace\)::)");
  return std::regex_replace(variable.name, unnamed, "");
}

bool is_local(const Variable& variable) { return plain_name(variable).find('(') != npos; }

struct Declaration {
  std::string header;
  std::size_t static_word = npos;
  /// The initialiser, from its `=` or opening bracket.
  std::size_t first = 0;
  std::size_t end = 0;
};

std::optional<Declaration> declaration_of(const Source& source, const Variable& variable) {
  const Code code(source, variable.place);
  const std::string name = variable.name.substr(variable.name.rfind(':') + 1);
  std::size_t at = code.find_word(name, code.line, code.line_end);
  const auto initialised = [&] {
    const std::size_t next = code.find_outside("=({,;)", at);
    return next != npos && std::string_view("=({").find(code.text[next]) != npos;
  };
  while (at != npos && !initialised()) at = code.find_word(name, at + 1, code.line_end);
  // A template's constant may have several values.
  if (at == npos || (!is_local(variable) && variable.name.find('<') != npos)) return std::nullopt;
  const std::size_t start = code.statement_start(at);
  const std::size_t type_end = std::min(at, code.text.find_first_of("=({", start));
  const std::size_t first = code.find_outside("=({,;", at);
  const std::size_t end = code.declarator_end(first);
  if (code.find_word("const", start, type_end) == npos || end == npos ||
      code.text.find_first_of("*&", start) < type_end) {
    return std::nullopt;
  }
  const bool one_expression =
      code.text[first] == '=' && code.text[code.text.find_first_not_of(blanks, first + 1)] != '{';
  const std::size_t static_word = code.find_word("static", start, type_end);
  if (is_local(variable) && (!one_expression || static_word == npos)) return std::nullopt;
  return Declaration{code.header, static_word, first, end};
}

/// The initialiser of each, as C++.
std::vector<std::string> values_of(Source source, const std::vector<Variable>& globals,
                                   double seconds) {
  if (globals.empty()) return {};
  source.main = "#define main throng_users_main\n" + source.main +
                "#undef main\n#include \"throng/engine/constants.hpp\"\nint main() {\n";
  for (const Variable& variable : globals) {
    source.main += fmt::format("  throng::engine::print_constant(\"{}\", ::{});\n", value_marker,
                               plain_name(variable));
  }
  source.main += "}\n";
  std::vector<std::string> values;
  std::istringstream lines(output_of(source, seconds));
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(value_marker)) values.push_back(line.substr(value_marker.size()));
  }
  if (values.size() != globals.size()) {
    throw Refusal(globals.front().place,
                  "working out this constant, or a later one, crashed or passed call_limit");
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!values[i].empty()) continue;
    throw Refusal(globals[i].place, plain_name(globals[i]) +
                                        " is too large for a computed constant, which may take 1 "
                                        "MB. Read it as a table, or let a host part build it");
  }
  return values;
}

}  // namespace

void promote_constant(Source& source, const Place& place) {
  static const std::regex declaration(
      R"(((?:^|;)\s*(?:(?:static|inline)\s+)*)const(\s+[\w:<>, ]+(?:\[[^\]]*\])*\s*[={;]))");
  for (const auto& [name, path] : source.paths) {
    if (path != place.file) continue;
    std::string& text = source.headers[name];
    std::size_t start = 0;
    for (int line = 0; line < place.line; ++line) start = text.find('\n', start) + 1;
    const std::size_t length = std::min<std::size_t>(text.find('\n', start) - start, 1000);
    text.replace(start, length,
                 std::regex_replace(text.substr(start, length), declaration, "$1constexpr$2"));
  }
}

bool demote_constant(Source& source, const Refusal& error) {
  const Code code(source, error.place());
  const std::size_t start = code.statement_start(code.line);
  if (error.cause().find("in-class initialization") != npos) {
    const std::size_t at = code.find_word("static", start, code.line_end);
    if (at == npos || code.find_word("inline", start, code.line_end) != npos) return false;
    source.headers[code.header].insert(at, "inline ");
    return true;
  }
  if (!is_about_a_constant(error.cause())) return false;
  const std::string word = "constexpr";
  for (std::size_t at = code.find_word(word, start, code.line_end); at != npos;
       at = code.find_word(word, at + 1, code.line_end)) {
    // That of `if constexpr` stays.
    const std::size_t next = code.text.find_first_not_of(blanks, at + word.size());
    if (next == npos || code.text[next] == '(') continue;
    source.headers[code.header].replace(at, word.size(), "const");
    return true;
  }
  return false;
}

void drop_compound_literals(Source& source) {
  static const std::regex literal(
      R"((return|[=(,?:{])\s*(\(\s*(?:struct\s+)?)[A-Za-z_]\w*\s*(\))\s*$)");
  constexpr std::size_t reach = 120;
  for (const auto& [name, path] : source.paths) {
    const Code code(source, {.file = path});
    for (auto at = code.text.find('{'); at != npos; at = code.text.find('{', at + 1)) {
      const std::size_t close = code.text.find_last_not_of(blanks, at - 1);
      if (close == npos || code.text[close] != ')') continue;
      const std::size_t from = at - std::min(at, reach);
      const std::string before = code.text.substr(from, at - from);
      std::smatch match;
      if (!std::regex_search(before, match, literal) ||
          code.find_word("operator", code.statement_start(at), at) != npos) {
        continue;
      }
      for (const std::size_t bracket : {2, 3}) {
        const auto first = source.headers[name].begin() + static_cast<std::ptrdiff_t>(from) +
                           match.position(bracket);
        std::replace_if(
            first, first + match.length(bracket), [](char c) { return c != '\n'; }, ' ');
      }
    }
  }
}

bool can_settle(const Source& source, const Variable& variable) {
  return declaration_of(source, variable).has_value();
}

void settle_constants(Source& source, const std::vector<Variable>& variables, double seconds) {
  std::vector<Variable> globals;
  std::ranges::remove_copy_if(variables, std::back_inserter(globals), is_local);
  const std::vector<std::string> values = values_of(source, globals, seconds);

  // By file and position, last first, so that no edit moves another.
  std::map<std::pair<std::string, std::size_t>, std::pair<std::size_t, std::string>, std::greater<>>
      edits;
  auto value = values.begin();
  for (const Variable& variable : variables) {
    const auto [header, static_word, first, end] = declaration_of(source, variable).value();
    const std::string old = source.headers[header].substr(first, end - first);
    if (is_local(variable)) {
      // Nothing is captured, so this compiles only if every call would find the same value.
      edits[{header, static_word}] = {std::string_view("static").size(), ""};
      edits[{header, first}] = {old.size(), "= [] { return " + old.substr(1) + "; }()"};
    } else {
      const auto lines = static_cast<std::size_t>(std::ranges::count(old, '\n'));
      const std::pair edit(old.size(), "= " + *value++ + std::string(lines, '\n'));
      if (edits.try_emplace({header, first}, edit).first->second != edit)
        throw Refusal(variable.place, "this line is included twice, and computes two constants");
    }
  }
  for (const auto& [where, edit] : edits) {
    source.headers[where.first].replace(where.second, edit.first, edit.second);
  }
}

}  // namespace throng
