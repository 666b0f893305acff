"""Generative adversarial imputation nets (Yoon, Jordon and van der Schaar, ICML 2018).

A generator fills the blanks of a row. A discriminator, given a hint of which cells were blank,
tries to tell the filled cells from the others.
"""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import expit

from sccdb.physics.base import Floats
from sccdb.zoo.registry import needs_extra

DEFAULTS = {
    "gain_iterations": 1000,
    "gain_batch_size": 128,
    "gain_width": 64,
    "gain_learning_rate": 0.003,
    "gain_hint_rate": 0.9,
    "gain_alpha": 100.0,
}
AT_MOST = {"gain_hint_rate": 1, "gain_learning_rate": 1, "gain_width": 4096}
_LAYERS = 3
_NOISE = 0.01
# Unless some stated cells are hidden from it, the generator never learns a column with no blanks.
_HIDDEN = 0.15


class Gain:
    def learn(self, matrix: Floats, settings: Mapping[str, Any], seed: int) -> dict[str, Floats]:
        with needs_extra("deep"):
            import torch

        low = np.nanmin(matrix, axis=0)
        span = np.nanmax(matrix, axis=0) - low
        values = torch.tensor(np.nan_to_num((matrix - low) / span), dtype=torch.float32)
        stated = torch.tensor(~np.isnan(matrix), dtype=torch.float32)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            generator = _train(values, stated, settings)
        learnt = {"low": low, "span": span}
        for i, layer in enumerate(generator[::2]):
            learnt[f"weights_{i}"] = layer.weight.detach().numpy()
            learnt[f"biases_{i}"] = layer.bias.detach().numpy()
        return learnt

    def fill(self, matrix: Floats, learnt: dict[str, Floats]) -> Floats:
        """With the noise at its mean, so that a row always gets the same answer."""
        blank, low, span = np.isnan(matrix), learnt["low"], learnt["span"]
        signal = np.hstack([np.where(blank, _NOISE / 2, (matrix - low) / span), ~blank])
        for i in range(_LAYERS):
            signal = np.maximum(signal, 0) if i else signal
            signal = signal @ learnt[f"weights_{i}"].T + learnt[f"biases_{i}"]
        return np.where(blank, low + span * expit(signal), matrix)


def _train(values: Any, stated: Any, settings: Mapping[str, Any]) -> Any:
    import torch
    from torch.nn.functional import binary_cross_entropy_with_logits, softplus

    sizes = [2 * values.shape[1], *[settings["gain_width"]] * (_LAYERS - 1), values.shape[1]]

    def network() -> Any:
        pairs = ((torch.nn.Linear(*ends), torch.nn.ReLU()) for ends in pairwise(sizes))
        return torch.nn.Sequential(*(layer for pair in pairs for layer in pair))[:-1]

    def descend(optimiser: Any, loss: Any) -> None:
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()

    generator, discriminator = network(), network()
    for_generator, for_discriminator = (
        torch.optim.Adam(net.parameters(), settings["gain_learning_rate"], fused=True)
        for net in (generator, discriminator)
    )
    for _ in range(settings["gain_iterations"]):
        rows = torch.randint(len(values), (settings["gain_batch_size"],))
        x, known = values[rows], stated[rows]
        shown = known * (torch.rand_like(x) >= _HIDDEN)
        noisy = shown * x + (1 - shown) * _NOISE * torch.rand_like(x)
        guess = generator(torch.cat([noisy, shown], 1)).sigmoid()
        filled = shown * x + (1 - shown) * guess
        hint = torch.where(torch.rand_like(x) < settings["gain_hint_rate"], shown, 0.5)
        verdict = discriminator(torch.cat([filled.detach(), hint], 1))
        descend(for_discriminator, binary_cross_entropy_with_logits(verdict, shown))
        caught = ((1 - shown) * softplus(-discriminator(torch.cat([filled, hint], 1)))).mean()
        error = (known * (guess - x) ** 2).sum() / known.sum().clamp(min=1)
        descend(for_generator, caught + settings["gain_alpha"] * error)
    return generator
