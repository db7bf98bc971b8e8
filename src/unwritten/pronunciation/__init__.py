"""Phone-like units and pronunciations, derived from audio and spelling alone."""
