"""The docs stay true to the commands."""

import ast
import inspect
import re
import shlex
from pathlib import Path

import pytest
import uvicorn
from sounds import copy_sentences
from typer.main import get_command

import unwritten
from unwritten.cli import build_app, main

DOCS = Path(__file__).parents[2] / "docs"
COMMANDS = get_command(build_app()).commands
SLOW_AND_TESTED_ELSEWHERE = ("fetch", "demo")


def options(name):
    return {option for parameter in COMMANDS[name].params for option in parameter.opts}


def test_the_tutorial_leads_from_recordings_to_elan_and_flex(tmp_path, monkeypatch, capsys):
    for row in copy_sentences(tmp_path / "recordings", range(24)):
        for ending, column in ((".en", "translation_en"), (".lab", "transcription")):
            beside = (tmp_path / "recordings" / row["audio"]).with_suffix(ending)
            beside.write_text(row[column], "utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("webbrowser.open", lambda link: True)
    monkeypatch.setattr(uvicorn.Server, "run", lambda *_: None)  # As if Ctrl-C had been pressed.
    for line in re.findall(r"^unwritten (.*)", (DOCS / "tutorial.md").read_text("utf-8"), re.M):
        name, *arguments = shlex.split(line)
        if name not in SLOW_AND_TESTED_ELSEWHERE:
            with pytest.raises(SystemExit) as stopped:
                main([name, *arguments, *["--features", "mfcc"] * ("--features" in options(name))])
            assert stopped.value.code == 0, line
    assert "http://127.0.0.1:" in capsys.readouterr().out
    assert (tmp_path / "work" / "report.html").is_file()
    assert "unwritten-words" in next(tmp_path.glob("for-elan/**/*.eaf")).read_text("utf-8")
    assert "<entry" in (tmp_path / "for-flex" / "lexicon.lift").read_text("utf-8")
    assert "<phrase" in (tmp_path / "for-flex" / "texts.flextext").read_text("utf-8")


def test_the_reference_has_every_command_option_and_parameter():
    page, mend = (DOCS / "reference.md").read_text("utf-8"), "run scripts/write_reference.py"
    sections = dict(section.split("\n", 1) for section in page.split("\n## ")[2:])
    assert sections.keys() == COMMANDS.keys(), mend
    for name, text in sections.items():
        listed = set(re.findall(r"(?:`|-\w, )(--[\w-]+)", text))
        assert listed == {option for option in options(name) if option.startswith("--")}, mend
        function, parameters = re.search(r"unwritten\.(\w+)\((.*?)\)", text, re.S).groups()
        own = inspect.signature(getattr(unwritten, function)).parameters
        assert re.findall(r"\w+", parameters) == list(own), mend


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_reaches_the_function_or_is_used_by_the_command(name):
    """Options are handed on by name, so a renamed parameter would silently lose its option."""
    command = inspect.unwrap(COMMANDS[name].callback)
    function = getattr(unwritten, "import_edits" if name == "import" else name)
    used = {
        n.id for n in ast.walk(ast.parse(inspect.getsource(command))) if isinstance(n, ast.Name)
    }
    given, taken = (set(inspect.signature(one).parameters) for one in (command, function))
    assert given <= taken | used
