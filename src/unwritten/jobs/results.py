"""Saves what a job on a corpus has made."""

from collections.abc import Mapping

from unwritten.corpus import Corpus, Tier
from unwritten.formats.writing.output import write_files
from unwritten.project import Project
from unwritten.project.facts import OWN_FILES


def save_tiers(
    project: Project,
    corpus: Corpus,
    tiers: Mapping[str, Tier],
    *,
    method: str,
    settings: Mapping[str, object],
    seed: int,
) -> None:
    """Replaces the tiers for all of `corpus`, also where a recording now has nothing on them."""
    paths = {recording.path for recording in corpus.recordings}
    recordings = [recording for recording in project.recordings() if recording.path in paths]
    for name, tier in tiers.items():
        if tier or name in project.tier_names():
            project.save_tier(
                name, tier, recordings=recordings, method=method, settings=settings, seed=seed
            )


def save_files(project: Project, files: Mapping[str, bytes]) -> None:
    """Tables and pages in the project folder, noted so that an exclusion can delete them."""
    project.set_fact(OWN_FILES, sorted({*(project.fact(OWN_FILES, list[str]) or ()), *files}))
    paths = {project.folder / name: data for name, data in files.items()}
    write_files(paths, force=True, inputs=[project.header().path])
