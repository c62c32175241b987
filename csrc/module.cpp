// octis_atm._C: importing it registers the operators with torch.

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "cpu/runtime.h"
#include "cpu/tape.h"

namespace py = pybind11;
namespace cpu = octis_atm::cpu;

PYBIND11_MODULE(_C, module) {
  module.def("supported_variants", [] {
    py::list names;
    for (const cpu::Variant* variant = cpu::supported_variants(); variant->name; ++variant) {
      names.append(variant->name);
    }
    return names;
  });
  module.def("active_variant", [] { return cpu::active_variant().name; });
  module.def("select_variant", [](const std::string& name) { cpu::select_variant(name.c_str()); });
  py::class_<cpu::Tape>(module, "Tape").def(py::init());
  module.def("record_to", [](cpu::Tape* tape) { cpu::recording() = tape; });
  module.def("play_together", cpu::play_together, py::call_guard<py::gil_scoped_release>());
  module.attr("compiler") = __VERSION__;
}
