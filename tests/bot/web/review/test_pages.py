import re
import time
from html import unescape
from string import Formatter

import pytest

from bot.service.supervisor import Role
from bot.web.review import tuning_form
from bot.web.review.wording import SENTENCES, Wording
from config.settings import LANGUAGES, Settings
from pipeline.health import Health
from storage import counts, feedback, heartbeats, retention, review, tables, tuning
from storage.feedback import Feedback
from storage.tuning import Tuning
from tests.support.judged import comment, rows_of, store_comments
from tests.support.review import hidden, signed_in, visible


async def decide(client, choice, verdict=1):
    return await client.post(
        "/review/decide", data={"csrf": client.csrf, "verdict": verdict, "choice": choice}
    )


async def save(client, path="/review/tuning", **changes):
    fields = tuning_form.fields_of(Tuning()) | {"seen": hidden(await client.get(path), "seen")}
    return await client.post(path, data=fields | {"csrf": client.csrf} | changes)


async def totals(database):
    return await counts.totals(database, "lietuva", 0, time.time() + 1)


async def test_an_entry_shows_all_that_a_decision_needs(client, database):
    await store_comments(database, [comment("Ką manote?", fullname="t1_parent")], 0.0)
    await store_comments(database, [comment("😀Blogas žodis", fullname="t1_x", parent_id="t1_parent")], 0.91)
    answer = await client.get("/review")
    assert "<mark>😀Blogas</mark> žodis" in answer.text
    assert 'href="https://www.reddit.com/r/lietuva/comments/post/savaites_pokalbiai/x/"' in answer.text
    for part in ("Possible hate · 91%", "ethnicity", "Savaitės pokalbiai", "Ką manote?", "nothing on Reddit"):
        assert part in visible(answer)


async def test_an_entry_says_why_it_was_not_reported(client, database):
    await tuning.change(database, "lietuva", Tuning(paused=True))
    await store_comments(database, [comment()])
    page = visible(await client.get("/review"))
    assert "Reports are paused" in page and "not reported: reports were paused" in page


async def test_a_double_click_takes_one_undo(client, database):
    await store_comments(database, [comment()])
    await decide(client, "agree")
    assert "✓ Agreed Undo" in visible(await decide(client, "agree"))
    assert (await totals(database)).agreed == 1
    await decide(client, "undo")
    assert await totals(database) == counts.Totals(judged=1, flagged=1)


async def test_a_decision_here_overrules_the_mod_log_whatever_its_clock_until_undone(client, database):
    await store_comments(database, [comment(fullname="t1_x")])
    await feedback.record(database, [Feedback("t1_x", True, time.time() + 600, "modlog")])
    assert "✓ Disagreed" in visible(await decide(client, "disagree"))
    assert (await totals(database)).false_alarms == 1
    assert "Removed by a moderator" in visible(await decide(client, "undo"))


async def test_a_near_miss_that_should_be_flagged_counts_as_a_miss(client, database):
    await store_comments(database, [comment("vos vos")], 0.4)
    assert "vos vos" not in (await client.get("/review")).text
    assert "vos vos" in (await client.get("/review?view=near")).text
    await decide(client, "agree")
    assert "vos vos" in (await client.get("/review?view=missed")).text
    assert (await totals(database)).missed == 1


async def test_a_decision_on_an_erased_comment_is_refused(client, database):
    await store_comments(database, [comment(fullname="t1_x")])
    await retention.erase(database, ["t1_x"])
    answer = await decide(client, "agree")
    assert answer.status_code == 404 and "no longer stored" in answer.text
    assert await rows_of(database, tables.feedback) == []


@pytest.mark.parametrize("path", ["review", "review?q=numeris", "review?view=near"])
async def test_the_next_links_lead_through_every_entry(client, database, path):
    score = 0.1 / 3 + (0.4 if "near" in path else 0.7)
    await store_comments(database, [comment(f"numeris {n}") for n in range(60)], score)
    seen = []
    while path:
        page = (await client.get(f"/{path}")).text
        seen += re.findall(r'id="entry-(\d+)"', page)
        path = unescape("".join(re.findall('rel="next" href="(.*?)"', page)))
    assert sorted(map(int, seen)) == list(range(1, 61))


async def test_a_search_that_stopped_short_says_so(client, database, monkeypatch):
    monkeypatch.setattr(review, "SEARCH_REACH", 2)
    await store_comments(database, [comment(text) for text in ["rytas", "vakaras"] * 3])
    assert "searches further back" in (await client.get("/review?q=rytas+vakaras")).text
    assert "Nothing matches" in (await client.get("/review?q=naktis")).text
    assert "two letters or more" in (await client.get("/review?q=?")).text


async def test_a_bad_address_or_form_gets_a_page_that_says_so(client):
    queries = ["view=all", "hate=nan", "id=-1", f"id={2**63}", "decided=x", "q=" + "a" * 201]
    answers = [await client.get(f"/review?{query}") for query in queries]
    answers += [await client.get(f"/review/overview?days={days}") for days in (0, 367, "x")]
    for path in ("decide", "tuning", "pause"):
        answers.append(await client.post(f"/review/{path}", data={"csrf": client.csrf}))
    assert {(it.status_code, "has a fault" in it.text) for it in answers} == {(400, True)}
    assert (await client.get("/review?subreddit=kitas")).status_code == 404


async def test_tuning_is_tidied_stored_and_recorded(client, database):
    answer = await save(
        client,
        threshold=" 29 %",
        offensive_threshold="90",
        words="vatnikas,  labai   blogas\r\n\r\nVatnikas",
        allowed_users="u/Draugas /u/kitas-1\ndraugas",
    )
    stored = Tuning(0.29, 0.9, ("vatnikas", "labai blogas"), ("Draugas", "kitas-1"))
    assert await tuning.current(database) == {"lietuva": stored}
    for part in ("Saved.", "own → 29%", "off → 90%", "added: labai blogas, vatnikas"):
        assert part in visible(answer)
    assert "removed: labai blogas" in visible(await save(client, words="vatnikas"))


async def test_a_faulty_field_saves_nothing_and_keeps_what_was_typed(client, database):
    faults = [("threshold", it) for it in ("0", "100", "0.5", "nan", "٣", "-5")]
    faults += [("words", it) for it in ("!!!", "a" * 81, "a\x00b", ",".join(f"žodis{n}" for n in range(501)))]
    faults += [("allowed_users", it) for it in ("ab", "Žmogus", "<b>name</b>")]
    for field, typed in faults:
        answer = await save(client, offensive_threshold="77", **{field: typed})
        assert answer.status_code == 422 and f'id="{field}-error"' in answer.text
        assert 'value="77"' in answer.text and "<b>" not in answer.text
    assert await tuning.current(database) == {}


async def test_an_old_form_does_not_silently_undo_someone_elses_change(client, database):
    seen = hidden(await client.get("/review/tuning"), "seen")
    await tuning.change(database, "lietuva", Tuning(words=("svetimas",), paused=True))
    refused = await save(client, seen=seen, threshold="70")
    assert refused.status_code == 409
    assert (await tuning.current(database))["lietuva"].words == ("svetimas",)

    await save(client, seen=hidden(refused, "seen"), threshold="70")
    assert await tuning.current(database) == {"lietuva": Tuning(0.7, paused=True)}


async def test_each_subreddit_has_its_own_lists_and_tuning(database):
    await store_comments(database, [comment("a pirmas"), comment("a antras", subreddit="vilnius")])
    async with signed_in(Settings(reddit={"subreddits": "lietuva,vilnius"}), database) as client:
        page = (await client.get("/review?subreddit=vilnius")).text
        assert "antras" in page and "pirmas" not in page
        assert 'href="review/tuning?subreddit=vilnius"' in page
        answer = await save(client, "/review/tuning?subreddit=vilnius", threshold="80")
    assert answer.url.params["subreddit"] == "vilnius"
    assert await tuning.current(database) == {"vilnius": Tuning(0.8)}


async def test_the_preview_and_the_overview_count_the_moderators_own_decisions(client, database):
    comments = [comment() for _ in range(30)]
    await store_comments(database, comments, [0.95] * 8 + [0.65] * 4 + [0.15] * 10 + [0.0] * 8)
    decisions = [Feedback(it.fullname, n < 8, time.time(), "modlog") for n, it in enumerate(comments[:10])]
    await feedback.record(database, decisions)

    preview = visible(await client.get("/review/tuning"))
    assert "60% now 12 80% 49–94% 10 of 12" in preview
    assert "10% 22 80% 49–94% 10 of 22 mostly undecided 20% 12 80% 49–94% 10 of 12 30%" in preview
    assert "70% 8 100% 68–100% 8 of 8" in preview
    overview = visible(await client.get("/review/overview"))
    assert "Precision 80% 95% interval: 49–94% Read 30 Flagged 12 Agreed 8 False alarms 2" in overview
    assert "Mod queue 12 0" in overview


async def test_the_overview_tells_the_state_of_each_role(client, database, monkeypatch):
    then = time.time() - 600
    with monkeypatch.context() as earlier:
        earlier.setattr(time, "time", lambda: then)
        await heartbeats.beat(database, "stopped", {"consumer": "old trouble", "courier": None})
    await heartbeats.beat(database, "one", {"watcher": "Reddit answers 503", "consumer": None})
    await heartbeats.beat(database, "other", {"watcher": None})
    page = visible(await client.get("/review/overview"))
    assert "Reading Reddit Has a problem Reddit answers 503 Judging comments Working" in page
    assert "Sending reports Silent" in page and "This site Not running" in page


async def test_a_role_that_is_starting_has_no_problem(client, database):
    starting = Role("consumer", None, health=Health(60)).problems()[0]
    await heartbeats.beat(database, "old", {"watcher": None})
    await heartbeats.beat(database, "new", {"watcher": starting, "consumer": starting})
    page = visible(await client.get("/review/overview"))
    assert "Reading Reddit Working Judging comments Starting Sending reports" in page
    assert "Komentarų vertinimas Paleidžiama" in visible(await client.get("/review/overview?lang=lt"))


async def test_the_chosen_language_is_remembered(client):
    assert "Peržiūra" in (await client.get("/review?lang=lt")).text
    assert "Apžvalga" in (await client.get("/review/overview")).text
    assert "Apžvalga" in (await client.get("/review/overview?lang=xx")).text


def test_every_sentence_is_in_every_language_with_the_same_blanks():
    for name, versions in SENTENCES.items():
        assert versions.keys() == set(LANGUAGES), name
        blanks = {frozenset(part[1] for part in Formatter().parse(it) if part[1]) for it in versions.values()}
        assert len(blanks) == 1, name


def test_numbers_follow_the_language():
    assert [Wording("lt").amount(it) for it in (0.5, 6, 12345.6)] == ["0,5", "6", "12\u00a0346"]
    assert [Wording("en").amount(it) for it in (0.5, 6, 12345.6)] == ["0.5", "6", "12,346"]
