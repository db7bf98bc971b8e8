"""The one training loop for small networks."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn

from unwritten.parallel import ahead, job_count
from unwritten.progress import Advance, ignore


@contextmanager
def seeded(seed: int, jobs: int | None) -> Iterator[None]:
    """Makes PyTorch repeatable inside, and then restores its generator and threads."""
    threads = torch.get_num_threads()
    torch.set_num_threads(job_count(jobs))
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)


def thinned(random: np.random.Generator, share: float, x: Tensor, axis: int = 0) -> Tensor:
    """Dropout that is the same all along `axis`, which is time.

    Not by PyTorch's one generator, so that networks can train side by side, repeatably.
    """
    shape = (*x.shape[:axis], 1, *x.shape[axis + 1 :])
    kept = (random.random(shape, np.float32) >= share) / np.float32(1 - share)
    return x * torch.from_numpy(kept).to(x.device)


def fit(
    network: nn.Module,
    *losses: Callable[[], Tensor],
    steps: int,
    rate: float,
    decay: float = 0.05,
    jobs: int | None = 1,
    advance: Advance = ignore,
) -> None:
    """Each of `losses` is that of a part of the next batch. The rate rises briefly, then falls.

    The parts are worked out side by side, so none may draw from PyTorch's one generator. That is
    about as fast as PyTorch's own threads, which stall whenever a core has other work.
    """
    weights = list(network.parameters())
    optimiser = torch.optim.AdamW(weights, rate, (0.9, 0.98), weight_decay=decay, fused=True)

    def slopes(loss: Callable[[], Tensor]) -> tuple[Tensor, ...]:
        torch.set_num_threads(1)
        return torch.autograd.grad(loss(), weights)

    network.train()
    for step in range(steps):
        done = (step + 0.5) / steps
        optimiser.param_groups[0]["lr"] = rate * min(done / 0.05, 1, (1 - done) / 0.6)
        parts = ahead(slopes, losses, jobs) if len(losses) > 1 else map(slopes, losses)
        for weight, first, *others in zip(weights, *parts, strict=True):
            weight.grad = sum(others, first).contiguous()
        nn.utils.clip_grad_norm_(weights, 1.0)
        optimiser.step()
        advance(1 / steps)
    network.eval()
