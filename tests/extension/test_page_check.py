import pytest
from playwright.sync_api import expect

from tests.samples import HARMLESS, HATEFUL
from tests.support.programs import free_port

MARKED = "[title^='Possible hate speech']"
ADD = "text => document.body.append(Object.assign(document.createElement('p'), { textContent: text }))"
PLACES = {
    "page": "{}",
    "shadow root": "<x-thread><template shadowrootmode=open>{}</template></x-thread>",
    "frame": '<iframe width=700 srcdoc="{}"></iframe>',
}


def check_page(extension, page):
    panel = extension.open_panel(page)
    panel.get_by_role("button", name="Check this page").click()
    return panel


def test_blocks_are_found_in_any_markup_and_fields_are_never_read(extension):
    first, _, rest = HATEFUL[0].partition(" ")
    page = extension.visit(
        f"""<article><h1>{HARMLESS[0]}</h1><p id=a><b>{first}</b>
                <a href=/x>{rest}</a></p></article>
        <table><tr><td id=b>{HATEFUL[1]}<td>{HARMLESS[1]}</table>
        <x-comment><template shadowrootmode=open><div id=c>{HATEFUL[2]}</div><slot></slot></template>
            <p>{HARMLESS[2]}</p></x-comment>
        <iframe srcdoc="<p id=d>{HATEFUL[3]}</p>"></iframe>
        <form><input value=slapta><textarea>slapta</textarea><select><option>slapta</select></form>
        <div contenteditable><p>slapta</p></div><div role=textbox>slapta</div><p hidden>slapta</p>""",
        css="* { outline: none !important }",
    )
    sent = extension.record_texts()
    panel = check_page(extension, page)
    expect(panel.locator("#progress")).to_have_text("Possible hate speech: 4. Blocks checked: 7.")
    assert [sorted(batch) for batch in sent()] == [sorted([*HATEFUL[:4], *HARMLESS[:3]])]
    assert [each.get_attribute("id") for each in page.locator(MARKED).all()] == ["a", "b", "c"]
    expect(page.frame_locator("[srcdoc]").locator("#d")).to_have_css("outline-style", "solid")


def test_blocks_are_sent_as_they_read_on_the_screen(extension):
    reply = f"> {HARMLESS[0]}\n{HATEFUL[0]}"  # On one line, all of it would be a quote.
    first, second, third, rest = HATEFUL[1].split(" ", 3)
    page = extension.visit(
        f"""<p id=a>{reply}</p>
        <p id=b><x-mention>{first}</x-mention> {second} <a>{third}</a> {rest}</p>
        <div><a>{HARMLESS[1]}</a> | <x-comment>{HARMLESS[2]}</x-comment></div>""",
        css="#a { white-space: pre-line } a { display: inline-block }",
    )
    sent = extension.record_texts()
    panel = check_page(extension, page)
    expect(panel.locator("#progress")).to_contain_text("Blocks checked")
    assert sent() == [[reply, HATEFUL[1], HARMLESS[1], HARMLESS[2]]]
    assert [each.get_attribute("id") for each in page.locator(MARKED).all()] == ["a", "b"]


def test_a_block_that_any_attribute_unfolds_is_checked(extension):
    page = extension.visit(
        f"<p>{HARMLESS[0]}</p><div aria-expanded=false>{HATEFUL[0]}</div>",
        css="[aria-expanded=false] { display: none }",
    )
    panel = check_page(extension, page)
    expect(panel.locator("#progress")).to_have_text("Possible hate speech: 0. Blocks checked: 1.")
    page.locator("[aria-expanded]").evaluate("block => block.ariaExpanded = true")
    expect(panel.locator("#progress")).to_have_text("Possible hate speech: 1. Blocks checked: 2.")


def test_later_blocks_are_checked_once_even_with_the_panel_closed(extension):
    page = extension.visit(f"<p id=first>{HATEFUL[0]}</p><details><summary></summary>{HATEFUL[2]}</details>")
    sent = extension.record_texts()
    panel = check_page(extension, page)
    expect(page.locator(MARKED)).to_have_count(1)
    page.get_by_role("button", name="Close").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.evaluate(ADD, HATEFUL[1])
    expect(page.locator(MARKED)).to_have_count(2)
    page.locator("summary").click()
    expect(page.locator(MARKED)).to_have_count(3)
    page.locator("#first").evaluate("(block, text) => block.firstChild.data = text", HARMLESS[0])
    expect(page.locator(MARKED)).to_have_count(2)
    assert sent() == [[HATEFUL[0]], [HATEFUL[1]], [HATEFUL[2]], [HARMLESS[0]]]
    extension.open_panel(page)
    expect(panel.locator("#progress")).to_contain_text("Possible hate speech: 2.")


def test_blurring_stepping_revealing_and_stopping(extension):
    page = extension.visit(
        f"<main><p id=a title=savas><a href=/away>{HATEFUL[0]}</a></p><p id=b>{HATEFUL[1]}</p>"
        f"<p id=c>{HATEFUL[2]}</p></main>",
        css="p { margin-bottom: 150vh; width: 300px }",
    )
    untouched = page.locator("main").inner_html()
    a, b, c = (page.locator(f"#{name}") for name in "abc")
    panel = check_page(extension, page)
    panel.get_by_label("Blur").check()
    expect(a).to_have_css("filter", "blur(6px)")
    a.get_by_role("link").click()
    expect(a).to_have_css("filter", "none")
    assert not page.url.endswith("/away")

    for button, position, block in [("Previous", 3, c), ("Next", 1, a), ("Next", 2, b)]:
        panel.get_by_role("button", name=button).click()
        expect(panel.locator("#position")).to_have_text(f"{position} / 3")
        expect(block).to_be_in_viewport()
    expect(b).to_have_css("filter", "blur(6px)")
    panel.get_by_role("button", name="Show").click()
    expect(b).to_have_css("filter", "none")
    expect(b).to_be_focused()
    c.press("Enter")
    expect(c).to_have_css("filter", "none")

    panel.get_by_role("button", name="Stop").click()
    expect(page.locator(MARKED)).to_have_count(0)
    assert page.locator("main").inner_html() == untouched
    assert extension.worker.evaluate("chrome.storage.local.get('marking')") == {"marking": "blur"}


@pytest.mark.parametrize("markup", PLACES.values(), ids=PLACES)
def test_a_blur_leaves_the_replies_nested_in_a_comment_as_they_were(extension, markup):
    comment = (
        f"<div id=a><b id=own>{HATEFUL[0]}</b><ul><li id=reply><a href=#followed>{HARMLESS[0]}</a></ul></div>"
    )
    page = extension.visit(markup.format(comment))
    tree = page.frame_locator("[srcdoc]") if "iframe" in markup else page
    own, reply = tree.locator("#own"), tree.locator("#reply a")
    legible = [own.screenshot(), reply.screenshot()]

    def blurred():
        return [it.screenshot() != before for it, before in zip((own, reply), legible, strict=True)]

    panel = check_page(extension, page)
    panel.get_by_label("Blur").check()
    expect(tree.locator("#a")).to_have_css("cursor", "pointer")
    assert blurred() == [True, False]

    own.evaluate("own => own.replaceChildren(own.textContent)")  # as a page that renders itself again does
    page.evaluate(ADD, HARMLESS[1])
    expect(panel.locator("#progress")).to_contain_text("Blocks checked: 3.")
    assert blurred() == [True, False]

    reply.evaluate("link => link.onclick = () => { link.id = 'clicked'; return false }")
    reply.click()
    expect(reply).to_have_id("clicked")
    expect(tree.locator("#a")).to_have_css("cursor", "pointer")
    own.click()
    expect(tree.locator("#a")).to_have_css("outline-style", "solid")
    panel.get_by_role("button", name="Stop").click()
    expect(tree.locator("#a")).not_to_have_attribute("tabindex", "0")
    assert own.screenshot() == legible[0]


def test_a_long_page_goes_in_batches_within_the_servers_limits(extension):
    blocks = [f"{HARMLESS[0]} {number}" for number in range(600)] + ["😀 labas " * 6000, HATEFUL[0]]
    page = extension.visit("".join(f"<p>{block}</p>" for block in blocks))
    sent = extension.record_texts()
    panel = extension.open_panel(page)
    extension.choose_from_menu("scan")
    expect(panel.locator("#progress")).to_have_text("Possible hate speech: 1. Blocks checked: 602.")
    assert len(sent()) <= 6


def test_the_check_does_not_follow_the_user_to_another_page(extension):
    page = extension.visit(f"<p>{HARMLESS[0]}</p>")
    sent = extension.record_texts()
    panel = check_page(extension, page)
    expect(panel.locator("#progress")).to_contain_text("Blocks checked: 1.")
    page.evaluate("history.pushState(null, '', '/inbox')")
    page.evaluate(ADD, "asmeninė žinutė")
    expect(panel.locator("#progress")).to_contain_text("The page has changed")
    assert sent() == [[HARMLESS[0]]]


def test_a_server_that_is_down_does_not_pass_for_a_clean_page(extension, server):
    extension.set(address=f"http://127.0.0.1:{free_port()}")
    panel = check_page(extension, extension.visit(f"<p>{HATEFUL[0]}</p>"))
    expect(panel.locator("#progress")).to_contain_text("The check is not complete. Cannot reach")
    extension.set(address=server.url)
    panel.get_by_role("button", name="Check this page").click()
    expect(panel.locator("#progress")).to_have_text("Possible hate speech: 1. Blocks checked: 1.")
