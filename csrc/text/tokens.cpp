// Token lists or running text to word numbers.

#include "prose_splitter.h"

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

// Words alone, without punctuation. A run of an unspaced script gives its overlapping pairs.
class PlainSplitter : Characters {
 public:
  using Characters::Characters;

  void split(std::string_view document, TokenStream& stream) {
    text = document;
    for (size_t at = 0; at < text.size();) {
      const size_t start = at;
      const Character kind = read(at);
      if (kind == Character::kUnspaced) {
        at = add_pairs(start, at, stream);
      } else if (kind >= Character::kLetter) {
        at = end_of_word(at, kind);
        if (starts_url(start, at)) {
          at = end_of_address(at);
        } else {
          stream.add(text.substr(start, at - start));
        }
      }
    }
  }

 private:
  size_t end_of_marks(size_t end) {
    for (size_t at = end; read(at) == Character::kMark;) end = at;
    return end;
  }

  size_t add_pairs(size_t first, size_t at, TokenStream& stream) {
    size_t second = end_of_marks(at);
    for (bool alone = true;; alone = false) {
      at = second;
      if (read(at) != Character::kUnspaced) {
        if (alone) stream.add(text.substr(first, second - first));
        return second;
      }
      const size_t end = end_of_marks(at);
      stream.add(text.substr(first, end - first));
      first = second;
      second = end;
    }
  }
};

template <class Splitter>
py::tuple split_all(py::iterable texts, Splitter splitter) {
  TokenStream stream;
  for (py::handle text : texts) {
    if (!PyUnicode_Check(text.ptr())) reject(stream, "a string", text);
    if (PyUnicode_IS_ASCII(text.ptr())) {
      splitter.split(utf8(text), stream);
    } else {
      // A copy of our own: `utf8` would leave one attached to each of the user's strings.
      const auto encoded = py::reinterpret_steal<py::bytes>(PyUnicode_AsUTF8String(text.ptr()));
      if (!encoded) throw py::error_already_set();
      splitter.split(std::string_view(encoded), stream);
    }
    stream.end_document();
  }
  return stream.finish();
}

py::tuple number_words(py::iterable texts, py::function classify) {
  return split_all(texts, PlainSplitter(std::move(classify)));
}

py::tuple number_spellings(py::iterable texts, py::function classify, bool drop_addresses) {
  return split_all(texts, ProseSplitter(std::move(classify), drop_addresses));
}

}  // namespace

void bind_tokens(py::module_& module) {
  py::enum_<Character>(module, "Character")
      .value("SEPARATOR", Character::kSeparator)
      .value("PAUSE", Character::kPause)
      .value("STOP", Character::kStop)
      .value("MARK", Character::kMark)
      .value("JOINER", Character::kJoiner)
      .value("LETTER", Character::kLetter)
      .value("SYLLABLE", Character::kSyllable)
      .value("UNSPACED", Character::kUnspaced);
  module.def("number_tokens", number_tokens);
  module.def("number_words", number_words);
  module.def("number_spellings", number_spellings);
}

}  // namespace octis_atm
