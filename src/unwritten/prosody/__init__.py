"""Prosodic breaks, and what a model trained on other languages hears in this one."""
