"""The one training loop for small networks."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn

from unwritten.parallel import job_count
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


def fit(
    network: nn.Module,
    loss: Callable[[], Tensor],
    steps: int,
    *,
    rate: float,
    decay: float = 0.05,
    advance: Advance = ignore,
) -> None:
    """`loss` is that of the next batch. The learning rate rises briefly, then falls to zero."""
    optimiser = torch.optim.AdamW(
        network.parameters(), rate, (0.9, 0.98), weight_decay=decay, fused=True
    )
    network.train()
    for step in range(steps):
        done = (step + 0.5) / steps
        optimiser.param_groups[0]["lr"] = rate * min(done / 0.05, 1, (1 - done) / 0.6)
        optimiser.zero_grad()
        torch.autograd.backward(loss())
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        advance(1 / steps)
    network.eval()
