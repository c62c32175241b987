// numpy arrays in and out.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <cstdint>
#include <stdexcept>
#include <vector>

namespace octis_atm {

namespace py = pybind11;

template <class T>
using Array = py::array_t<T, py::array::c_style>;

// Hands the vector's memory to numpy without a copy.
template <class T>
Array<T> to_array(std::vector<T>&& values) {
  auto* owned = new std::vector<T>(std::move(values));
  py::capsule owner(owned, [](void* pointer) { delete static_cast<std::vector<T>*>(pointer); });
  return Array<T>(owned->size(), owned->data(), owner);
}

// Document d is ids[offsets[d] : offsets[d + 1]].
inline void check_tokens(const Array<int32_t>& ids, const Array<int64_t>& offsets, int64_t num_words) {
  const int64_t* bounds = offsets.data();
  bool valid = offsets.size() > 0 && bounds[0] == 0 && bounds[offsets.size() - 1] == ids.size();
  for (int64_t i = 1; i < offsets.size(); ++i) valid &= bounds[i - 1] <= bounds[i];
  if (!valid) throw std::invalid_argument("offsets must rise from 0 to the number of tokens");
  const int32_t* words = ids.data();
  for (int64_t i = 0, size = ids.size(); i < size; ++i) valid &= (0 <= words[i]) & (words[i] < num_words);
  if (!valid) throw std::invalid_argument("a token id is out of range");
}

void bind_tokens(py::module_& module);
void bind_counts(py::module_& module);
void bind_numbers(py::module_& module);
void bind_position_index(py::module_& module);

}  // namespace octis_atm
