"""Stretches of speech that sound alike: search, term discovery, and keywords from translations."""
