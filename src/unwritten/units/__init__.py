"""Phone-like units, found without any transcription."""
