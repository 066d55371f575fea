import base64
import json
import random
import re
import string

import pytest

from claude_tui.secret_rules import Secret, find_secrets
from claude_tui.secret_rules.vendor_table import VENDOR_KINDS
from tests.secret_rules.forms import (
    ALNUM,
    ALPHABETS,
    HARMLESS,
    HEX,
    KEY_FORMS,
    PASSWORD_FORMS,
    PEM,
    PEM_LINES,
    PLANTED,
    generated_values,
)
from tests.support import AWS_KEY, SHARED, letters, needs_shared

CHOSEN = ["Winter2031!", "Tr0ub4dor", "hunter22", "P@ssw0rd!x", "Pa$$word1", "MyDogRex2019"]


def values_in(text):
    return [secret.value for secret in find_secrets(text)]


def is_covered(form, value):
    start = form.index("VALUE")
    secrets = find_secrets(form.replace("VALUE", value))
    return any(s.start <= start and s.end >= start + len(value) for s in secrets)


def test_every_vendor_is_planted():
    assert PLANTED.keys() >= VENDOR_KINDS


@pytest.mark.parametrize("form", PASSWORD_FORMS + KEY_FORMS)
def test_a_generated_value_is_found_exactly(form):
    for seed in range(5):
        for value in generated_values(seed):
            assert values_in(form.replace("VALUE", value)) == [value]


@pytest.mark.parametrize("form", PASSWORD_FORMS)
def test_a_password_that_a_person_chose_is_found(form):
    for value in CHOSEN:
        assert values_in(form.replace("VALUE", value)) == [value]


@pytest.mark.parametrize("alphabet", ALPHABETS)
@pytest.mark.parametrize(
    ("form", "least"),
    [
        ("DB_PASSWORD=VALUE", 499),
        ('DB_PASSWORD="VALUE"', 499),
        ("DB_PASSWORD='VALUE'", 499),
        ("password: VALUE", 480),
        ("API_TOKEN=VALUE", 480),
        ("the password is VALUE", 475),
    ],
)
def test_random_passwords_are_covered_whole_in_any_alphabet(form, least, alphabet):
    values = [letters(16, ALPHABETS[alphabet], seed) for seed in range(500)]
    assert sum(is_covered(form, value) for value in values) >= least


@pytest.mark.parametrize("symbol", string.punctuation)
def test_a_password_may_start_or_end_with_any_symbol(symbol):
    for form in ("DB_PASSWORD=VALUE\nPORT=1", 'DB_PASSWORD="VALUE"\nPORT=1'):
        assert is_covered(form, symbol + letters(15))
        assert is_covered(form, letters(15) + symbol)


@pytest.mark.parametrize("length", [150, 156, 158, 160, 161, 320, 5000, 100_000])
@pytest.mark.parametrize("form", ["TOKEN=VALUE\nPORT=1", '{"token": "VALUE", "port": 1}'])
def test_a_long_value_keeps_no_tail(form, length):
    value = letters(length, ALPHABETS["common symbols"])
    assert values_in(form.replace("VALUE", value)) == [value]


@pytest.mark.parametrize(
    "form",
    ["DB_PASSWORD=sunshine", "passphrase: 'plum harbour violin'", "SMTP_PASS=qkzv mwpa xrtu bnjd"],
)
def test_words_count_where_they_can_only_be_a_password(form):
    assert len(values_in(form)) == 1


@pytest.mark.parametrize("text", HARMLESS)
def test_code_placeholders_and_test_values_raise_no_alarm(text):
    assert values_in(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "AWS_ACCESS_KEY_ID=AKIAIOSFODNN7" + "EXAMPLE",
        "ANTHROPIC_API_KEY=sk-ant-api03-" + "x" * 40,
        f"PUBLIC_KEY={letters(40)} nextPageToken: {letters(40)} SECRET_ID={letters(30)}",
        f'restored from key: build-linux-{letters(40, HEX)} "keywords": "{letters(30)}"',
        f"{letters(50)}/{AWS_KEY}+{letters(50)} {letters(9)}{AWS_KEY}",
        "-----BEGIN PRIVATE" + " KEY-----\n...\n-----END PRIVATE KEY-----",
        base64.b64encode(random.Random(1).randbytes(3_000_000)).decode(),
    ],
    ids=lambda text: text[:20],
)
def test_random_look_alikes_raise_no_alarm(text):
    assert values_in(text) == []


def test_a_private_key_is_one_secret_however_it_is_quoted():
    numbered = "\n".join(f"{n}\t{line}" for n, line in enumerate(PEM.split("\n"), 1))
    forms = PEM, numbered, json.dumps(PEM), PEM.replace("\n", "\n+"), PEM.rpartition("\n")[0]
    assert {value for form in forms for value in values_in(form)} == {"".join(PEM_LINES)}


def test_a_vendors_key_keeps_its_kind_after_a_name():
    (secret,) = find_secrets(f"GITHUB_TOKEN=ghp_{letters(36)}")
    assert (secret.kind, secret.masked) == ("GitHub token", f"ghp_••••••••{letters(36)[-3:]}")


def test_the_secret_beside_an_aws_key_id_is_found():
    assert values_in(f"{AWS_KEY},{letters(40)}") == [AWS_KEY, letters(40)]


def test_every_row_of_a_password_column_is_found():
    passwords = [letters(14, seed=seed) for seed in range(50)]
    rows = "".join(f"bot,{password},admin\n" for password in passwords)
    assert values_in(f"user,password,role\n{rows}") == passwords


@pytest.mark.parametrize("alphabet", ALPHABETS)
def test_nearly_all_random_passwords_are_distinctive(alphabet):
    values = [letters(12, ALPHABETS[alphabet], seed) for seed in range(500)]
    assert sum(Secret("assigned secret", 0, 0, value).is_distinctive for value in values) >= 480


@pytest.mark.parametrize(
    "value", ["postgres", "Winter2031!", "administrator", "shop_production", letters(9)]
)
def test_words_and_short_values_are_not_distinctive(value):
    assert not Secret("assigned secret", 0, 0, value).is_distinctive


def test_secrets_come_in_order_and_apart_in_any_jumble():
    pieces = [*PASSWORD_FORMS, *KEY_FORMS, *HARMLESS, *PLANTED.values(), *"\"'`\\\n ="]
    for seed in range(200):
        chance = random.Random(seed)
        cut = [piece[chance.randrange(len(piece)) :] for piece in chance.sample(pieces, 30)]
        text = "".join(cut).replace("VALUE", letters(16, ALPHABETS["printable"], seed))
        position = 0
        for secret in find_secrets(text):
            assert position <= secret.start < secret.end <= len(text)
            position = secret.end


@needs_shared
def test_the_shared_forms_are_covered():
    alphabets = {"alnum": ALNUM, "hex": HEX, "base64": ALNUM + "+/", "upper": ALNUM[26:52]}

    def filled(text):
        return re.sub(r"<(\w+) (\d+)>", lambda m: letters(int(m[2]), alphabets[m[1]]), text)

    forms = json.loads((SHARED / "stores/secret-forms.json").read_bytes())
    assert [f["name"] for f in forms if not is_covered(filled(f["text"]), filled(f["value"]))] == []
