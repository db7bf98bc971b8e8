"""The yardstick for speed: whisper-base's convolutions and first four layers, and nothing else.

Float32 PyTorch on two threads, over all of the audio, from ready log-mel frames, in batches of 8
sorted by length, with no padding to 30 s.
"""

import time

import torch
from transformers import WhisperModel

from unwritten.corpus import Corpus
from unwritten.defaults import DEFAULT_ENCODER
from unwritten.parallel import side_by_side
from unwritten.speech.audio import decode
from unwritten.speech.spectra import log_mel


@torch.inference_mode()
def bare_pass_seconds(corpus: Corpus) -> float:
    encoder = WhisperModel.from_pretrained(DEFAULT_ENCODER).encoder.float().eval()
    mels = side_by_side(
        lambda r: torch.from_numpy(log_mel(decode(r).samples)), corpus.recordings, 2
    )
    mels = sorted((piece for mel in mels for piece in ((mel + 4) / 4).split(3000)), key=len)
    torch.set_num_threads(2)
    started = time.perf_counter()
    for first in range(0, len(mels), 8):
        x = torch.nn.utils.rnn.pad_sequence(mels[first : first + 8], batch_first=True)
        x = torch.nn.functional.gelu(encoder.conv1(x.transpose(1, 2)))
        x = torch.nn.functional.gelu(encoder.conv2(x)).transpose(1, 2)
        x = x + encoder.embed_positions.weight[: x.shape[1]]
        for layer in encoder.layers[:4]:
            x = layer(x, attention_mask=None)
    return time.perf_counter() - started
