"""Defaults that the command line shows without loading the methods that use them."""

DEFAULT_ENCODER = "openai/whisper-base"
DEFAULT_UNITS = 24
DEFAULT_DERIVED_UNITS = 70
DEFAULT_WHISPER = "openai/whisper-small"
DEFAULT_PRECISION = 0.5
DEFAULT_HITS = 20
