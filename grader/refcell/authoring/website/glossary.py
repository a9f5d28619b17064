"""Makes the table under a Glossary heading into Sphinx's glossary, and links the pages to it."""

import re
from dataclasses import dataclass

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util.nodes import make_refnode

from refcell.text import simplified

_TABLE = re.compile(r"^(#+ Glossary\n(?s:.*?))^\|.*\n\|[-:| ]+\n((?:\|.*\n?)+)", re.MULTILINE)
_NOT_PROSE = (
    *(nodes.reference, nodes.Titular, nodes.literal, nodes.math, nodes.FixedTextElement),
    *(nodes.Admonition, addnodes.glossary),  # an exercise, much of which is folded away
)


@dataclass(frozen=True)
class Term:
    page: str
    id: str
    meaning: str


def as_glossary(markdown: str) -> str:
    """Replaces the table under a Glossary heading with Sphinx's `glossary` directive."""

    def directive(table: re.Match[str]) -> str:
        entries = []
        for row in table[2].splitlines():
            term, *rest = (cell.strip() for cell in re.split(r"(?<!\\)\|", row.strip("| ")))
            meaning, *chapters = rest or [""]
            taught = "".join(f" [Chapter {each}]{{.taught}}" for each in chapters if each)
            entries.append(f"{term.strip('*')}\n  {meaning}{taught}\n")
        return f"{table[1]}:::{{glossary}}\n" + "\n".join(entries) + ":::\n"

    return _TABLE.sub(directive, markdown)


def link_terms(app: Sphinx, page: nodes.document, name: str) -> None:
    """Links the glossary terms on a web page to their definitions.

    A term in bold is always linked. Otherwise only terms of several words are linked, once on each
    page, since a single word such as "level" often has another meaning.
    """
    terms, other_names = _terms(app)
    linked: set[Term] = set()

    def link(text: nodes.Element | nodes.Text, term: Term) -> nodes.reference:
        linked.add(term)
        found = make_refnode(app.builder, name, term.page, term.id, text, term.meaning)
        found["classes"].append("term")
        return found

    by_name = {simplified(each): term for each, term in (other_names | terms).items()}
    for bold in filter(_is_prose, list(page.findall(nodes.strong))):
        words = simplified(bold.astext())
        if term := by_name.get(words) or by_name.get(words.removesuffix("s")):
            bold.replace_self(link(bold.deepcopy(), term))
    for phrase in sorted(terms, key=len, reverse=True):
        if terms[phrase] in linked or not re.search("[ -]", phrase):
            continue
        pattern = re.compile(rf"\b{re.escape(phrase)}s?\b".replace(r"\ ", r"\s"), re.IGNORECASE)
        for text in page.findall(nodes.Text):
            if (use := pattern.search(text)) and _is_prose(text):
                before, after = nodes.Text(text[: use.start()]), nodes.Text(text[use.end() :])
                text.parent.replace(text, [before, link(nodes.Text(use[0]), terms[phrase]), after])
                break


def _terms(app: Sphinx) -> tuple[dict[str, Term], dict[str, Term]]:
    """Returns two lookups of glossary entries: by term, and by the synonyms given in italics."""
    terms: dict[str, Term] = {}
    other_names: dict[str, Term] = {}
    objects = app.env.get_domain("std").get_objects()
    for page in {page for _, _, kind, page, _, _ in objects if kind == "term"}:
        for entry in app.env.get_doctree(page).findall(nodes.definition_list_item):
            if isinstance(entry.parent.parent, addnodes.glossary):
                headword, meaning = entry.children
                for taught in list(meaning.findall(lambda node: _has_class(node, "taught"))):
                    taught.parent.remove(taught)
                term = Term(page, headword["ids"][0], meaning.astext().strip())
                terms |= dict.fromkeys(headword.astext().split(", "), term)
                other_names |= {each.astext(): term for each in meaning.findall(nodes.emphasis)}
    return terms, other_names


def _has_class(node: nodes.Node, name: str) -> bool:
    return isinstance(node, nodes.Element) and name in node["classes"]


def _is_prose(node: nodes.Node) -> bool:
    while node := node.parent:
        if isinstance(node, _NOT_PROSE):
            return False
    return True
