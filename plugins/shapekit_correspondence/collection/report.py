"""One web page of thumbnails, the worst matches first."""

import base64
import html
from collections.abc import Iterator
from pathlib import Path

from shapekit.files import writing

from .result import POOR, REPORT, Collection, Member
from .tables import printable

HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>shapekit match-all</title>
<meta name="viewport" content="width=device-width">
<style>
body { font: 15px sans-serif; margin: 2em; color: #222; background: #fff }
figure { display: inline-block; vertical-align: top; margin: .4em; padding: .5em; width: 400px;
  border: 2px solid #ddd; border-radius: 6px; overflow-wrap: anywhere }
.poor { border-color: #c22 }
</style>
"""
HOW = {
    "template": "the template",
    "direct": "matched directly",
    "refined": "refined through the collection",
    "rerouted": "direct match outvoted",
    "corrected": "corrected by you",
}


def write_report(collection: Collection, template: Path, thumbnails: dict[str, Path]) -> None:
    with writing(collection.folder / REPORT) as file:
        file.writelines(part.encode() for part in _page(collection, template, thumbnails))


def _page(collection: Collection, template: Path, thumbnails: dict[str, Path]) -> Iterator[str]:
    yield HEAD
    yield f"<h1>{len(collection.members)} shapes matched, {len(collection.poor)} poorly</h1>\n"
    if collection.failures:
        items = "".join(f"<li>{_text(each)}</li>" for each in collection.failures.values())
        yield f"<h2>Left out</h2><ul>{items}</ul>\n"
    yield "<h2>Template</h2>" + _figure(template, _text(Path(collection.template_file).name))
    yield "<h2>Worst matches first</h2>\n<p>Each is seen from the front and from behind. Its "
    yield "colours, and any landmarks, should lie where the template's do.</p>\n"
    for member in sorted(collection.members, key=lambda each: each.quality):
        yield _figure(thumbnails[member.name], _caption(member), member.quality < POOR)


def _caption(member: Member) -> str:
    notes = [f"quality {member.quality:.2f}", HOW[member.how]]
    notes += ["mirrored"] * member.mirrored
    notes += [f"{member.agreeing} of {member.routes} routes agree"] * (member.routes > 1)
    notes += [f"{member.matched:.0%} of the template found"] * (member.matched < 0.995)
    return f"<b>{_text(Path(member.file).name)}</b><br>{', '.join(notes)}"


def _figure(thumbnail: Path, caption: str, is_poor: bool = False) -> str:
    pixels = base64.b64encode(thumbnail.read_bytes()).decode()
    image = f'<img alt="" src="data:image/jpeg;base64,{pixels}">'
    style = ' class="poor"' * is_poor
    return f"<figure{style}>{image}<figcaption>{caption}</figcaption></figure>\n"


def _text(words: str) -> str:
    return html.escape(printable(words))
