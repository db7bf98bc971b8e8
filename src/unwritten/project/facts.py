"""The names of the facts that one command stores in a project, and another reads."""

OWN_FILES = "own files"
"""The tables and pages which commands have written beside the report."""

DISCOVER_OPTIONS = "discover options"
"""Those of the last run that learned, with which review learns again."""

UNIT_DESCRIPTIONS = "unit descriptions"

WORDS_TAUGHT, BREAKS_TAUGHT = "learned from", "breaks learned from"
"""The utterances that were lessons, and so are not scored."""
