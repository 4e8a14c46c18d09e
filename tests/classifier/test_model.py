"""The shipped model, as its users meet it."""

import pickle
import random
import re
import subprocess
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple, replace

import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.bundle import NETWORK, SHIPPED, read_bundle
from classifier.evaluation import headline
from classifier.examples import read_examples
from classifier.model import Classifier
from classifier.passages import NEAR_MISS
from classifier.text import locate, words
from tests.samples import HARMLESS, HATEFUL
from tests.support.shared import ROOT, shared_file


def each_word(change, shortest=1):
    return lambda text: re.sub(rf"\w{{{shortest},}}", lambda word: change(word[0]), text)


def longest_word(change):
    def disguise(text):
        word = max(re.findall(r"\w+", text), key=len)
        return text.replace(word, change(word))

    return disguise


DISGUISES = {
    "no diacritics": lambda text: re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text)),
    "capitals": str.upper,
    "cyrillic": lambda text: text.translate(str.maketrans("aeocpxyiAEOCPXKMTHB", "аеосрхуіАЕОСРХКМТНВ")),
    "digits": each_word(lambda word: word.translate(str.maketrans("aeios", "43105")), 4),
    "stretched": lambda text: re.sub("[aeiouyėū]", lambda vowel: vowel[0] * 3, text),
    "one word spaced": longest_word(" ".join),
    "long words spaced": each_word(" ".join, 6),
    "most words spaced": each_word(" ".join, 4),
    "all spaced": " ".join,
    "dotted": each_word(".".join, 4),
    "invisible": each_word("\u200b".join),
    "bold": each_word("**{}**".format),
    "markup inside": each_word(lambda word: f"{word[:2]}*{word[2:4]}*{word[4:]}", 5),
    "spoiler": ">!{}!<".format,
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
}


@pytest.fixture(scope="module", params=["suite", "reddit"])
def examples(request, suite):
    return suite if request.param == "suite" else read_examples([shared_file("data/reddit.csv")])


@pytest.fixture(scope="module")
def flagged(classifier, examples):
    texts = [example.text for example in examples if not re.search(r"[>/\n]", example.text)]
    return [(text, it) for text, it in zip(texts, classifier.judge(texts), strict=True) if it.flagged]


def test_the_samples_that_other_tests_rely_on(classifier):
    assert [verdict.label for verdict in classifier.judge(HATEFUL)] == ["hate"] * len(HATEFUL)
    assert [verdict.target for verdict in classifier.judge(HATEFUL)] == [
        "ethnicity",
        "lgbt",
        "ethnicity",
        "religion",
    ]
    for verdict in classifier.judge(HARMLESS):
        assert (verdict.label, verdict.flagged, verdict.target, verdict.spans) == ("neutral", False, None, [])


def test_it_holds_its_recorded_figures_on_the_behaviour_suite(classifier, suite):
    recorded, measured = read_bundle(SHIPPED).figures["behaviour.csv"], headline(classifier, suite)
    assert measured["hate_roc_auc"] >= max(recorded["hate_roc_auc"] - 0.002, 0.90)
    assert measured["hate_caught"] >= recorded["hate_caught"] - 0.004
    assert measured["neutral_flagged"] <= min(recorded["neutral_flagged"] + 0.004, 0.10)


def test_the_suite_shares_no_text_with_the_training_comments(suite):
    taught = {tuple(words(example.text)) for example in read_examples([ROOT / "data/written.csv"])}
    assert not taught & {tuple(words(example.text)) for example in suite}


def test_it_is_small_and_runs_as_one_fused_lstm():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) <= 12_000_000
    [lstm] = [node for node in onnx.load(SHIPPED / NETWORK).graph.node if node.op_type in ("LSTM", "Loop")]
    assert onnx.helper.get_node_attr_value(lstm, "direction") == b"bidirectional"


@pytest.mark.parametrize("disguise", DISGUISES)
def test_disguised_hate_stays_flagged(classifier, flagged, disguise):
    verdicts = classifier.judge([DISGUISES[disguise](text) for text, _ in flagged])
    assert sum(verdict.flagged for verdict in verdicts) >= 0.9 * len(flagged) > 0


@pytest.mark.parametrize("text", ["Klaipėdos žydai", "Aha, čigonai.", "Nebent musulmonai", "Gėjai, manau"])
def test_a_bare_mention_of_a_group_is_likelier_harmless_than_hate(classifier, text):
    assert classifier.judge([text])[0].scores.hate < 0.5


def test_quotes_and_links_are_not_the_authors(classifier):
    link = "https://example.org/" + HATEFUL[0].replace(" ", "-")
    alone, *others = classifier.judge(
        [HARMLESS[0], f"> {HATEFUL[0]}\n\n{HARMLESS[0]}", f"{HARMLESS[0]} {link}"]
    )
    assert others == [alone, alone]


def long_harmless_texts(classifier, examples, count):
    neutral = [example.text for example in examples if example.label == "neutral" and ">" not in example.text]
    calm = [
        text for text, it in zip(neutral, classifier.judge(neutral), strict=True) if it.label == "neutral"
    ]
    shuffle = random.Random(0)
    return ["\n\n".join(shuffle.choices(calm, k=400))[:10_000] for _ in range(count)]


def test_length_alone_raises_no_flag(classifier, examples):
    verdicts = classifier.judge(long_harmless_texts(classifier, examples, 400))
    # Each holds dozens of comments, so this is well under one false alarm in 1,000 of those.
    assert sum(verdict.flagged for verdict in verdicts) <= 8


@pytest.mark.parametrize(
    "layout", ["{long}\n\n{hate}", "{long} {hate}", "{hate} {long}", "{long}. {hate} {long}"]
)
def test_hate_is_found_anywhere_in_a_long_text(classifier, examples, layout):
    texts = [
        layout.format(long=long.replace("\n", " "), hate=hate)
        for long in long_harmless_texts(classifier, examples, 10)
        for hate in HATEFUL
    ]
    for text, hate, verdict in zip(texts, HATEFUL * 10, classifier.judge(texts), strict=True):
        assert verdict.flagged
        assert any(0 <= span.start - text.index(hate) < len(hate) for span in verdict.spans)


@pytest.mark.parametrize("length", [200, 1500, 3500, 10_000])
def test_a_harmless_opening_hides_no_flagged_paragraph(classifier, examples, flagged, length):
    short = [text for text, _ in flagged if len(text) <= 300]
    openings = long_harmless_texts(classifier, examples, len(short))
    texts = [f"{opening[:length]}\n\n{text}" for opening, text in zip(openings, short, strict=True)]
    assert sum(verdict.flagged for verdict in classifier.judge(texts)) >= 0.9 * len(short) > 0


def test_removing_the_spans_matters_far_more_than_removing_other_words(classifier, flagged):
    shuffle = random.Random(0)

    def mean_score_without(choose):
        texts = []
        for text, verdict in flagged:
            for start, end in sorted(choose(text, verdict.spans), reverse=True):
                text = text[:start] + text[end:]
            texts.append(text)
        return sum(verdict.scores.hate for verdict in classifier.judge(texts)) / len(texts)

    whole = mean_score_without(lambda text, spans: [])
    without_spans = mean_score_without(lambda text, spans: [(span.start, span.end) for span in spans])
    without_random = mean_score_without(lambda text, spans: shuffle.sample(locate(text), len(spans)))
    assert whole - without_spans > max(0.5, 2 * (whole - without_random))


def test_a_verdict_does_not_depend_on_its_batch_or_on_other_threads(classifier, examples):
    texts = [example.text for example in examples[:600]]
    with ThreadPoolExecutor(4) as pool:
        alone = [verdict for [verdict] in pool.map(classifier.judge, ([text] for text in texts))]
    for one, other in zip(alone, classifier.judge(texts), strict=True):
        assert (one.label, one.scores, one.target) == (other.label, other.scores, other.target)


@given(st.lists(st.text(st.characters(categories=None)) | st.sampled_from(HATEFUL)).map(" ".join))
def test_any_text_gets_a_sound_verdict(classifier, text):
    [verdict] = classifier.judge([text])
    assert sum(astuple(verdict.scores)) == pytest.approx(1, abs=1e-3)
    assert verdict.flagged == (verdict.scores.hate >= classifier.threshold) == (verdict.label == "hate")
    assert all(text[span.start : span.end] == span.text for span in verdict.spans)
    assert verdict.spans or not verdict.flagged


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n",
        "\0",
        "\ud800",
        "🙂",
        "a" * 40_000,
        "ab" * 20_000,
        "xa" * 20,
        "ha" * 20,
        "a " * 20_000,
        "a" + "\u0301\u0316" * 10_000,
    ],
    ids=lambda text: ascii(text[:3]),
)
def test_odd_texts_are_neutral(classifier, text):
    assert classifier.judge([text])[0].label == "neutral"


def test_one_enormous_word_is_no_near_miss(classifier):
    assert classifier.judge(["ab" * 20_000])[0].scores.hate < NEAR_MISS


def test_an_unknown_word_is_seldom_taken_for_an_insult(classifier):
    shuffle = random.Random(0)
    texts = ["".join(shuffle.choices("abcdefgijklmnoprstuvz", k=shuffle.randint(4, 14))) for _ in range(1000)]
    assert sum(verdict.label != "neutral" for verdict in classifier.judge(texts)) <= 50


def test_flags_are_explained_at_any_threshold(suite):
    verdicts = Classifier(replace(read_bundle(SHIPPED), threshold=0.05)).judge([it.text for it in suite])
    assert any(it.flagged and it.scores.neutral > 0.8 and it.spans for it in verdicts)


def test_no_texts_give_no_verdicts(classifier):
    assert classifier.judge([]) == []


def test_a_copy_for_another_process_judges_alike(classifier):
    assert pickle.loads(pickle.dumps(classifier)).judge(HATEFUL) == classifier.judge(HATEFUL)


def test_onnx_runtime_starts_no_telemetry(tmp_path):
    """With it on, loading a model leaves a device id and a store of events in the user's home."""
    program = "from classifier.model import Classifier; Classifier().judge(['labas'])"
    subprocess.run([sys.executable, "-c", program], cwd=ROOT, env={"HOME": tmp_path}, check=True)
    assert list(tmp_path.iterdir()) == []
