"""What a visitor does, by real keys, clicks and touches."""

import re

from playwright.sync_api import expect

BLANK = "#watch?genome=[0,0,0,0,0,0,0,0,0,0,0,0,0]&step=0"


def shown(page, label):
    return page.locator(".holder:not([hidden])").get_by_label(label, exact=True)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def go_to(page, tab):
    page.get_by_role("link", name=tab, exact=True).click()


def type_in(page, label, text):
    """Over what is there. Playwright's `fill` presses no keys, and so would miss a box that ignores them."""
    box = shown(page, label)
    box.press("ControlOrMeta+a")
    page.keyboard.type(text)
    expect(box).to_have_value(text)


def enter(page, label, text):
    type_in(page, label, text)
    page.keyboard.press("Enter")


def link_has(page, text):
    expect(page).to_have_url(re.compile(re.escape(text)))


def swipe(page, start, end):
    """With one finger."""
    finger = page.context.new_cdp_session(page)
    for step in range(9):
        x, y = (a + (b - a) * step / 8 for a, b in zip(start, end, strict=True))
        touch = {"type": "touchMove" if step else "touchStart", "touchPoints": [{"x": x, "y": y}]}
        finger.send("Input.dispatchTouchEvent", touch)
    page.wait_for_timeout(150)  # at rest, or the next tap would only stop a fling
    finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def slow_connection(page):
    """From now on a round trip takes 100 ms more. From the page's `hold()` to `release()`, nothing gets through."""
    page.evaluate("""() => {
        const send = WebSocket.prototype.send;
        let line = Promise.resolve();
        window.hold = () => {
            const released = new Promise((go) => (window.release = go));
            line = line.then(() => released);
        };
        WebSocket.prototype.send = function (data) {
            const due = new Promise((go) => setTimeout(go, 100));
            line = line.then(() => due).then(() => send.call(this, data));
        };
    }""")
