"""The screens that a class has, and what a page must not do on them."""

from tests.support.helpers import ROOT

PROJECTOR, LAPTOP, PHONE, SIDEWAYS = (1920, 1080), (1366, 625), (390, 720), (844, 390)
AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"

SHOWN = "const shown = (selector) => [...document.querySelectorAll(selector)].filter((e) => e.checkVisibility());"
SIDEWAYS_SCROLLERS = f"""() => {{ {SHOWN}
  return [document.documentElement, ...shown(".sat-table, .sat-tabs")]
    .filter((e) => e.scrollWidth > e.clientWidth + 1).map((e) => e.className || "the page"); }}"""
SMALL_TARGETS = f"""() => {{ {SHOWN}
  return shown(".sat :is(button, summary, select, input[type=range], input[type=text])")
    .filter((e) => Math.min(e.offsetWidth, e.offsetHeight) < 32).map((e) => e.outerHTML.slice(0, 90)); }}"""
SMALL_TEXT = f"""() => {{ {SHOWN}
  const size = (e, part) => parseFloat(getComputedStyle(e, part).fontSize);
  const hasText = (e) => [...e.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
  return shown(".sat *:not(math *, svg *)")
    .filter((e) => hasText(e) && Math.min(size(e), e.dataset.under ? size(e, "::after") : 99) < 28)
    .map((e) => e.outerHTML.slice(0, 90)); }}"""


def screen(size):
    touch = size in (PHONE, SIDEWAYS)
    return {"viewport": {"width": size[0], "height": size[1]}, "has_touch": touch, "is_mobile": touch}


def violations(page):
    if not page.evaluate("'axe' in window"):
        page.add_script_tag(path=AXE)
    found = page.evaluate("axe.run('.sat', {resultTypes: ['violations']})")["violations"]
    return [(rule["id"], node["html"][:120]) for rule in found for node in rule["nodes"]]
