"""A session as text, Markdown or one HTML page, made of the items that the viewer draws."""

import html
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from claude_tui.conversation.conversation import Conversation
from claude_tui.conversation.items import Block, Item
from claude_tui.index.catalog import Session
from claude_tui.masking import Masker
from claude_tui.render.heading import session_facts
from claude_tui.render.markdown import parser
from claude_tui.render.sanitise import clean, one_line
from claude_tui.render.transcript import body_of, label_of
from claude_tui.render.view import View
from claude_tui.store.parts import Role
from claude_tui.store.tools import Form, Panel, tool_name
from claude_tui.words import counted

EXTENSIONS = {"text": ".txt", "markdown": ".md", "html": ".html"}
_SPEAKERS = {Role.PROMPT: "You", Role.BRIEF: "Brief", Role.REPLY: "Claude"}
_STYLE = """
:root { color-scheme: light dark; --line: #8884; --tint: #8881; --accent: #c96442 }
body { font: 16px/1.55 system-ui, sans-serif; max-width: 52rem; margin: 2rem auto; padding: 0 1rem }
h1 { margin: 2rem 0 0; font-size: 1.5rem; line-height: 1.25 }
h1, p, li, summary { overflow-wrap: anywhere }
pre, code, summary, .aside { font: 13px/1.5 ui-monospace, monospace }
pre { white-space: pre-wrap; overflow-wrap: anywhere; background: var(--tint); padding: .6rem .8rem;
  border-radius: 6px; margin: .4rem 0 }
.prompt { background: var(--tint); border-left: 3px solid var(--accent); padding: .5rem .9rem;
  margin: 1.6rem 0 1rem; border-radius: 0 6px 6px 0 }
.prompt pre { font: inherit; background: none; padding: 0 }
.reply { margin: 1rem 0 } .reply h1 { font-size: 1.25rem }
.who, .about, summary, .aside { opacity: .7; font-size: 13px }
summary { cursor: pointer } summary, .aside { padding: .1rem 0 }
.failed > summary, .aside.failed { color: #d33; opacity: 1 }
ins, del { display: block; text-decoration: none }
ins { background: #2a43 } del { background: #d333 }
table { border-collapse: collapse } th, td { border: 1px solid var(--line); padding: .2rem .6rem }
blockquote { border-left: 3px solid var(--line); margin-left: 0; padding-left: 1rem }
"""
_HTML_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
"""


class _Entry(NamedTuple):
    """A block in the terms that all formats share. It is masked and sanitised."""

    role: Role
    head: str
    panels: list[Panel]
    failed: bool


def _entry(view: View, item: Item, block: Block, mask: Masker) -> _Entry:
    part, tool = block.part, block.tool
    if tool:
        subject = view.mask(tool.subject, 0, 200)  # these are counted where they stand in full
        words = [
            f"{tool_name(part.label)} {subject}".strip(),
            view.mask(tool.outcome),
            *map(label_of, block.images),
        ]
        panels = list(tool.panels)
    else:
        words = [_SPEAKERS.get(part.role, ""), view.mask(label_of(part))]
        words = words if any(words) else [part.role.capitalize()]
        if part.role is Role.PROMPT and item.time:
            words.append(f"{view.clock.local(item.time):%Y-%m-%d %H:%M}")
        form = Form.MARKDOWN if part.role is Role.REPLY else Form.TEXT
        panels = [Panel(form, body)] if (body := body_of(part)) else []
    words += ["subagent"] * item.is_sidechain + ["abandoned by a rewind"] * item.is_abandoned
    safe = [panel._replace(text=clean(mask(panel.text))) for panel in panels]
    return _Entry(part.role, one_line(" · ".join(filter(None, words))), safe, part.failed)


def _as_text(entry: _Entry) -> str:
    mark = {Role.PROMPT: "❯", Role.BRIEF: "❯", Role.REPLY: "●"}.get(entry.role, "▸")
    texts = (panel.text.rstrip("\n") for panel in entry.panels)
    if entry.role not in _SPEAKERS:
        texts = ("  │ " + text.replace("\n", "\n  │ ") for text in texts)
    return "\n".join((f"{mark} {entry.head}", *texts)) + "\n\n"


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&|~]", r"\\\g<0>", text)


def _is_inert(markdown: str) -> bool:
    """Whether it can stand as Markdown: no tag or image outside code, and no fence left open."""
    tokens = parser(links=False, html=True).parse(f"{markdown}\n\nend")
    tokens += [child for token in tokens for child in token.children or ()]
    if any(t.type.startswith("html") or (t.type == "text" and "![" in t.content) for t in tokens):
        return False
    return tokens[-1].type == "text" and tokens[-1].content == "end"


def _fenced(panel: Panel) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", panel.text)), default=0))
    language = "diff" if panel.form is Form.DIFF else panel.language.rpartition(".")[2]
    language = language if language.isalnum() and language != "fields" else ""
    return f"{fence}{language}\n{panel.text.rstrip(chr(10))}\n{fence}"


def _as_markdown(entry: _Entry) -> str:
    if entry.role not in _SPEAKERS:
        return "\n\n".join((f"**{_escaped(entry.head)}**", *map(_fenced, entry.panels))) + "\n\n"
    bodies = (panel.text if _is_inert(panel.text) else _fenced(panel) for panel in entry.panels)
    return "\n\n".join((f"## {_escaped(entry.head)}", *bodies)) + "\n\n"


def _panel_html(panel: Panel) -> str:
    if panel.form is Form.MARKDOWN:
        return str(parser(links=False).render(panel.text))
    text = html.escape(panel.text.rstrip("\n"), quote=False)
    if panel.form is Form.DIFF:
        marks = {"+": "<ins>{}</ins>", "-": "<del>{}</del>"}
        text = "".join(marks.get(line[:1], "{}\n").format(line) for line in text.split("\n"))
    return f"<pre>{text}</pre>"


def _as_html(entry: _Entry) -> str:
    head, body = html.escape(entry.head), "".join(map(_panel_html, entry.panels))
    if entry.role in _SPEAKERS:
        kind = "reply" if entry.role is Role.REPLY else "prompt"
        return f'<section class="{kind}"><div class="who">{head}</div>{body}</section>\n'
    if not body:
        return f'<div class="aside{" failed" * entry.failed}">{head}</div>\n'
    is_open = entry.role in (Role.COMMAND, Role.SHELL, Role.ERROR)
    attributes = ' class="failed"' * entry.failed + " open" * is_open
    return f"<details{attributes}><summary>{head}</summary>{body}</details>\n"


class _Format(NamedTuple):
    title: Callable[[str], str]
    about: Callable[[str], str]
    entry: Callable[[_Entry], str]


_FORMATS = {
    "text": _Format(
        lambda text: f"{text}\n{'═' * min(len(text), 80)}\n", "{}\n\n".format, _as_text
    ),
    "markdown": _Format(
        lambda text: f"# {_escaped(text)}\n\n", lambda text: f"{_escaped(text)}\n\n", _as_markdown
    ),
    "html": _Format(
        lambda text: f"<h1>{html.escape(text)}</h1>\n",
        lambda text: f'<p class="about">{html.escape(text)}</p>\n',
        _as_html,
    ),
}


def export(view: View, session: Session, format: str, mask: Masker) -> Iterator[str]:
    """The session and then its subagents. `mask` ends up with the count of what it hid."""
    write = _FORMATS[format]
    view.mask.prepare()
    mask.known = view.mask.known
    if format == "html":
        title = html.escape(one_line(view.title(session)))
        yield f"{_HTML_HEAD}<title>{title}</title>\n<style>{_STYLE}</style>\n"
    for transcript in session.transcripts:
        facts = [session.id, *session_facts(view, session, transcript)]
        yield write.title(one_line(view.title_of(session.scope_of(transcript))))
        yield write.about(one_line(view.mask(" · ".join(facts))))
        conversation = Conversation(view.index, transcript)
        for position in range(len(conversation)):
            view.progress(position, len(conversation))
            item = conversation.item(position)
            yield from (write.entry(_entry(view, item, block, mask)) for block in item.blocks)
    yield write.about(masking_note(mask))


def masking_note(mask: Masker) -> str:
    return "Secrets are not masked." if mask.reveal else f"{counted(mask.count, 'secret')} masked."
