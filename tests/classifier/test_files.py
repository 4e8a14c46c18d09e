import csv
import io
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from classifier.examples import read_examples
from classifier.files import LONGEST_ROW, FileError, read_rows, spreadsheet_safe

CLEAN = [("1", "Labas, rytas"), ("2", "ačiū")]


def saved(content, name="in.csv"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(name)


def read(content, name="in.csv", **options):
    return [(row.id, row.text) for row in read_rows(saved(content, name), **options)]


@pytest.mark.parametrize("name", ["in.csv", "IN.TSV", "in.txt", "in"])
@pytest.mark.parametrize(
    "content",
    [
        'id,text\n1,"Labas, rytas"\n2,ačiū\n',
        "\ufeffID;Komentaras\r\n1;Labas, rytas\r\n2;ačiū",
        "id\tbody\r1\tLabas, rytas\r2\tačiū\r",
        "sep=;\nid;text\n1;Labas, rytas\n2;ačiū\n",
        "Comment;\n\n;\nid; Comment \n1;Labas, rytas\n;\n\n2;ačiū\n;\n",
        'id, text\n1, "Labas, rytas"\n2, ačiū\n',
        'comment_id,text,,\n1,"Labas, rytas",,\ncomment_id,text,,\n2,ačiū,,\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(content, name):
    assert read(content, name) == CLEAN


@pytest.mark.parametrize("name", ["in.jsonl", "RC_2024-01"])
def test_json_lines_with_comments_and_posts(name):
    content = '{"id": 1, "Body": "Labas, rytas"}\n\n{"id": "b", "title": "Tema", "selftext": "ačiū"}\n'
    assert read(content, name) == [("1", "Labas, rytas"), ("b", "Tema\n\načiū")]


def test_plain_lines_are_all_kept_even_if_one_looks_like_a_header():
    lines = ["geras, komentaras, ačiū", "antra", '"trečia', "komentaras"]
    assert read("\n\n".join(lines), "in.txt") == [(None, line) for line in lines]


@pytest.mark.parametrize("separator", [";", "\t"])
def test_a_comment_or_a_title_that_names_the_column_is_no_header(separator):
    content = "Export, text, 2024, May\nid;text\n1;labas\n2;na, komentaras, tai geras\n"
    assert read(content.replace(";", separator)) == [("1", "labas"), ("2", "na, komentaras, tai geras")]


def test_one_column_may_hold_unquoted_separators():
    assert read("text\nLabas, rytas; ačiū\n") == [(None, "Labas, rytas; ačiū")]


def test_a_row_without_text_still_counts():
    assert read("id,text\n1,\n") == [("1", "")]


@pytest.mark.parametrize("encoding", ["cp1257", "utf-16"])
def test_another_encoding_is_refused_with_the_cure(encoding):
    content = "id;Žinutė\n1;Labas, rytas\n2;ačiū\n".encode(encoding)
    with pytest.raises(FileError, match="--encoding"):
        read(content, column="žinutė")
    assert read(content, column="žinutė", encoding=encoding) == CLEAN


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ('id,text\n1,"du\neilutės"\n2,a,b\n', "in.csv", "line 4 has 3 cells"),
        ("id,text\n1\n", "in.csv", "line 2 has 1 cells"),
        ('id,text\n1,a\n2,"open\n3,b\n', "in.csv", "line 3 is not a valid row"),
        ("id,žinutė\n1,a\n", "in.csv", "--column"),
        (b"text\na\n\xfeodis\n", "in.csv", "line 3 is not utf-8"),
        ("text,Text\na,b\n", "in.csv", "two columns"),
        ('{"text": "a"}\n[1]\n', "in.jsonl", "line 2 is not a JSON object"),
        ('{"text": 5}\n', "in.jsonl", "line 1: 'text' is not a string"),
        ('{"other": "a"}\n', "in.jsonl", "line 1: no column"),
        pytest.param("a\n" + "b" * (LONGEST_ROW + 1), "in.txt", "line 2 is longer", id="too long"),
    ],
)
def test_a_bad_row_is_named_by_its_line(content, name, message):
    with pytest.raises(FileError, match=message):
        read(content, name)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text('aą ,;\t"\n\r|').map("x{}".format)), st.sampled_from(",;\t"))
def test_whatever_a_spreadsheet_writes_comes_back(texts, separator):
    rows = [(str(number), text) for number, text in enumerate(texts)]
    sheet = io.StringIO()
    csv.writer(sheet, delimiter=separator).writerows([("id", "text"), *rows])
    assert read(sheet.getvalue()) == rows


@pytest.mark.parametrize("cell", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1"])
def test_no_cell_starts_a_formula(cell):
    assert spreadsheet_safe(cell) == f"'{cell}"


def test_labels_in_words_or_as_one_yes_or_no_column():
    in_words = saved("text,label,target,is_hate_speech\na, HATE ,Sex,0\nb,offensive,,1\nc,,,1\n", "words.csv")
    binary = saved("text;label;is_hate_speech\na;;1\nb;;FALSE\n", "binary.csv")
    found = [(it.text, it.label, it.target) for it in read_examples([in_words, binary])]
    assert found == [
        ("a", "hate", "sex"),
        ("b", "offensive", None),
        ("a", "hate", None),
        ("b", "neutral", None),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,label\na,hate\nb,2\n", "line 3: '2' is not"),
        ("text,label,target\na,hate,cats\n", "line 2: the target"),
        ("text,label,taught_to\na,hate,3\n", "line 2: taught_to '3' is not 1 or 2"),
        ("text\na\n", "--label-column"),
    ],
)
def test_bad_labels_are_named(content, message):
    with pytest.raises(FileError, match=message):
        read_examples([saved(content)])
