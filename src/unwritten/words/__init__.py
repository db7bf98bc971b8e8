"""Word boundaries, in strings of symbols and in speech."""
