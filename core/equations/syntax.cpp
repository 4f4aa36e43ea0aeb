#include "core/equations/syntax.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>
#include <tao/pegtl.hpp>

namespace throng::equations {
namespace {

namespace peg = tao::pegtl;
using peg::at, peg::not_at, peg::one, peg::opt, peg::plus, peg::seq, peg::sor, peg::star;
using Kind = Syntax::Kind;

/// About 100 brackets within each other.
constexpr std::size_t depth_limit = 700;

struct Input : peg::memory_input<> {
  explicit Input(std::string_view text) : peg::memory_input<>(text.data(), text.size(), "") {}

  [[nodiscard]] Syntax here(Kind kind) const {
    return {kind, static_cast<int>(line()), static_cast<int>(column())};
  }

  /// The nodes that have begun and not yet ended.
  std::vector<Syntax> open{1};
};

/// A sign of a part of Antimony that is left out, in a line that could not be read.
struct Feature {
  std::string_view sign;
  std::string_view name;
};

constexpr auto left_out = std::to_array<Feature>({{" import ", "import"},
                                                  {" unit ", "units"},
                                                  {" has ", "units (has)"},
                                                  {" after ", "delayed events (after)"},
                                                  {" delete ", "delete"},
                                                  {" constraint ", "constraints"},
                                                  {" DNA ", "DNA strands"},
                                                  {" operator ", "DNA strands"},
                                                  {" gene ", "DNA strands"},
                                                  {" - - ", "DNA strands"},
                                                  {" - | ", "interactions"},
                                                  {" - o ", "interactions"},
                                                  {" maximize ", "flux balance objectives"},
                                                  {" minimize ", "flux balance objectives"},
                                                  {" is ", "synchronised names (is)"},
                                                  {" \" ", "annotations"},
                                                  {" ` ", "notes"}});

/// With a blank on each side of every word and mark, and without its comment.
std::string spaced(std::string_view line) {
  std::string text = " ";
  for (const char c : line.substr(0, std::min(line.find('#'), line.find("//")))) {
    const auto letter = static_cast<unsigned char>(c);
    const bool in_word = std::isalnum(letter) != 0 || c == '_';
    if (!in_word && text.back() != ' ') text += ' ';
    if (std::isspace(letter) == 0) text += c;
    if (!in_word && text.back() != ' ') text += ' ';
  }
  return text + ' ';
}

[[noreturn]] void refuse_text(const Input& in, std::string_view expected) {
  const std::string_view rest(in.current(), in.size());
  const std::string_view ahead = rest.substr(0, rest.find('\n'));
  const std::string line = spaced({in.current() - (in.column() - 1), ahead.end()});
  const Syntax place = in.here(Kind::mark);
  for (const auto& [sign, name] : left_out) {
    if (line.find(sign) != std::string::npos) {
      refuse(place, "Throng does not support " + std::string(name));
    }
  }
  const std::string found =
      ahead.empty() ? "the end of the line" : '"' + std::string(ahead.substr(0, 20)) + '"';
  refuse(place, "expected " + std::string(expected) + ", but found " + found);
}

template <std::size_t N>
struct Text {
  // NOLINTNEXTLINE(*-explicit-*, *-c-arrays): a string literal, as a template's argument
  constexpr Text(const char (&text)[N]) { std::copy_n(text, N, letters.begin()); }
  [[nodiscard]] constexpr std::string_view view() const { return {letters.data(), N - 1}; }
  std::array<char, N> letters{};
};

template <Text Letters>
struct Literal : peg::success {
  static bool match(Input& in) {
    if (!std::string_view(in.current(), in.size()).starts_with(Letters.view())) return false;
    in.bump_in_this_line(Letters.view().size());
    return true;
  }
};

template <Text What>
struct Expected : peg::success {
  static bool match(Input& in) { refuse_text(in, What.view()); }
};

/// Refuses a feature by name where its rule matches.
template <Text Name, class... Rules>
struct Unsupported : peg::success {
  static bool match(Input& in) {
    if (!peg::parse<at<Rules...>>(in)) return false;
    refuse(in.here(Kind::mark), "Throng does not support " + std::string(Name.view()));
  }
};

/// Adds a node to the tree if its rules match. A chain of one operand is that operand.
template <Kind Made, class... Rules>
struct Node : peg::success {
  static bool match(Input& in) {
    if (in.open.size() > depth_limit) refuse(in.here(Made), "brackets are nested too deeply");
    const char* start = in.current();
    in.open.push_back(in.here(Made));
    const bool matched = peg::parse<seq<Rules...>, peg::nothing, peg::normal,
                                    peg::apply_mode::nothing, peg::rewind_mode::required>(in);
    Syntax node = std::move(in.open.back());
    in.open.pop_back();
    if (!matched) return false;
    if (Made <= Kind::mark) node.text.assign(start, in.current());
    const bool bare = (Made == Kind::chain || Made == Kind::prefixed) && node.parts.size() == 1;
    in.open.back().parts.push_back(bare ? std::move(node.parts.front()) : std::move(node));
    return true;
  }
};

// clang-format off
struct LineComment : seq<sor<one<'#'>, Literal<"//">>, peg::until<at<peg::eolf>>> {};
struct BlockComment : seq<Literal<"/*">, sor<peg::until<Literal<"*/">>, Expected<"*/ to end the comment">>> {};
struct NoBreakSpace : peg::utf8::one<0xA0> {};
struct Gap : star<sor<peg::blank, NoBreakSpace, LineComment, BlockComment, seq<one<'\\'>, star<peg::blank>, peg::eol>>> {};
struct Breaks : star<sor<peg::eol, one<';'>>, Gap> {};

template <Text Letters> struct Sign : seq<Literal<Letters>, Gap> {};
template <Text Letters> struct Whole : seq<Literal<Letters>, not_at<peg::identifier_other>> {};
template <Text Letters> struct Word : seq<Whole<Letters>, Gap> {};
template <class Rule, Text What> struct Need : sor<Rule, Expected<What>> {};
template <class... Rules> struct Mark : seq<Node<Kind::mark, sor<Rules...>>, Gap> {};

struct Digits : plus<peg::digit> {};
struct Mantissa : sor<seq<Digits, opt<one<'.'>, opt<Digits>>>, seq<one<'.'>, Digits>> {};
struct Number : seq<Node<Kind::number, Mantissa, opt<one<'e', 'E'>, opt<one<'+', '-'>>, Digits>>, Gap> {};
struct Name : seq<not_at<Unsupported<"submodels or properties (names with a dot)", peg::identifier, one<'.'>, peg::alpha>>,
                  Node<Kind::name, peg::identifier>, Gap> {};
struct Quoted : seq<one<'"'>, Node<Kind::quoted, star<peg::utf8::not_one<'"', '\n'>>>, Need<Sign<"\"">, "a closing quote">> {};

struct Formula;
struct Close : Need<Sign<")">, "an operator or )"> {};
struct Operand : Need<Formula, "a formula"> {};
struct Call : Node<Kind::call, Name, Sign<"(">, opt<Formula, star<Sign<",">, Operand>>, Close> {};
struct Primary : sor<Number, Call, Name, seq<Sign<"(">, Operand, Close>> {};
template <class Rule> struct Next : Need<Rule, "a number, a name or ("> {};
template <class Rule> struct Prefixed : Node<Kind::prefixed, sor<seq<plus<Mark<one<'-', '+', '!'>>>, Next<Rule>>, Rule>> {};
template <class Rule, class... Marks> struct Chain : Node<Kind::chain, Rule, star<Mark<Marks...>, Next<Rule>>> {};
struct Power : Node<Kind::chain, Primary, star<Mark<one<'^'>>, Next<Prefixed<Primary>>>> {};
struct Product : Chain<Prefixed<Power>, one<'*', '/', '%'>> {};
struct Sum : Chain<Product, one<'+', '-'>> {};
struct Comparison : Chain<Sum, Literal<"<=">, Literal<">=">, Literal<"==">, Literal<"!=">, one<'<', '>'>> {};
struct Formula : Chain<Comparison, Literal<"&&">, Literal<"||">> {};

struct Subject : seq<opt<Node<Kind::boundary, Sign<"$">>>, Name> {};
struct NeededName : Need<Name, "a name"> {};
struct Equals : seq<one<'='>, not_at<one<'>', '='>>, Gap> {};
struct Place : Node<Kind::place, Word<"in">, NeededName> {};
struct Label : Node<Kind::label, Name, one<':'>, not_at<one<'='>>, Gap> {};

struct Value : Node<Kind::value, Subject, sor<seq<Place, opt<Equals, Operand>>, seq<Equals, Operand>>> {};
struct Rule : Node<Kind::rule, Subject, Sign<":=">, Operand> {};
struct Rate : Node<Kind::rate, Subject, Sign<"'">, Need<Equals, "=">, Operand> {};
struct Title : Node<Kind::title, Name, Word<"is">, Quoted> {};

struct Term : Node<Kind::term, opt<Number>, Subject> {};
struct Side : Node<Kind::side, opt<Term, star<Sign<"+">, Term>>> {};
struct Reaction : Node<Kind::reaction, opt<Label>, Side, sor<Sign<"->">, Sign<"=>">>, Side,
                       Need<Sign<";">, "; and the reaction's rate">, Need<Formula, "the reaction's rate">> {};

struct Option : Node<Kind::option, NeededName, Need<Equals, "=">, Operand> {};
struct Change : Need<Node<Kind::value, Name, Equals, Operand>, "an assignment such as x = 1"> {};
struct Event : Node<Kind::event, opt<Label>, Word<"at">, Operand, star<Sign<",">, Option>, Need<Sign<":">, ":">,
                    Change, star<sor<Sign<",">, Sign<":">>, Change>> {};

struct Keyword : Mark<Whole<"const">, Whole<"var">, Whole<"substanceOnly">, Whole<"species">,
                      Whole<"compartment">, Whole<"formula">, Whole<"forcing">> {};
struct Declared : Need<Node<Kind::value, Subject, opt<Place>, opt<Equals, Operand>>, "a name"> {};
struct Declaration : Node<Kind::declaration, plus<Keyword>, Declared, star<Sign<",">, Declared>> {};

struct End : seq<Word<"end">, at<sor<peg::eolf, one<';'>>>> {};
struct Function : Node<Kind::function, Word<"function">, Name, Need<Sign<"(">, "(">,
                       opt<Name, star<Sign<",">, NeededName>>, Need<Sign<")">, ", or )">,
                       Breaks, Operand, Breaks, Need<End, "end">> {};

// The rules of an Unsupported make no nodes, so that trying one leaves no trace.
struct Plain : seq<peg::identifier, Gap> {};
struct Refused : sor<Unsupported<"submodels", Plain, Sign<":">, Plain, one<'('>>,
                     Unsupported<"algebraic rules", opt<Plain, Sign<":">>, Sign<"0">, one<'='>>> {};
struct Simple : sor<Rate, Rule, Value, Reaction, Title, Event, Declaration, Refused> {};
template <class Statement> struct Lines
    : seq<Breaks, star<Statement, Need<at<sor<peg::eolf, one<';'>>>, "an operator or the end of the line">, Breaks>> {};
struct Unknown : Expected<"a statement such as x = 1, x' = -x, y := 2*x or A -> B; k*A"> {};
struct Model : Node<Kind::model, sor<Word<"model">, Word<"module">>, opt<Sign<"*">>, Name,
                    opt<Sign<"(">, opt<Plain, star<Sign<",">, Plain>>, Need<Sign<")">, ")">>,
                    Lines<Simple>, sor<End, seq<peg::eof, Expected<"end">>, Unknown>> {};
struct File : seq<Gap, Lines<sor<Simple, Function, Model>>, sor<peg::eof, Unknown>> {};
// clang-format on

}  // namespace

const Syntax* Syntax::find(Kind wanted) const {
  const auto found = std::ranges::find(parts, wanted, &Syntax::kind);
  return found == parts.end() ? nullptr : &*found;
}

void refuse(const Syntax& at, std::string cause) {
  throw Mistake(at.line, at.column, std::move(cause));
}

Syntax parse(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  // The parser counts lines by "\n".
  std::string lines = boost::replace_all_copy(std::string(text), "\r\n", "\n");
  std::ranges::replace(lines, '\r', '\n');
  Input in(lines);
  peg::parse<File>(in);
  return std::move(in.open.front());
}

}  // namespace throng::equations
