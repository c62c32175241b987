// A table of numbers as text, each in the fewest digits that read back as the same number.

#include <charconv>
#include <cmath>
#include <memory>

#include "arrays.h"

namespace octis_atm {
namespace {

constexpr size_t kLongestCell = 32;

// NaN is an empty cell. The notation changes where Python's does.
template <class Number>
char* write_number(char* at, Number value) {
  if (std::isnan(value)) return at;
  const bool is_plain = value == 0 || (std::abs(value) >= 1e-4 && std::abs(value) < 1e16);
  return std::to_chars(at, at + kLongestCell, value, is_plain ? std::chars_format::fixed : std::chars_format::scientific)
      .ptr;
}

// A string for each row.
template <class Number>
py::list number_rows(py::array_t<Number, 0> table, char separator) {
  const auto cells = table.template unchecked<2>();
  const std::unique_ptr<char[]> text(new char[cells.size() * (kLongestCell + 1)]);
  std::vector<char*> bounds{text.get()};
  {
    py::gil_scoped_release unlocked;
    for (py::ssize_t row = 0; row < cells.shape(0); ++row) {
      char* at = bounds.back();
      for (py::ssize_t column = 0; column < cells.shape(1); ++column) {
        if (column) *at++ = separator;
        at = write_number(at, cells(row, column));
      }
      bounds.push_back(at);
    }
  }
  py::list rows(cells.shape(0));
  for (size_t row = 0; row + 1 < bounds.size(); ++row) rows[row] = py::str(bounds[row], bounds[row + 1] - bounds[row]);
  return rows;
}

}  // namespace

void bind_numbers(py::module_& module) {
  module.def("number_rows", number_rows<double>);
  module.def("number_rows", number_rows<float>);
}

}  // namespace octis_atm
