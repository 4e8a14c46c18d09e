"""`check`, `scan`, `train` and `evaluate`."""

import csv
import io
import json
import signal
import subprocess
from functools import partial
from pathlib import Path

import psutil
import pytest
from typer.testing import CliRunner

from bot.cli.main import PANELS, app
from tests.samples import HARMLESS, HATEFUL
from tests.support.process import SARGAS
from tests.support.shared import ROOT
from tests.support.waiting import eventually


def sargas(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_check_prints_the_public_shape():
    hateful, harmless = map(
        json.loads, sargas("check", "--json", f"🙂 {HATEFUL[0]}", HARMLESS[0]).stdout.splitlines()
    )
    assert list(hateful) == ["label", "flagged", "scores", "target", "spans", "model"]
    assert {"start": 7, "end": 14, "text": "čigonai"}.items() <= next(
        span for span in hateful["spans"] if span["text"] == "čigonai"
    ).items()
    assert (harmless["label"], harmless["target"], harmless["spans"]) == ("neutral", None, [])


def test_check_keeps_control_characters_off_the_terminal():
    assert sargas("check", "labas \x1b]0;x\x07 \udcff").stdout.startswith("neutral   labas ]0;x\n")


def test_a_missing_model_is_one_line(monkeypatch):
    monkeypatch.setenv("SARGAS_MODEL", "nowhere")
    result = sargas("check", "labas")
    assert (result.exit_code, len(result.stderr.splitlines())) == (1, 1)
    assert "nowhere" in result.stderr


def test_scan_keeps_order_and_ids_across_batches():
    texts = [HATEFUL[0] if number % 7 == 0 else HARMLESS[0] for number in range(3000)]
    Path("in.jsonl").write_text(
        "".join(json.dumps({"id": n, "body": text}) + "\n" for n, text in enumerate(texts))
    )
    assert sargas("scan", "in.jsonl", "-o", "out.jsonl").exit_code == 0
    found = [
        (row["id"], row["flagged"]) for row in map(json.loads, Path("out.jsonl").read_bytes().splitlines())
    ]
    assert found == [(str(number), number % 7 == 0) for number in range(3000)]


@pytest.mark.parametrize("name", ["out.json", "out.ndjson", "OUT.JSONL"])
def test_scan_writes_json_to_a_file_so_named(name):
    Path("in.csv").write_text("id,text\na,labas\n")
    sargas("scan", "in.csv", "-o", name)
    assert json.loads(Path(name).read_text())["id"] == "a"


def test_an_output_that_cannot_be_written_is_named_plainly():
    Path("in.csv").write_text("text\nlabas\n")
    result = sargas("scan", "in.csv", "-o", "no/out.csv")
    assert (result.exit_code, result.stderr) == (1, "Error: no/out.csv: No such file or directory\n")


def test_scan_reads_standard_input_and_writes_no_formula():
    command = [SARGAS, "scan", "-"]
    printed = subprocess.check_output(command, input=f"id;text\n=1+1;@{HATEFUL[2]}\n", encoding="utf-8")
    [row] = csv.DictReader(io.StringIO(printed))
    assert (row["id"], row["label"]) == ("'=1+1", "hate")
    assert not row["words"].startswith("@")


@pytest.mark.parametrize("ending", ["Ctrl-C", "scan killed", "worker killed"])
async def test_an_interrupted_scan_leaves_no_worker_behind(ending):
    rows = (b"labas rytas " * 30 + b"\n") * 3000  # A batch of them is larger than a pipe.
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    hear_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # A background job ignores it.
    with psutil.Popen([SARGAS, "scan", "-", "-o", "out.csv"], preexec_fn=hear_ctrl_c, **pipes) as scan:
        scan.stdin.write(rows)
        scan.stdin.flush()
        await eventually(scan.children)
        workers = scan.children()
        if ending == "Ctrl-C":
            scan.send_signal(signal.SIGINT)
        else:
            (scan if ending == "scan killed" else workers[0]).kill()
        # The workers share the pipe, so it closes only when the last has gone.
        _, said = scan.communicate(rows, timeout=60)
    assert scan.returncode != 0
    assert b"Traceback" not in said
    assert (b"the output is incomplete" in said) == (ending == "worker killed")


def test_scan_delivers_the_rows_above_a_bad_one():
    Path("in.csv").write_text("id,text\n1,labas\n2,a,b\n")
    result = sargas("scan", "in.csv")
    assert (result.exit_code, len(result.stdout.splitlines())) == (1, 2)
    assert "in.csv: line 3" in result.stderr


@pytest.mark.parametrize("source", ["kept.csv", "missing.csv"])
def test_scan_does_not_destroy_files(source):
    Path("kept.csv").write_text("text\nlabas\n")
    assert sargas("scan", source, "-o", "kept.csv").exit_code == 1
    assert Path("kept.csv").read_text() == "text\nlabas\n"


def test_no_command_writes_over_its_input():
    kept = Path("kept.csv")
    kept.write_text("text,label\nlabas,neutral\n")
    assert sargas("evaluate", kept, "--report", kept).exit_code == 1
    with kept.open() as source:
        assert subprocess.run([SARGAS, "scan", "-", "-o", kept], stdin=source).returncode == 1
    assert kept.read_text() == "text,label\nlabas,neutral\n"


def test_a_model_trained_on_a_yes_or_no_column_is_served():
    rows = [(f"{text} {'xy' * n}", int(text in HATEFUL)) for text in HATEFUL + HARMLESS for n in range(1, 9)]
    Path("mine.csv").write_text(
        "Komentaras;is_hate_speech\n" + "".join(f"{text};{hate}\n" for text, hate in rows)
    )
    Path("calm.csv").write_text("text,label\nšiandien lyja,neutral\n")
    trained = sargas("train", "mine.csv", "-o", "mine", "--epochs", "30", "--measure-on", "calm.csv")
    assert trained.exit_code == 0
    assert "calm.csv: rows 1, hate average precision n/a" in trained.stdout
    printed = sargas("check", "--model", "mine", "--json", HATEFUL[0], HARMLESS[0]).stdout
    hateful, harmless = map(json.loads, printed.splitlines())
    assert hateful["model"] == json.loads(Path("mine/model.json").read_text())["id"]
    assert hateful["target"] is None
    assert hateful["scores"]["hate"] > 0.5 > harmless["scores"]["hate"]


def test_evaluate_breaks_results_down():
    printed = sargas("evaluate", ROOT / "data/behaviour.csv").stdout
    for expected in (
        "720 rows, 336 hate",
        "By threshold",
        "disability",
        "neutral: counter_speech",
        "Worst misses",
    ):
        assert expected in printed


def test_a_report_has_plots_and_quotes_text_as_text():
    Path("in.csv").write_text(f"text;label\n{HATEFUL[0]} <b>[red];neutral\n{HARMLESS[0]};hate\n")
    assert "<b>[red]" in sargas("evaluate", "in.csv", "--report", "report.html").stdout
    page = Path("report.html").read_text()
    assert (page.count("<img"), page.count("&lt;b&gt;"), page.count("<b>")) == (4, 1, 0)


@pytest.mark.parametrize("name", PANELS)
def test_every_command_has_help(name):
    assert f"{name} [OPTIONS]" in sargas(name, "--help").stdout
