import shutil
from types import SimpleNamespace

import pytest
from sounds import copy_sentences, write_table

from unwritten import align, gloss


@pytest.fixture(scope="session")
def glossed_once(tmp_path_factory):
    """130 sentences of the demo corpus: 100 translated, and the first 40 transcribed."""
    folder, saved = (tmp_path_factory.mktemp(name) for name in ("terms", "saved"))
    corpus, work = folder / "corpus", folder / "work"
    rows = copy_sentences(corpus, range(130))
    for number, row in enumerate(rows):
        row |= {"transcription": ""} if number >= 40 else {}
        row |= {"translation_en": ""} if number >= 100 else {}
    done = gloss(write_table(corpus, rows), work, features="mfcc")
    align(corpus, work, features="mfcc")
    shutil.copytree(folder, saved, dirs_exist_ok=True)
    return SimpleNamespace(corpus=corpus, work=work, rows=rows, done=done), saved


@pytest.fixture
def study(glossed_once):
    study, saved = glossed_once
    shutil.rmtree(study.work.parent)
    shutil.copytree(saved, study.work.parent)
    return SimpleNamespace(**vars(study) | {"rows": [dict(row) for row in study.rows]})
