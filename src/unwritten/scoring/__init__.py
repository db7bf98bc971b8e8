"""Scores against a reference. No other method may take one."""
