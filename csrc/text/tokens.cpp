// Token lists or running text to word numbers.

#include "token_stream.h"

namespace octis_atm {
namespace {

[[noreturn]] void reject(const TokenStream& stream, const char* wanted, py::handle found) {
  throw py::type_error("document " + std::to_string(stream.num_documents()) + ": expected " + wanted +
                       ", found " + Py_TYPE(found.ptr())->tp_name);
}

std::string_view utf8(py::handle text) {
  Py_ssize_t size;
  const char* bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (!bytes) throw py::error_already_set();
  return {bytes, static_cast<size_t>(size)};
}

py::tuple number_tokens(py::iterable documents) {
  TokenStream stream;
  for (py::handle document : documents) {
    const bool is_list = PyList_Check(document.ptr());
    if (!is_list && (PyUnicode_Check(document.ptr()) || !py::isinstance<py::iterable>(document))) {
      reject(stream, "a list of tokens", document);
    }
    const py::list tokens(py::reinterpret_borrow<py::object>(document));
    for (Py_ssize_t i = 0, size = tokens.size(); i < size; ++i) {
      if (i + 8 < size) __builtin_prefetch(PyList_GET_ITEM(tokens.ptr(), i + 8));
      PyObject* token = PyList_GET_ITEM(tokens.ptr(), i);
      if (!PyUnicode_Check(token)) reject(stream, "tokens that are strings", token);
      stream.add(utf8(token));
    }
    stream.end_document();
  }
  return stream.finish();
}

// A word is a run of one kind of letter, with the marks and joiners inside it.
enum class Character : uint8_t {
  kUnknown,
  kSeparator,
  kMark,       // belongs to the letter before it
  kJoiner,     // part of a word only between two of its letters
  kLetter,
  kSyllable,   // a kind of its own, so that a change of script ends a word
  kUnspaced,   // scripts without spaces; a run gives its overlapping pairs
};

class Splitter {
 public:
  explicit Splitter(py::function classify) : classify_(std::move(classify)) {}

  void split(std::string_view text, TokenStream& stream) {
    text_ = text;
    for (size_t at = 0; at < text.size();) {
      const size_t start = at;
      const Character kind = read(at);
      if (kind == Character::kUnspaced) {
        at = add_pairs(start, at, stream);
      } else if (kind >= Character::kLetter) {
        at = end_of_word(at, kind);
        const std::string_view word = text.substr(start, at - start);
        if (starts_address(word, text.substr(at))) {
          while (at < text.size() && is_address_character(text[at])) ++at;
        } else {
          stream.add(word);
        }
      }
    }
    stream.end_document();
  }

 private:
  py::function classify_;
  std::vector<Character> kinds_ = std::vector<Character>(0x110000, Character::kUnknown);
  std::string_view text_;

  // The kind of the character at `at`, which moves past it. Python's UTF-8 is always well formed.
  Character read(size_t& at) {
    if (at >= text_.size()) return Character::kSeparator;
    uint32_t code = static_cast<uint8_t>(text_[at++]);
    if (code >= 0x80) {
      const int following = code >= 0xF0 ? 3 : code >= 0xE0 ? 2 : 1;
      code &= 0x3F >> following;
      for (int i = 0; i < following; ++i) code = code << 6 | (text_[at++] & 0x3F);
    }
    if (kinds_[code] == Character::kUnknown) kinds_[code] = classify_(code).cast<Character>();
    return kinds_[code];
  }

  size_t end_of_word(size_t end, Character kind) {
    for (size_t at = end;; end = at) {
      const Character next = read(at);
      if (next == kind || next == Character::kMark) continue;
      if (next != Character::kJoiner || read(at) != kind) return end;
    }
  }

  size_t end_of_marks(size_t end) {
    for (size_t at = end; read(at) == Character::kMark;) end = at;
    return end;
  }

  size_t add_pairs(size_t first, size_t at, TokenStream& stream) {
    size_t second = end_of_marks(at);
    for (bool alone = true;; alone = false) {
      at = second;
      if (read(at) != Character::kUnspaced) {
        if (alone) stream.add(text_.substr(first, second - first));
        return second;
      }
      const size_t end = end_of_marks(at);
      stream.add(text_.substr(first, end - first));
      first = second;
      second = end;
    }
  }

  static bool starts_address(std::string_view word, std::string_view rest) {
    if (rest.empty() || (rest[0] != ':' && rest[0] != '.')) return false;
    return rest.substr(0, 3) == "://" || (word == "www" && rest[0] == '.');
  }

  static bool is_address_character(char byte) { return byte > ' ' && byte < 127 && byte != '"' && byte != '<'; }
};

py::tuple number_words(py::iterable texts, py::function classify) {
  TokenStream stream;
  Splitter splitter(std::move(classify));
  for (py::handle text : texts) {
    if (!PyUnicode_Check(text.ptr())) reject(stream, "a string", text);
    splitter.split(utf8(text), stream);
  }
  return stream.finish();
}

}  // namespace

void bind_tokens(py::module_& module) {
  py::enum_<Character>(module, "Character")
      .value("SEPARATOR", Character::kSeparator)
      .value("MARK", Character::kMark)
      .value("JOINER", Character::kJoiner)
      .value("LETTER", Character::kLetter)
      .value("SYLLABLE", Character::kSyllable)
      .value("UNSPACED", Character::kUnspaced);
  module.def("number_tokens", number_tokens);
  module.def("number_words", number_words);
}

}  // namespace octis_atm
