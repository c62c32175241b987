"""Adam on the fused operator."""

from collections.abc import Mapping

import torch
from torch import Tensor

from octis_atm.ops import dense, layers, sparse
from octis_atm.ops.batch import Batch


class Adam:
    def __init__(
        self,
        parameters: Mapping[str, Tensor],
        rate: float,
        betas: tuple[float, float] = (0.9, 0.999),
        epsilon: float = 1e-8,
        l2: float = 0.0,
        decays: Mapping[str, float] | None = None,
    ) -> None:
        """`l2` is torch.optim.Adam's weight decay, and `decays` AdamW's, by parameter."""
        self.tables = {
            name: (parameter.detach(), torch.zeros_like(parameter), torch.zeros_like(parameter))
            for name, parameter in parameters.items()
        }
        self.flat = {name: [table.view(-1) for table in tables] for name, tables in self.tables.items()}
        self.options = {name: (rate, *betas, epsilon, l2, (decays or {}).get(name, 0.0)) for name in parameters}
        self.clock = next(iter(parameters.values())).new_tensor([0.0, 1.0])
        self.rate_factor = self.clock[1]

    def step(self, gradients: Mapping[str, Tensor]) -> None:
        layers.count_step(self.clock)
        for name, grad in gradients.items():
            parameter, mean, square = self.flat[name]
            dense.adam(grad.reshape(-1), parameter, mean, square, self.clock, *self.options[name])

    def step_used_rows(self, name: str, batch: Batch, output_grad: Tensor) -> None:
        """Add a sparse layer to the step just taken, changing only the rows that the batch uses."""
        sparse.sparse_linear_adam(batch, output_grad, *self.tables[name], self.clock, *self.options[name])

    def state(self) -> dict[str, Tensor]:
        state = {"clock": self.clock}
        for name, (parameter, mean, square) in self.tables.items():
            state |= {name: parameter, f"{name}.mean": mean, f"{name}.square": square}
        return state
