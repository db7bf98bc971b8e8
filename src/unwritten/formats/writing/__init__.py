"""Writers, one module a format. They make bytes, and `output` alone puts them on disk."""

FORMATS = ("tsv", "zerospeech", "textgrid", "eaf", "flextext", "lift", "cldf", "mfa-dictionary")
"""Each is a module here, with `render(contents) -> Rendered`. One whose files the user goes on
working in also has `read_stamp`."""

DICTIONARIES = ("lift", "cldf")
"""These hold only what a person has accepted, unless guesses are asked for."""

WITHOUT_TIERS = (*DICTIONARIES, "mfa-dictionary")
