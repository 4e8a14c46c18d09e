from pathlib import Path

import pytest

from classifier.attacks import with_attacks
from classifier.examples import Example, read_examples
from classifier.files import FileError
from tests.support.shared import ROOT, shared_file

EXAMPLES = [Example("Tu kvailas, eik lauk", "offensive", id="a1"), Example("Labas", "neutral", id="a2")]
TWINS = [Example(text, "offensive", id="twice") for text in ("Asilas", "Kvailys")]


def marked(content):
    Path("attacks.csv").write_text(content)
    return with_attacks([*EXAMPLES, *TWINS], Path("attacks.csv"))[:2]


@pytest.mark.parametrize(
    "content", ["id,attack\na1,3..10 12..20\n", "Žymės\n\nID;Attack\n\na1;3..10  12..20\n"]
)
def test_places_go_to_the_comment_with_their_id(content):
    assert [example.attack for example in marked(content)] == [(range(3, 10), range(12, 20)), ()]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a3,0..2", "0 labelled comments have the id 'a3'"),
        ("twice,0..2", "2 labelled comments have the id 'twice'"),
        (",0..2", "each row needs an id of its own"),
        ("a2,0..6", "'0..6' is not START..END"),
        ("a1,5..3", "'5..3' is not START..END"),
        ("a1,kvailas", "'kvailas' is not START..END"),
    ],
)
def test_a_bad_row_is_named(row, message):
    with pytest.raises(FileError, match=f"line 2: {message}"):
        marked(f"id,attack\n{row}\n")


def test_a_file_without_places_is_refused():
    with pytest.raises(FileError, match="no row has a place"):
        marked("id,attack\na1,\n")


def test_the_projects_marks_are_all_on_abusive_training_comments():
    examples = with_attacks(
        read_examples([shared_file("data/portals.csv")]), ROOT / "data/portal_attacks.csv"
    )
    kinds = {(example.split, example.label) for example in examples if example.attack}
    assert kinds == {("train", "hate"), ("train", "offensive")}
