import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.features import CLASS_SLOTS
from classifier.folding import split_words
from classifier.lexicon import Lexicon, built_in_lexicon
from classifier.text import locate, own_text, words

ANY_TEXT = st.text(st.characters(categories=None) | st.sampled_from(" .*>\n\u200b\u0301až"))


def fold(token):
    [word] = split_words(token).spellings
    return word


@pytest.mark.parametrize(
    "typed",
    [
        "žydai",
        "ŽYDAI",
        "zydai",
        unicodedata.normalize("NFD", "žydai"),
        "žуdаі",
        "žyd41",
        "žyyyydaaai",
        "ž y d a i",
        "ž.y.d.a.i",
        "ž-y-d-a-i",
        "ž. y. d. a. i",
        "ž  y  d  a  i",
        "ž\xa0y\xa0d\xa0a\xa0i",
        "2ydai",
        "žy^(dai)",
        "&#382;ydai",
        "žy&amp;#x200B;dai",
        "&gt;!žydai!&lt;",
        "žy\u200bd\u00adai",
        "žy&#x200B;dai",
        "**žydai**",
        "žy**da**i",
        "~~_žydai_~~",
        ">!žydai!<",
        "[žydai](https://example.org/a)",
        "ｚｙｄａｉ",
        "𝐙𝐲𝐝𝐚𝐢",
    ],
)
def test_a_word_is_one_word_however_it_is_typed(typed):
    assert words(f"tie {typed}, taip") == ["tie", "zydai", "taip"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("> svetimi žodžiai\n\nmano", ["mano"]),
        ("mano\n  &gt; svetimi", ["mano"]),
        ("du > vienas", ["du", "vienas"]),
        ("žr. https://example.org/blogas-zodis?a=1 ir www.example.org", ["zr", "ir"]),
        ("u/vardas ir /r/lietuva", ["ir"]),
        ("c i g o n a i p a r a z i t a i", ["cigonai", "parazitai"]),
        ("o ž y d a i", ["o", "zydai"]),
        ("> svetimi\rmano", ["mano"]),
        ("example.org/blogas-zodis ![gif](giphy|abc) &amp; &#x200B;", ["gif"]),
        ("visi_gyvu1iai", ["visi", "gyvuliai"]),
        ("1488, 88", ["1488", "88"]),
        ("ь, ъъ, ¼, ﬁ, 猫", ["ь", "ъ", "14", "fi", "猫"]),
        ("2024 m.", ["2024", "m"]),
        ("Привет, сука", ["privet", "suka"]),
        ("", []),
    ],
)
def test_only_the_authors_words_are_read(text, expected):
    assert words(text) == expected


@given(ANY_TEXT)
def test_places_are_ordered_and_point_at_the_tokens(text):
    places = locate(text)
    assert [fold(own_text(text)[start:end]) for start, end in places] == words(text)
    edges = [edge for place in places for edge in place]
    assert edges == sorted(edges)


def test_every_character_is_a_word_or_none_and_never_two():
    spellings, starts, ends = split_words(" ".join(map(chr, range(0x20000))))
    assert len(spellings) == len(starts) == len(ends) > 60_000
    assert set(ends - starts) == {1}


@given(st.lists(ANY_TEXT))
def test_texts_on_one_page_keep_their_own_words(texts):
    apart = [word for text in texts for word in split_words(text).spellings]
    assert split_words("\n".join(texts)).spellings == apart


@given(st.text("aąbcčeęėiįsšuųūzž ĄČĖŽ.,"))
def test_both_normal_forms_read_alike(text):
    assert words(unicodedata.normalize("NFD", text)) == words(text)


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("kiaulėms", ("beast",)),
        ("kiauliukas", ("beast",)),
        ("kiauliena", ()),
        ("kiaulpienė", ()),
        ("debiliškiausias", ("insult", "rude")),
        ("nedebiliškas", ("insult", "rude", "negated")),
        ("iššaudyti", ("violence",)),
        ("nesušaudė", ("violence", "negated")),
        ("šaudykla", ()),
        ("lauk", ("out",)),
        ("laukas", ()),
    ],
)
def test_each_kind_of_lexicon_entry(word, expected):
    source = "# note\n[beast]\nkiaul\n[insult rude]\ndebil*\n[violence]\nšaud~\n[out]\nlauk=\n[]\nšaudykl"
    assert Lexicon(source).classes(fold(word)) == expected


def test_every_entrys_classes_fit_their_slots_when_it_is_negated_too():
    headings = [line for line in built_in_lexicon().source.splitlines() if line.startswith("[")]
    assert max(len(heading.split()) for heading in headings) + 1 <= CLASS_SLOTS


@pytest.mark.parametrize("entry", ["anti-semit*", "*"])
def test_a_lexicon_entry_that_is_not_one_word_is_named(entry):
    with pytest.raises(ValueError, match="not one word") as refusal:
        Lexicon(f"[insult]\ndebil* {entry}")
    assert repr(entry) in str(refusal.value)


@pytest.mark.parametrize(
    "word", ["žydi", "sudaryti", "kinas", "stiprus", "pasikeitė", "Nigerija", "vyriausybė"]
)
def test_look_alike_words_are_neither_groups_nor_abuse(word):
    assert not {"group", "slur", "obscene", "violence"} & set(built_in_lexicon().classes(fold(word)))
