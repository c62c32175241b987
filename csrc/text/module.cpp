// octis_atm._text: the compiled work on text. It needs no torch.

#include "arrays.h"

PYBIND11_MODULE(_text, module) {
  octis_atm::bind_tokens(module);
  octis_atm::bind_counts(module);
  octis_atm::bind_numbers(module);
  octis_atm::bind_position_index(module);
}
