import json
import shutil
from dataclasses import replace

import pytest

from classifier.bundle import (
    HEADS,
    LEXICON,
    MANIFEST,
    NETWORK,
    SHIPPED,
    TABLE,
    ModelError,
    read_bundle,
    write_bundle,
)


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SHIPPED, tmp_path / "models/model")


def test_a_model_replaces_an_older_one_and_leaves_nothing_beside_it(folder):
    newer = replace(read_bundle(folder), threshold=0.123)
    write_bundle(newer, folder)
    assert read_bundle(folder).id == newer.id != read_bundle(SHIPPED).id
    assert list(folder.parent.iterdir()) == [folder]


def test_a_failed_write_keeps_the_older_model(folder):
    older = read_bundle(folder)
    with pytest.raises(TypeError):
        write_bundle(replace(older, figures={"unwritable": object()}), folder)
    assert read_bundle(folder).id == older.id


def test_other_files_are_never_replaced(folder):
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(ModelError, match="not a model's"):
        write_bundle(read_bundle(folder), folder)
    assert (folder / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(("version", "remedy"), [(1, "train it again"), (3, "upgrade Sargas")])
def test_a_model_of_another_format_is_refused_untouched(folder, version, remedy):
    (folder / MANIFEST).write_text(json.dumps({"format": version}))
    with pytest.raises(ModelError, match=f"format {version}.*{remedy}"):
        read_bundle(folder)
    assert json.loads((folder / MANIFEST).read_text()) == {"format": version}


@pytest.mark.parametrize("name", [MANIFEST, NETWORK, TABLE, HEADS, LEXICON])
@pytest.mark.parametrize("kept", [0, 200])
def test_a_cut_file_is_noticed(folder, name, kept):
    (folder / name).write_bytes((folder / name).read_bytes()[:kept])
    with pytest.raises(ModelError, match="damaged"):
        read_bundle(folder)


def test_a_folder_without_a_model(tmp_path):
    with pytest.raises(ModelError, match="not a model folder"):
        read_bundle(tmp_path)
