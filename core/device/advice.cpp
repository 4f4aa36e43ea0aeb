#include "core/device/advice.hpp"

#include <array>
#include <regex>
#include <string_view>

namespace throng {
namespace {

struct Advice {
  /// Names between blanks, or a pattern.
  const char* about;
  const char* sentence;
};

constexpr std::array by_name{
    Advice{" new delete malloc calloc realloc free alloca vector valarray deque list map set"
           " unordered_map unordered_set queue stack unique_ptr shared_ptr"
           " make_unique make_shared ",
           "takes memory at run time, which a GPU's threads cannot do. Use a plain array or "
           "std::array of fixed size, or for a large one a throng::Array in struct Scratch"},
    Advice{" rand srand random srandom drand48 srand48 lrand48 rand_r RAND_MAX mt19937 mt19937_64"
           " random_device default_random_engine minstd_rand uniform_real_distribution"
           " uniform_int_distribution normal_distribution exponential_distribution"
           " gamma_distribution poisson_distribution binomial_distribution bernoulli_distribution ",
           "does not give each instance random numbers of its own. Use in.random.uniform(), "
           "below(n), normal(), exponential(), gamma(shape), poisson(mean) or binomial(n, p)"},
    Advice{" FILE fopen fclose fread fwrite fscanf fgets fputs scanf cin getline ifstream"
           " ofstream fstream open read write ",
           "works on files, which an instance cannot reach. Declare what it reads as parameters "
           "or [[inputs]] in model.toml, and what it writes as [[outputs]]"},
    Advice{" cout cerr clog endl puts putchar setw setprecision ",
           "cannot print from a GPU. Set an output, or use printf, which shows in a replay"},
    Advice{" string stringstream ostringstream istringstream to_string sprintf snprintf strcmp"
           " strcpy strlen atol atof atoi stod stoi strtod ",
           "works on text, which a GPU's threads cannot do. Use numbers, or a parameter of type "
           "\"choice\""},
    Advice{" exit _exit EXIT_FAILURE EXIT_SUCCESS abort terminate runtime_error ",
           "would end every instance. Call in.fail(Failure::NAME) and return, or use assert"},
    Advice{" time clock clock_t time_t timeval CLOCKS_PER_SEC chrono gettimeofday sleep usleep ",
           "would make a result depend on the clock. Throng seeds and times each instance itself"},
    Advice{" thread mutex atomic async MPI_Init MPI_Comm_rank MPI_Comm_size omp_get_thread_num ",
           "is not needed: write one instance as serial code, and Throng runs them side by side"},
    Advice{" function ",
           "takes memory at run time. Make the function a template, and pass a lambda"},
    Advice{" complex ", "needs #include <complex>. For C's complex numbers, write std::complex"},
    Advice{" j0 j1 jn cyl_bessel_j cyl_bessel_i cyl_bessel_k sph_bessel legendre expint ",
           "is not among the functions that every device has. Copy in a routine for it"},
    Advice{" qsort bsearch ", "is not available on a GPU. Use std::sort, or std::lower_bound"},
    Advice{" priority_queue ",
           "takes memory at run time. Keep a std::array and a count, with std::push_heap and "
           "std::pop_heap"},
};

constexpr std::array by_pattern{
    Advice{"exception handling disabled",
           "a GPU has no exceptions. Call in.fail(Failure::NAME) and return, or use assert"},
    Advice{"variable.length array",
           "an array's length must be a constant. Mark the parameter structural = true, and write "
           "throng::Parameters::NAME"},
    Advice{"frame size of",
           "this function's variables and the State are too large for a GPU's thread. Make each "
           "large array a throng::Array in struct Scratch"},
    Advice{
        "'::(run|start|step|finish|State|stage)' has not been declared|'State' in namespace '::'",
        "define void run(throng::Instance&); or with form = \"steps\" in model.toml, struct "
        "State and the functions start, step and finish"},
    Advice{"convert '(const )?throng::(Basic)?Array<.* to '[^']*\\*",
           "a scratch array is no pointer. Let the function take a throng::Pointer<T> in place of "
           "T*"},
    Advice{"deleted function .*Unaddressable.*operator&",
           "a pointer cannot step through a scratch array, whose cells lie apart on a GPU. For "
           "&field[i] write field + i, which is a throng::Pointer<T>, or take a reference"},
    Advice{"deleted function '.*(memset|memcpy)|deleted function .*BasicArray\\(const",
           "scratch cannot be copied or set as bytes, since its cells lie apart on a GPU. Pass it "
           "by reference, or use a loop, std::fill or ="},
    Advice{"^expected an expression",
           "the GPU's compiler lacks GCC's extensions, such as a ?: b, or (Type){...} in a macro. "
           "Write it in standard C++"},
    Advice{"dynamic initialization is not supported",
           "a GPU needs this value at compile time. Make it and what it uses constexpr"},
    Advice{"call to non-'constexpr' function",
           "the compiler needs this constant, and cannot call the function that gives it. Write "
           "the number out"},
    Advice{"invalid use of member .* in static member function",
           "this function uses a member of its struct, so take the word static from it"},
    Advice{"is not captured",
           "a lambda must capture the variables that it uses, and a static constant may use none: "
           "all instances would share it. Add the capture, or remove the word static"},
};

}  // namespace

std::string advice_on_name(const std::string& name) {
  for (const auto& [names, sentence] : by_name) {
    if (std::string_view(names).find(" " + name + " ") != std::string_view::npos) {
      return name + " " + sentence;
    }
  }
  return "";
}

bool is_about_a_constant(const std::string& error) {
  static const std::regex words(
      "non-'constexpr' function|constant expression|in-class init|needs this constant");
  return std::regex_search(error, words);
}

std::string with_advice(const std::string& error) {
  static const std::regex undeclared(
      R"('(?:std::)?(\w+)' (?:was not declared|has not been declared|does not name|is not a member of 'std'|in namespace 'std'))");
  static const std::regex not_in_std(R"('(\w+)' (?:is not a member of|in namespace) 'std')");
  static const std::regex no_member(
      R"(throng::(Parameters|Outputs|Tables|Tallies)'.* no member named '(\w+)')");
  static const std::regex no_header(
      R"(^(\S+): No such file|no include path in which to search for (\S+))");
  std::smatch match;
  if (std::regex_search(error, match, undeclared)) {
    if (std::string advice = advice_on_name(match[1]); !advice.empty()) return advice;
  }
  if (std::regex_search(error, match, not_in_std)) {
    return "std::" + match.str(1) +
           " is not in the part of the standard library that a GPU has, which the SDK reference "
           "lists. Write it out, as a loop or a struct";
  }
  if (std::regex_search(error, match, no_member)) {
    const std::size_t hint = error.find("; did you mean");
    return "model.toml declares no " + match.str(2) + " among its " +
           (match[1] == "Parameters" ? "[[parameters]]"
            : match[1] == "Tables"   ? "tables"
                                     : "[[outputs]] of this kind") +
           (hint == std::string::npos ? "" : error.substr(hint));
  }
  if (std::regex_search(error, match, no_header)) {
    return match.str(1) + match.str(2) +
           " is neither in the model's folder nor a header that a GPU has. It cannot call other "
           "libraries: copy the functions that you need";
  }
  for (const auto& [pattern, sentence] : by_pattern) {
    if (std::regex_search(error, std::regex(pattern))) return sentence;
  }
  return error;
}

}  // namespace throng
