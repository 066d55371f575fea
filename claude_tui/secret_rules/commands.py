"""Finds passwords that a command or a statement takes without naming them."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from claude_tui.secret_rules.names import Strength
from claude_tui.secret_rules.patterns import QUOTE, compiled
from claude_tui.secret_rules.rule import LEAD, REACH, Rule
from claude_tui.secret_rules.secret import Secret
from claude_tui.secret_rules.values import secret_at

_KIND = "password in a command"


class Argument(NamedTuple):
    anchors: tuple[str, ...]
    pattern: str  # from the anchor up to the password
    programs: str = ""  # one of these must stand earlier in the same command
    is_literal: bool = True  # whether even a word is a password here
    gate: str = ""  # for an anchor that is common


_USER = rf"{QUOTE}? [\w.@$\\{{}}+/-]{{0,64}}"
_NO_OPTION = r"(?!--?[A-Za-z-]+(?!\S))"
_READS_A_PASSWORD = r"""
    (?: -stdin | --with-token | sudo[ ]-S | chpasswd | secret[ ](?:set|put|create) )
"""
_ECHO_OPTION = rf"(?: (?: -n | {QUOTE}%s(?:\\n)?{QUOTE} )[ ] )?"
_END_OF_PROGRAM = r"(?!(?<=\w)[\w/-])"  # not `login-page` or `mysql/data`
_SQL_PLUGIN = r"(?: [ ](?i:with)[ ]\w+ )?"

_ARGUMENTS = (
    # mysql -ppassword
    Argument(
        (" -p",),
        r"[ ]-p(?!\s)",
        r"mysql\w* | mariadb[\w-]* | 7za? | unrar | sshpass",
        gate=r"[ ]-p\S",
    ),
    # docker login -p password, but not a port or the next option
    Argument(
        (" -p",),
        rf"[ ]-p[ ] {_NO_OPTION} (?!\d+(?::\d+)?(?!\S))",
        r"sshpass(?![ ].*\bssh\b) | login | twine | cqlsh | (?<!run[ ])mongo[a-z]*",
        is_literal=False,
        gate="(?<!mkdir)",
    ),
    # Other programs' own letters for a password, or for `user:password`.
    Argument((" -N ",), r"[ ]-N[ ]", r"ssh-keygen"),
    Argument((" -P ",), r"[ ]-P[ ]", r"sqlcmd | bcp | mosquitto_\w+ | ipmitool | (?:un)?zip"),
    Argument((" -a ",), r"[ ]-a[ ]", r"(?:redis|valkey|keydb)-(?:cli|benchmark)"),
    Argument((" -a ",), rf"[ ]-a[ ] {_USER} :", r"https?[ ] | xh"),
    Argument(
        (" -w ",),
        rf"[ ]-w[ ] {_NO_OPTION}",
        r"ldap[a-z]+ | add-\w+-password",
        gate=r"[ ]-w[ ][^.]",
    ),
    Argument((" -k ",), r"[ ]-k[ ]", r"openssl"),
    Argument((" -U ",), rf"[ ]-U[ ] {_USER} %", r"smbclient | rpcclient"),
    # curl -u user:password
    Argument(
        (" -u", " -su ", "-user"), rf"(?:[ ]-s?u[ ]?|-user[ =]) {_USER} :", r"curl | wget | lftp"
    ),
    # curl -u token:
    Argument((" -u",), rf"[ ]-u[ ] {QUOTE}? (?=[\w-]{{20,}}:(?!\w))", "curl", is_literal=False),
    # htpasswd -b file user password
    Argument(("pass",), r"passwd[ ]-(?=\w*b) (?: \w*n\w* | \w+[ ]\S+ ) [ ]\S+[ ]", gate="passwd"),
    # rabbitmqctl add_user name password
    Argument(("mqctl ",), r"mqctl[ ](?:add_user|change_password)[ ]\S+[ ]"),
    # echo password | docker login --password-stdin
    Argument(
        ("echo ", "printf "),
        rf"""
            (?:echo|printf)[ ] {_ECHO_OPTION}
            (?=\S{{1,200}}[ ]?\|[^|\n]{{0,120}}{_READS_A_PASSWORD})
            (?: {_USER} : (?=.{{1,200}}chpasswd) )?
        """,
        gate=r"\w+[ ](?:\S{1,400}[ ]){0,2}\S{0,400}\|",  # a pipe within three words
    ),
    # ConvertTo-SecureString "password"
    Argument(("SecureString ",), rf"SecureString[ ] (?:-String[ ])? (?={QUOTE})"),
    # CREATE USER app IDENTIFIED BY 'password'
    Argument(
        ("IDENTIFIED ", "identified "),
        rf"(?i:identified){_SQL_PLUGIN} [ ](?i:by)[ ]",
        is_literal=False,
    ),
    # smtp.login("user", "password")
    Argument(("ogin(",), rf"ogin\( [^,()\n]{{1,60}} ,[ ]? (?={QUOTE})", is_literal=False),
    # mysqli_connect("host", "user", "password")   getConnection(url, "user", "password")
    Argument(
        ("onnect(", "onnection("),
        rf"\w+\( (?: [^,()\n]{{1,120}} ,[ ]? ){{2}} (?={QUOTE})",
        is_literal=False,
    ),
    # ACL SETUSER name on >password
    Argument((" on >",), r"[ ]on[ ]>", r"SETUSER | setuser | user"),
    # SET PASSWORD FOR app = 'password'
    Argument(
        ("SET PASSWORD ",),
        r"""SET[ ]PASSWORD[ ] (?:FOR[ ]\S{1,80}[ ]?)? (?:=[ ]?)? (?:PASSWORD\()? (?=['"])""",
    ),
)


def _command_before(text: str, position: int) -> str:
    """The words of the command that a position is in, across continued lines."""
    lead = text[max(0, position - LEAD) : position + 2].replace("\\\n", " ")
    for separator in ("\n", " | ", " && ", "; "):
        lead = lead.rpartition(separator)[2]
    return lead


def _find_argument(argument: Argument, text: str, anchor: int) -> Iterator[Secret]:
    opening = compiled(argument.pattern).match(text, anchor, anchor + REACH)
    if not opening:
        return
    program = rf"\b(?:{argument.programs}) {_END_OF_PROGRAM}"
    if argument.programs and not compiled(program).search(_command_before(text, anchor)):
        return
    if secret := secret_at(text, opening.end(), _KIND, Strength.PASSWORD, argument.is_literal):
        yield secret


def _rule_for(argument: Argument) -> Rule:
    return Rule(argument.anchors, partial(_find_argument, argument), gate=argument.gate)


RULES = tuple(map(_rule_for, _ARGUMENTS))
