import base64
import json
import random

import pytest

from claude_tui.demo.script import encode
from claude_tui.masking import Masker
from claude_tui.secret_rules import ANCHORS, RULES, find_secrets
from claude_tui.store.parts import Part, Role
from claude_tui.store.tools import describe
from tests.support import AWS_KEY, letters

HEX = "0123456789abcdef"
PEM_LINES = [letters(64, seed=line) for line in range(20)]
PEM = "\n".join(
    ["-----BEGIN RSA PRIVATE" + " KEY-----", *PEM_LINES, "-----END RSA PRIVATE KEY-----"]
)
# By kind: the text, with the secret between bars.
PLANTED = {
    "AWS access key": f"|{AWS_KEY}|",
    "Anthropic API key": f"|sk-ant-api03-{letters(93)}|",
    "OpenRouter API key": f"|sk-or-v1-{letters(64, HEX)}|",
    "OpenAI API key": f"|sk-proj-{letters(100)}|",
    "GitHub token": f"|ghp_{letters(36)}|",
    "GitLab token": f"|glpat-{letters(20)}|",
    "Stripe key": f"|sk_live_{letters(24)}|",
    "Stripe webhook secret": f"|whsec_{letters(32)}|",
    "Slack token": f"|xoxb-{letters(12, HEX[:10])}-{letters(24)}|",
    "Slack webhook": f"https://hooks.slack.com/services/|T0A1B2C3D/B0A1B2C3D/{letters(24)}|",
    "Google API key": f"|AIza{letters(35)}|",
    "Google OAuth secret": f"|GOCSPX-{letters(28)}|",
    "npm token": f"|npm_{letters(36)}|",
    "PyPI token": f"|pypi-Ag{letters(80)}|",
    "Hugging Face token": f"|hf_{letters(34)}|",
    "SendGrid key": f"|SG.{letters(22)}.{letters(43)}|",
    "DigitalOcean token": f"|dop_v1_{letters(64, HEX)}|",
    "Shopify token": f"|shpat_{letters(32, HEX)}|",
    "Groq API key": f"|gsk_{letters(52)}|",
    "xAI API key": f"|xai-{letters(80)}|",
    "JSON Web Token": f"|eyJ{letters(30)}.eyJ{letters(60)}.{letters(43)}|",
    "private key": PEM.replace(PEM_LINES[9], f"|{PEM_LINES[9]}|"),
    "password in a URL": "postgres://shop:|tr0ub4dor|@db.internal/shop",
    "bearer token": f"Authorization: Bearer |{letters(40)}|",
    "assigned secret": f'export APP_SECRET_KEY="|{letters(32, HEX)}|"',
}


def test_the_anchors_fit_the_fast_scan():
    assert len(ANCHORS) <= 60


def test_every_rule_is_planted():
    assert PLANTED.keys() == {rule.kind for rule in RULES}


@pytest.mark.parametrize("kind", PLANTED)
def test_a_key_after_an_escaped_line_break_is_found_and_masked(home, cli, kind):
    text, secret = PLANTED[kind].replace("|", ""), PLANTED[kind].split("|")[1]
    script = home.script().prompt(f"See\n{text}\nthere").bash("cat .env", f"first\n{text}\n")
    home.save(script)
    (leak,) = cli.rows("secrets")
    places = [(place["file"], place["line"]) for place in leak["places"]]
    assert (leak["kind"], places) == (
        kind,
        [(script.path, 1), (script.path, 3), ("history.jsonl", 1)],
    )
    commands = [
        "sessions",
        "prompts",
        "secrets",
        "search see",
        "search first",
        "usage --by session",
    ]
    outputs = [
        cli(*command.split(), *form).out for command in commands for form in ((), ["--json"])
    ]
    outputs += [
        cli("show", script.session, "--format", f).out for f in ("text", "markdown", "html")
    ]
    assert not [output for output in outputs if secret[-12:] in output or secret[4:16] in output]
    assert "2 secrets masked" in outputs[-1]
    assert secret in cli("show", script.session, "--reveal").out
    assert not any(secret.encode() in file.read_bytes() for file in home.cache.iterdir())


@pytest.mark.parametrize(
    "text",
    [
        "DB_PASSWORD={}",
        "api_key: '{}'",
        '"accessToken": "{}"',
        "client_secret = {}",
        "?token={}&page=2",
        "X-Api-Key: {}",
        "encryptionKey: {}",
        '{{"key": "{}"}}',
        "?key={}",
        'token_value   = "{}"',
        'API_KEY: str = b"{}"',
        'os.environ["API_KEY"] = "{}"',
        "'password' => '{}',",
        "apiKey := `{}`",
        "**API key:** {}",
        "<password>{}</password>",
        "deploy --api-key {} now",
        "deploy --token {} now",
        "ENV API_KEY {}",
        "authorization: bearer {}",
        "API_\x1b[01;31m\x1b[KKEY\x1b[m\x1b[K={}",
        '\x1b[1;34m"password"\x1b[0m: \x1b[0;32m"{}"\x1b[0m',
        '{{\\"apiKey\\":\\"{}\\"}}',
    ],
)
def test_assignments_of_random_values_are_secrets(home, cli, text):
    home.session(text.format(value := letters(24)))
    assert [leak["value"] for leak in cli.rows("secrets", "--reveal")] == [value]


@pytest.mark.parametrize(
    "text",
    [
        "https://blog.dev/task-management-for-small-teams-in-2026-and-beyond",
        "sk-learn-compatible-estimators-for-time-series-2024",
        "AWS_ACCESS_KEY_ID=AKIAIOSFODNN7" + "EXAMPLE",
        "ANTHROPIC_API_KEY=sk-ant-api03-" + "x" * 40,
        "API_KEY=your-api-key-goes-here-123",
        "TOKEN=${GITHUB_TOKEN} PASSWORD=$DB_PASSWORD_2",
        "access_token = fetchAccessTokenV2(client)",
        "SECRET_KEY = settings.DJANGO_SECRET_KEY",
        "postgres://user:password@localhost redis://:${PASS}@host http://localhost:8080/@me",
        f"PUBLIC_KEY={letters(40)} nextPageToken: {letters(40)} SECRET_ID={letters(30)}",
        f'key: {letters(40, HEX)} the key {letters(30)} "keywords": "{letters(30)}"',
        f"{letters(50)}/{AWS_KEY}+{letters(50)} {letters(9)}{AWS_KEY}",
        "-----BEGIN PRIVATE" + " KEY-----\n...\n-----END PRIVATE KEY-----",
        base64.b64encode(random.Random(1).randbytes(3_000_000)).decode(),
    ],
    ids=lambda text: text[:20],
)
def test_look_alikes_raise_no_alarm(text):
    assert list(find_secrets(text)) == []


def test_a_quoted_value_may_hold_any_punctuation():
    value = f"{letters(9)}(&x=){letters(30, seed=2)}"
    assert [secret.value for secret in find_secrets(f"SECRET_KEY = '{value}'")] == [value]


@pytest.mark.parametrize("quote", ["", "'"])
def test_keys_of_letters_digits_and_punctuation_are_masked_whole(quote):
    alphabet = "abcdefghijklmnopqrstuvwxyz0123456789!@#$%^&*(-_=+)"
    values = [letters(50, alphabet, seed) for seed in range(100)]
    text = "".join(f"SECRET_KEY={quote}{value}{quote}\n" for value in values)
    assert [secret.value for secret in find_secrets(text)] == values


def test_a_value_that_is_named_once_is_found_and_masked_where_it_stands_bare(home, cli):
    value = letters(24)
    script = home.script().prompt("Go").bash(f"mysql -p{value}", "ok")
    home.save(script.bash("cat .env", f"DB_PASSWORD={value}"))
    other = home.session(f"Try {value}", days_ago=3)
    (leak,) = cli.rows("secrets")
    assert {(place["file"], place["line"]) for place in leak["places"]} >= {
        (script.path, 2),
        (script.path, 5),
        (other.path, 1),
    }
    assert value[4:] not in cli("show", script.session).out


def test_a_tools_summary_keeps_the_name_that_gives_a_secret_away():
    call = Part(Role.CALL, "", "mcp__db__login", data={"password": (value := letters(24))})
    assert value[4:] not in Masker()(describe(call, None).subject)


def test_no_cut_shows_part_of_a_secret():
    text, mask = f"a {AWS_KEY} b\n{PEM}\nPASSWORD={letters(20, seed=99)} c", Masker()
    pieces = {
        secret[at : at + 6]
        for secret in (AWS_KEY, *PEM_LINES, letters(20, seed=99))
        for at in range(14)
    }
    for start in range(0, len(text), 7):
        shown = mask(text, start, start + 40)
        assert not any(piece in shown for piece in pieces), shown


def test_a_private_key_is_one_secret_however_it_is_quoted():
    numbered = "\n".join(f"{n}\t{line}" for n, line in enumerate(PEM.split("\n"), 1))
    forms = PEM, numbered, json.dumps(PEM), PEM.replace("\n", "\n+"), PEM.rpartition("\n")[0]
    assert {secret.value for form in forms for secret in find_secrets(form)} == {"".join(PEM_LINES)}


def test_every_place_is_listed_with_its_fate(home, cli):
    script = home.script(days_ago=10).prompt("Look").read(".env", AWS_KEY)
    home.save(script)
    side = [f"{script.path[:-6]}/tool-results/a.txt", f"file-history/{script.session}/a@v1"]
    side += ["paste-cache/a.txt", "plans/a.md", f"{script.path}.superseded-1"]
    for path in side:
        home.put(path, f"one\n{AWS_KEY}\n")
    with (home.root / script.path).open("ab") as file:
        file.write(f'{{"torn": "{AWS_KEY}\n{{"unfinished": "\\n{AWS_KEY} '.encode())
    home.put("history.jsonl", encode({"display": AWS_KEY}))
    cli("keep", script.session)
    (leak,) = cli.rows("secrets")
    found = {(p["file"], p["line"], p["kept"]): p["swept_from"] for p in leak["places"]}
    in_store = {(path, 2, False) for path in side} | {(script.path, n, False) for n in (3, 4, 5)}
    assert {place for place, swept in found.items() if swept} == in_store
    assert {("history.jsonl", 1, False), (script.path, 3, True), (side[0], 2, True)} < found.keys()
    assert leak["places"][0]["how"] == "returned by Read"
    assert cli("secrets").out.startswith("⚠ Rotate")
