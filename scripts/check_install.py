"""Installs the last commit afresh, from a wheel and from a git URL, and tries it as a user would.

    python scripts/check_install.py [--sources wheel git] [--features mfcc]

Each environment is new, outside the checkout, and in a folder with spaces and non-Latin letters.
It takes minutes and several GB, so CI does not run it.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import venv
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, build_opener

CHECKOUT = Path(__file__).resolve().parents[1]
SOURCES = ("wheel", "git")
# Nothing may be found by way of the checkout.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def run(*command: object, folder: Path) -> None:
    print("$", *command, flush=True)
    subprocess.run(list(map(str, command)), cwd=folder, env=ENVIRONMENT, check=True)


def install(source: str, folder: Path) -> Path:
    """Returns the command."""
    venv.create(folder / "env", with_pip=True)
    programs = folder / "env" / ("Scripts" if sys.platform == "win32" else "bin")
    pip, package = [programs / "python", "-m", "pip", "-q"], f"git+{CHECKOUT.as_uri()}"
    if source == "wheel":
        run(*pip, "wheel", "--no-deps", "--no-cache-dir", "-w", "dist", package, folder=folder)
        (package,) = (folder / "dist").glob("*.whl")
    run(*pip, "install", "-c", CHECKOUT / "constraints.txt", package, folder=folder)
    return programs / "unwritten"


def check_review(command: Path, folder: Path) -> None:
    """The page, every file that it names, and the project's data."""
    arguments = [str(command), "review", "demo/work", "--no-browser"]
    with subprocess.Popen(
        arguments, cwd=folder, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            link = server.stdout.readline().strip()

            def get(path: str) -> bytes:
                with build_opener(ProxyHandler({})).open(link + path, timeout=60) as answer:
                    return answer.read()

            files = re.findall(r'(?:src|href)="([\w./-]+)"', get("").decode())
            if not (files and all(map(get, files)) and json.loads(get("api/entries"))):
                raise SystemExit("The review page is incomplete.")
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sources", nargs="+", choices=SOURCES, default=SOURCES)
    parser.add_argument("--features", choices=("encoder", "mfcc"), default="encoder")
    given = parser.parse_args()
    for source in given.sources:
        with TemporaryDirectory(prefix="поле 田野 ") as name:
            command = install(source, folder := Path(name))
            run(command, "demo", "demo", "--features", given.features, folder=folder)
            check_review(command, folder)
        print(f"From {source}: the demo and the review page work.")


if __name__ == "__main__":
    main()
