"""Draft transcriptions, learned from a few transcribed utterances."""
