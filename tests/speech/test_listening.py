from importlib import metadata

import numpy as np
import pytest
import torch
from sounds import heard, sentence, write_sound

from unwritten.corpus import Corpus, Recording
from unwritten.jobs.listening import features_key, listen
from unwritten.progress import silent
from unwritten.project.cache import Cache
from unwritten.speech.audio import RATE, levelled
from unwritten.speech.features import Cepstra, extract
from unwritten.speech.silero import CHUNK, speech_probability


@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_the_detector_agrees_with_sileros_own_model():
    samples = np.concatenate([sentence(number) for number in range(4)])[: 300 * CHUNK - 77]
    file = metadata.distribution("silero-vad").locate_file("silero_vad/data/silero_vad.jit")
    model, chunks = torch.jit.load(str(file)), np.pad(samples, (0, 77)).reshape(-1, 1, CHUNK)
    with torch.inference_mode():
        theirs = [float(model(torch.from_numpy(chunk), RATE)) for chunk in chunks]
    assert min(theirs) < 0.1 and max(theirs) > 0.9
    assert speech_probability(samples) == pytest.approx(theirs, abs=1e-4)


def test_a_long_recording_is_the_same_in_pieces_as_whole(tmp_path):
    parts = [np.pad(sentence(number), (0, RATE * (number % 3))) for number in range(50)]
    path, cepstra = write_sound(tmp_path / "long.wav", np.concatenate(parts)), Cepstra()
    corpus = Corpus(tmp_path, (Recording("long.wav", path),), ())
    found = listen(corpus, Cache(tmp_path), [cepstra], jobs=2, progress=silent)
    whole = np.vstack(list(extract(levelled(heard(path)), found.speech["long.wav"], cepstra)))
    (recording,) = found.corpus.recordings
    assert recording.duration > 150
    assert np.allclose(found.store.load(features_key(recording, cepstra)), whole, 2e-3, 1e-3)
