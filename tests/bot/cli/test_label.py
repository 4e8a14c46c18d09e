import asyncio
import json
import os
import pty
import subprocess
import tempfile
import termios
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from bot.cli.main import app
from classifier.examples import read_examples
from classifier.files import FileError, Row
from classifier.model import Classifier
from classifier.study.labelling import Answers
from tests.samples import HARMLESS, HATEFUL
from tests.support.process import SARGAS
from tests.support.waiting import eventually

COMMENTS = "comment_id,submission_id,body,label\na,s1,vienas,\nb,s1,du,\nc,s2,trys,\nd,s2,keturi,\n"
OUTPUT = Path("in-labelled.csv")


@pytest.fixture(autouse=True)
def comments(own_settings):
    Path("in.csv").write_text(COMMENTS)


def label(keys, *arguments):
    return CliRunner().invoke(app, ["label", *(arguments or ["in.csv"])], keys, catch_exceptions=False)


def saved():
    return [(example.text, example.label) for example in read_examples([OUTPUT])]


def test_each_key_is_an_answer_that_trains_directly():
    assert "Added 4 answers" in label("hOx2nq").stdout
    assert [(it.text, it.label, it.target, it.thread) for it in read_examples([OUTPUT])] == [
        ("vienas", "hate", None, "s1"),
        ("du", "offensive", None, "s1"),
        ("trys", "hate", "migrants", "s2"),
        ("keturi", "neutral", None, "s2"),
    ]
    assert Path("in.csv").read_text() == COMMENTS


def test_a_file_with_nothing_left_to_label_says_why():
    Path("in.csv").write_text("text,label\nvienas,neutral\n")
    said = "Nothing to label: each comment in in.csv has a label, there or in in-labelled.csv.\n"
    assert label("").stdout == said


def test_undo_goes_back_over_answers_and_skips_even_from_the_end():
    label("uhshhuuuunoq")
    assert saved() == [("vienas", "neutral"), ("du", "offensive")]


def test_it_goes_on_where_it_stopped_and_asks_no_text_twice():
    label("hsq")
    OUTPUT.write_bytes(OUTPUT.read_bytes().rstrip())
    Path("in.csv").write_text(COMMENTS + "e,s3,du,\nf,s3,penki,hate\ng,s3,,\n")
    assert "0 comments are left" in label("nnnnn").stdout
    assert saved() == [("vienas", "hate"), ("du", "neutral"), ("trys", "neutral"), ("keturi", "neutral")]


def test_the_least_certain_come_first():
    texts = HARMLESS + HATEFUL
    doubts = {
        text: abs(it.scores.hate - 0.5) for text, it in zip(texts, Classifier().judge(texts), strict=True)
    }
    Path("in.txt").write_text("\n".join(sorted(texts, key=doubts.get, reverse=True)), encoding="utf-8")
    label("n" * 8, "in.txt", "--uncertain-first")
    assert [doubts[text] for text, _ in saved()] == sorted(doubts.values())


def test_a_comment_steers_neither_the_terminal_nor_a_spreadsheet():
    Path("in.jsonl").write_text(json.dumps({"body": "=1+1 \x1b]0;x\x07\n" + "ilgas " * 500 + "galas"}))
    shown = label("n", "in.jsonl").stdout
    assert "\x1b" not in shown
    assert "galas" in shown
    assert saved()[0][0].startswith("'=1+1")


@pytest.mark.parametrize("output", ["in.csv", "out.jsonl", "nowhere/out.csv"])
def test_a_wrong_output_is_refused_untouched(output):
    result = label("n", "in.csv", "-o", output)
    assert (result.exit_code, len(result.stderr.splitlines())) == (1, 1)
    assert Path("in.csv").read_text() == COMMENTS


def test_undo_never_removes_what_another_wrote():
    mine, theirs = Answers(OUTPUT), Answers(OUTPUT)
    mine.add(Row(1, "vienas", None, {}), "hate", None)
    theirs.add(Row(2, "du", None, {}), "neutral", None)
    with pytest.raises(FileError, match="something else has changed"):
        mine.undo()
    assert len(saved()) == 2


@given(st.text(st.characters(codec=None, exclude_categories=())).filter(str.strip))
def test_any_answered_text_is_known_again(text):
    row = Row(1, text, None, {})
    with tempfile.TemporaryDirectory() as folder:
        answers = Answers(Path(folder, "out.csv"))
        answers.add(row, "hate", None)
        assert answers.unanswered([row]) == []
        answers.undo()
        assert answers.unanswered([row]) == [row]


async def test_in_a_real_terminal_an_answer_needs_no_enter_and_outlives_a_kill():
    keyboard, terminal = pty.openpty()
    process = await asyncio.create_subprocess_exec(SARGAS, "label", "in.csv", stdin=terminal, stdout=terminal)
    try:
        await eventually(lambda: not termios.tcgetattr(terminal)[3] & termios.ICANON)
        os.write(keyboard, b"h")
        await eventually(lambda: b"vienas" in OUTPUT.read_bytes())
    finally:
        process.kill()
        await process.wait()
    os.close(keyboard)
    os.close(terminal)
    assert saved() == [("vienas", "hate")]


def test_without_a_terminal_it_says_so():
    result = subprocess.run(
        [SARGAS, "label", "in.csv"], stdin=subprocess.DEVNULL, capture_output=True, start_new_session=True
    )
    assert (result.returncode, result.stderr.count(b"\n")) == (1, 1)
    assert b"run it in a terminal" in result.stderr
