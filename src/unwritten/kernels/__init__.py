"""Compiled loops that several methods share."""
