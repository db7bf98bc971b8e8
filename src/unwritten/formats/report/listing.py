"""An offline page with one table, each row of which has clips to hear."""

from collections.abc import Sequence

from unwritten.formats.report.page import templates
from unwritten.speech.audio import Samples

Row = tuple[Sequence[object], Sequence[tuple[str, Samples]]]
"""Cells, and clips with their labels."""


def listing_bytes(
    title: str, introduction: str, header: Sequence[str], rows: Sequence[Row]
) -> bytes:
    page = templates().get_template("listing.html")
    html = page.render(title=title, introduction=introduction, header=header, rows=rows)
    return html.encode(errors="replace")
