"""What a command's own process calls first, so that it needs no network and little time."""

import os
from importlib import import_module

from unwritten.jobs.download import download


def download_from(hosts):
    os.environ["no_proxy"] = "127.0.0.1"
    download.__kwdefaults__["hosts"] = hosts


def bundle(corpus):
    import_module("unwritten.jobs.demo").BUNDLED_CORPUS = corpus
