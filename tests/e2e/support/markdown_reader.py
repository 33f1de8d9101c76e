"""Reads Markdown with GitHub's own parser, cmark-gfm."""

from xml.etree import ElementTree

import cmarkgfm


def parsed(text):
    """The document's elements. Raw HTML is let through, so that a test would see it."""
    html = cmarkgfm.github_flavored_markdown_to_html(text, options=cmarkgfm.cmark.Options.CMARK_OPT_UNSAFE)
    return ElementTree.fromstring(f"<body>{html}</body>")


def table(text, number=0):
    """The text of each cell of a table, by rows."""
    rows = parsed(text).findall("table")[number].iter("tr")
    return [["".join(cell.itertext()) for cell in row] for row in rows]


def tags(text):
    return {element.tag for element in parsed(text).iter()}
