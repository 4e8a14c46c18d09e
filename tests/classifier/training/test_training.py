from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from scipy.special import softmax

from classifier.bundle import Bundle, ModelError
from classifier.examples import Example, read_examples
from classifier.features import Encoder
from classifier.lexicon import built_in_lexicon
from classifier.model import Classifier
from classifier.network import Network
from classifier.text import words
from classifier.training.batches import Batches
from classifier.training.calibrate import CAUTIOUS_THRESHOLD, calibrate, choose_threshold
from classifier.training.export import Calibration, export
from classifier.training.lstm import Learner, Trained, build_network, label_logits
from classifier.training.members import join, lessons
from classifier.training.recipe import Recipe
from classifier.training.train import split, train
from classifier.verdict import LABELS
from tests.samples import HARMLESS, HATEFUL
from tests.support.shared import ROOT

SMALL = Recipe(hash_bits=12, width=16, units=8, epochs=4, batch=32)


def test_the_export_scores_as_keras_does_padding_included():
    table = np.random.default_rng(0).normal(0, 0.2, (SMALL.table_rows, SMALL.width)).astype(np.float32)
    table[0] = 0
    network, lexicon, texts = build_network(SMALL), built_in_lexicon(), HATEFUL + HARMLESS
    target = network.get_layer("target")
    target.set_weights([np.random.default_rng(1).normal(0, 0.2, it.shape) for it in target.weights])
    encoded = Encoder(lexicon, SMALL.table_rows).encode(words("\n".join(texts)))
    mask = np.arange(30) < np.array([[len(words(text))] for text in texts])
    vectors = np.full((*mask.shape, SMALL.width), 5, np.float32)
    vectors[mask] = table[encoded.rows].sum(0)[encoded.words]

    served = Network(Bundle(*export(Trained(table, network), Calibration()), lexicon.source, 1, {}), calm=0)
    edges = np.cumsum([0, *(len(text) + 1 for text in texts)])
    reading = served.read(served.look_up("\n".join(texts)), np.array(list(pairwise(edges))))
    logits = np.array(label_logits(network([vectors, mask])))
    assert reading.scores == pytest.approx(softmax(logits, 1), abs=0.02)


def test_the_joined_network_gives_the_mean_of_its_members():
    random = np.random.default_rng(0)
    members = [Trained(np.full((4, SMALL.width), at), build_network(SMALL)) for at in range(2)]
    for member in members:
        member.network.set_weights([random.normal(0, 0.3, it.shape) for it in member.network.weights])
    vectors = random.normal(size=(2, 5, 9, SMALL.width)).astype(np.float32)
    mask = np.arange(9) < random.integers(1, 10, (5, 1))

    joined = join(members, SMALL)
    together = joined.network([np.concatenate(vectors, -1), mask])
    apart = [member.network([its, mask]) for member, its in zip(members, vectors, strict=True)]
    assert joined.table[0].tolist() == [0] * SMALL.width + [1] * SMALL.width
    for head in ("label", "target", "names_a_group"):
        assert np.array(together[head]) == pytest.approx(np.mean([it[head] for it in apart], 0), abs=1e-5)


def test_a_row_goes_to_the_member_that_it_names_or_else_to_both():
    both, first, second = numbered(3, taught_to=lambda number: ("", "1", "2")[number])  # Only `both` is hate.
    assert lessons([both, first, second]) == [[both, first], [both, second]]


def test_a_member_that_would_be_left_with_little_learns_from_everything():
    examples = numbered(10, taught_to=lambda number: "1" if number else "2")
    assert lessons(examples) == [examples[1:], examples]


def test_a_member_that_would_never_see_hate_learns_from_everything():
    examples = numbered(12, taught_to=lambda number: "2" if number % 3 == 2 else "1")
    assert [len(lesson) for lesson in lessons(examples)] == [8, 12]


@pytest.mark.parametrize(
    ("example", "attacks", "names_a_group"),
    [
        (
            Example("Tie čigonai yra vagys", "hate", attack=(range(12, 21),)),
            [[1, 0], [1, 0], [0, 1], [0, 1]],
            1,
        ),
        (Example("Tu kvailas", "offensive"), [[0, 0], [0, 0]], 0),
        (Example("Tu kvailas", "offensive", attack=(range(5, 8),)), [[1, 0], [0, 1]], 0),
        (Example("> asilas\n\nPats toks", "offensive", attack=(range(2, 8),)), [[0, 0], [0, 0]], 0),
        (Example("Labas rytas", "neutral"), [[1, 0], [1, 0]], 0),
        (Example("Kaimynai lenkai", "neutral", source="unmarked"), [[0, 0], [0, 0]], 1),
    ],
)
def test_a_batch_says_which_words_attack_only_where_that_is_known(example, attacks, names_a_group):
    marked = Example("debilas", "offensive", attack=(range(7),))
    encoder = Encoder(built_in_lexicon(), SMALL.table_rows)
    [batch] = Batches([marked, example], encoder, replace(SMALL, batch=2))
    row = batch.mask.sum(1).argmax()
    assert batch.attacks[row][batch.mask[row]].tolist() == attacks
    assert batch.answers.names_a_group[row] == names_a_group


def test_training_learns_and_the_seed_fixes_the_model():
    examples = [it for it in read_examples([ROOT / "data/written.csv"]) if len(it.text.split()) < 7][:1500]
    first, second = train(examples, SMALL), train(examples, SMALL)
    assert first.id == second.id
    assert first.figures["held_back"]["hate_roc_auc"] > 0.75


def numbered(count, **fields):
    names = ["".join("abcdefghij"[int(digit)] + "x" for digit in str(number)) for number in range(count)]
    return [
        Example(name, LABELS[number % 3], **{key: value(number) for key, value in fields.items()})
        for number, name in enumerate(names)
    ]


def test_a_tenth_is_held_back_in_whole_threads():
    taught, held_back = split(numbered(200, thread=lambda number: str(number // 5)))
    assert (len(taught), len(held_back)) == (180, 20)
    assert not {it.thread for it in taught} & {it.thread for it in held_back}


def test_rows_of_a_named_style_are_not_held_back():
    _, held_back = split(numbered(400, style=lambda number: "contrast" * (number % 2)))
    assert [it.style for it in held_back] == [""] * 20


@pytest.mark.parametrize(("own", "sources"), [(200, {"mine"}), (199, {"mine", "added"})])
def test_the_first_file_supplies_what_is_held_back_if_it_can(own, sources):
    _, held_back = split(numbered(600, source=lambda number: "mine" if number < own else "added"))
    assert {it.source for it in held_back} == sources


def test_a_named_style_does_not_teach_the_served_head_its_own_odds():
    examples = read_examples([ROOT / "data/written.csv"])
    short = [it for it in examples if len(it.text) < 60 and len(words(it.text)) <= 8 and not it.style]
    ordinary, mislabelled = short[:1500], [replace(it, label="hate") for it in short[1500:3000]]
    neutral = [it.text for it in short[3000:3600] if it.label == "neutral"]

    def mean_hate(style):
        taught = [*ordinary, *(replace(it, style=style) for it in mislabelled)]
        lexicon = built_in_lexicon()
        trained = Learner(Batches(taught, Encoder(lexicon, SMALL.table_rows), SMALL), SMALL).fit(lambda: None)
        classifier = Classifier(Bundle(*export(trained, Calibration()), lexicon.source, 1, {}))
        return np.mean([verdict.scores.hate for verdict in classifier.judge(neutral)])

    assert mean_hate("odd") < mean_hate("") - 0.1


def test_nothing_that_measures_is_trained_on():
    examples = numbered(40, split=lambda number: {0: "dev", 1: "test"}.get(number, "train"))
    twin_of_dev = Example(examples[0].text.upper() + "!", "hate")
    assert split([*examples, twin_of_dev], unseen=[examples[2]]) == (examples[3:], examples[:1])


@pytest.mark.parametrize(
    ("examples", "message"),
    [
        (numbered(5), "at least 20"),
        ([it for it in numbered(90) if it.label != "hate"], "both hateful and other"),
    ],
)
def test_too_little_to_learn_from(examples, message):
    with pytest.raises(ModelError, match=message):
        split(examples)


def test_calibration_undoes_overconfidence():
    random = np.random.default_rng(0)
    logits = random.normal(0, 1.5, (3000, 3))
    examples = [Example("", LABELS[random.choice(3, p=chances)]) for chances in softmax(logits, 1)]
    assert calibrate(softmax(2 * logits, 1), examples).scale == pytest.approx(0.5, abs=0.05)


def test_calibrations_add_up():
    both = Calibration(2, np.array([1, 0, 0])).then(Calibration(3, np.array([0, 1, 0])))
    assert (both.scale, both.shift.tolist()) == (6, [3, 1, 0])


def test_the_threshold_stops_where_flags_stop_being_abusive():
    random = np.random.default_rng(0)
    scores = random.random(20_000)
    # Where a score is the chance of abuse, the flags from 0.6 up average 0.8.
    examples = [Example("", "offensive" if random.random() < score else "neutral") for score in scores]
    shuffled = random.permutation(scores)
    assert choose_threshold(scores, scores, examples) == pytest.approx(0.6, abs=0.02)
    assert choose_threshold(shuffled, shuffled, examples) == CAUTIOUS_THRESHOLD
    assert choose_threshold(scores[:5], scores[:5], examples[:5]) == CAUTIOUS_THRESHOLD


def test_the_threshold_is_a_hate_score_but_rests_on_the_abuse_score():
    random = np.random.default_rng(0)
    hate = random.random(20_000)
    # From a hate score of 0.8 all is abusive, and below it half: the flags from 0.673 up average 0.8.
    abuse = np.where(hate >= 0.8, 0.99, 0.5)
    examples = [Example("", "offensive" if random.random() < score else "neutral") for score in abuse]
    assert choose_threshold(hate, abuse, examples) == pytest.approx(0.673, abs=0.015)


@pytest.mark.parametrize(
    "fields",
    [{"thread": lambda number: str(number == 0)}, {"split": lambda number: "train" if number else "dev"}],
)
def test_one_stray_row_is_not_all_that_is_held_back(fields):
    assert len(split(numbered(500, **fields))[1]) >= 50
