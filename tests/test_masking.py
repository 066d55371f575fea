import json
from urllib.parse import quote

import pytest

from claude_tui.masking import KnownSecrets, Masker
from claude_tui.secret_rules import find_secrets
from tests.secret_rules.forms import HARMLESS, KEY_FORMS, PASSWORD_FORMS, PEM, PEM_LINES
from tests.support import AWS_KEY, letters

HEAD, TAIL = letters(18), letters(18, seed=2)


def masker_that_knows(text):
    mask = Masker()
    mask.known = KnownSecrets(find_secrets(text))
    return mask


def shows_part_of(secret, shown):
    return any(secret[at : at + 6] in shown for at in range(len(secret) - 5))


@pytest.mark.parametrize(
    "written",
    [
        f"ghp\\_{HEAD}{TAIL}",
        f"ghp&#95;{HEAD}{TAIL}",
        f"ghp&lowbar;{HEAD}{TAIL}",
        f"**ghp**_{HEAD}{TAIL}",
        f"ghp_`{HEAD}`*{TAIL}*",
        f"_ghp_{HEAD}{TAIL}_",
        f"ghp_{HEAD}\x1b[0m{TAIL}",
        f"ghp_{HEAD}\u200b{TAIL}",
        f"DB\\_PASSWORD\\={HEAD}\\_{TAIL}",
        f"DB_**PASS**WORD={HEAD}{TAIL}",
        f"__Password__: ~~{HEAD}{TAIL}~~",
        f"`DB_PASSWORD`=`{HEAD}{TAIL}`",
        f"password: &quot;{HEAD}{TAIL}&quot;",
    ],
)
def test_what_markdown_would_draw_is_masked(written):
    mask = Masker()
    shown = mask(f"Before {written} after")
    assert not shows_part_of(HEAD + TAIL, shown)
    assert (shown[:7], shown[-6:], mask.count) == ("Before ", " after", 1)


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_an_escaped_key_in_a_reply_is_masked_in_exports(home, cli, format):
    script = home.script().prompt("Which?").reply(f"It is ghp\\_{HEAD}{TAIL}.")
    home.save(script)
    assert not shows_part_of(HEAD + TAIL, cli("show", script.session, "--format", format).out)


@pytest.mark.parametrize("text", HARMLESS)
def test_harmless_text_is_left_as_it_is(text):
    assert Masker()(text) == text


def test_a_known_value_is_masked_in_its_other_spellings():
    value = f'{HEAD}_"/é@{TAIL}'
    mask = masker_that_knows(f"DB_PASSWORD={value}")
    for spelling in (value, json.dumps(value), quote(value, safe=""), value.replace("_", "\\_")):
        assert not shows_part_of(HEAD + TAIL, mask(f"Try {spelling} now"))


def test_a_word_is_not_hunted():
    mask = masker_that_knows("POSTGRES_PASSWORD=postgres\nDB_PASSWORD=sunshine")
    assert mask("postgres in the sunshine") == "postgres in the sunshine"


def test_a_known_private_key_is_masked_without_its_first_line():
    shown = masker_that_knows(PEM)("\n".join(PEM_LINES[3:]))
    assert not any(shows_part_of(line, shown) for line in PEM_LINES)


def test_known_secrets_join_and_keep_their_kind_and_value():
    known = KnownSecrets(find_secrets(f"TOKEN={HEAD}")) | KnownSecrets(find_secrets(AWS_KEY))
    assert list(known.find(f"{HEAD} {AWS_KEY}")) == [
        ("assigned secret", 0, 18, HEAD),
        ("AWS access key", 19, 39, AWS_KEY),
    ]


def test_no_cut_shows_part_of_a_secret():
    text = f"a {AWS_KEY} b\n{PEM}\nPASSWORD={letters(20, seed=99)} c"
    for start in range(0, len(text), 7):
        shown = Masker()(text, start, start + 40)
        secrets = (AWS_KEY, *PEM_LINES, letters(20, seed=99))
        assert not any(shows_part_of(secret, shown) for secret in secrets), shown


@pytest.mark.parametrize("form", PASSWORD_FORMS + KEY_FORMS)
def test_no_cut_parts_a_value_from_what_gives_it_away(form):
    padding = "Some words\n" * 100
    text = padding + form.replace("VALUE", HEAD + TAIL) + "\n" + padding
    for start in range(len(padding) - 10, len(text) - len(padding), 9):
        assert not shows_part_of(HEAD + TAIL, Masker()(text, start, start + 12))


def test_no_cut_shows_the_middle_of_a_very_long_value():
    text = f"TOKEN={letters(60_000)} end"
    assert Masker()(text, 50_000, 50_100) == "••••••••"
