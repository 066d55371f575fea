"""The ways to get from a name to its value. A new syntax is one more entry."""

from typing import NamedTuple

from claude_tui.secret_rules.names import Strength
from claude_tui.secret_rules.patterns import NEXT_LINE, QUOTE, SPACES


class Link(NamedTuple):
    pattern: str  # from the end of the name up to the value
    name: str = ""  # a pattern that the name must hold
    before: str = ""  # a pattern for the end of what precedes the name on its line
    is_literal: bool = False  # whether the value cannot be code or prose
    strength: Strength | None = None  # instead of the name's own


_CLOSE = rf"{QUOTE}? \]? \*{{0,2}}"  # the end of "name", env["name"] or **name**
_EQUALS = r"""=(?![=>][ "'])"""
_OPERATOR = r"(?: => | [:?+=!]?==? | \|\|= | <- | :-(?=\w) | :(?!:) | ： )"
_ASSIGN = rf"{_CLOSE} {SPACES} {_OPERATOR} (?:\*\*(?=[ ]))? {SPACES}"
_YAML_TAG = r"(?: (?:!!|&)[a-z_-]{2,30}[ ] )"
_TYPE = r"(?: :[ ]?[&\w.\[\]<>?' |]{3,24}? | [ ](?:string|\[\]byte) | \[\d*\] )"
# A call that leaves a literal as it is, or is given the real password.
_WRAPPER = rf"""
    (?: (?:new[ ])?
        (?: \[\]byte | String(?:::from)? | Secret\w* | Some | md5 | crypt | bytes\.fromhex
          | Buffer\.from )
        \( (?={QUOTE}) )
"""
_SPACE_OR_LINE = rf"{SPACES} (?:{NEXT_LINE})?"
_ALONE_ON_ITS_LINE = r"(?= \S{1,100}(?:\r?\n|\Z) | \S{100} )"
# A YAML block, a list item or a Markdown fence.
_BLOCK_START = rf"(?:[|>(\\\[]-?)? (?:{NEXT_LINE}){{1,2}} (?: -[ ] | ```\w*\n )?"
_OTHER_FIELD = rf"(?: (?:type|description|sensitive) [^\n]{{1,80}}? (?:[ ]|{NEXT_LINE}) )"
# `content` is HTML's. As a field, it holds a message.
_VALUE_NAME = r"(?i: (?:parameter)?value | default | content(?==) )"
_VALUE_FIELD = rf"{QUOTE}? {_VALUE_NAME} {QUOTE}? {SPACES} [:=] {SPACES}"
_VALUE_OPTION = r"[ ](?: --body | -b | --value | --secret-string )[ =]"
# for the staging database
_WHOSE = r"(?: [ ](?i: for | of | to | on | in | I | we | you ) (?:[ ]\S{1,40}){1,5}? | [ ]here )"
_VERB = r"""
    (?: [ ](?: is | was | to | as | = | (?:will|should)[ ]be ) | [’']s | ,?[ ](?:it[’']s|use) )
    (?: [ ](?: now | still | just | (?:set|reset|changed)[ ]to ) )?
"""
# (read only):   [None]:   <<<   →
_ASIDE = r"(?: [ ][(\[][^()\n]{1,30}[)\]]: | [ ]<<< | [ ][-–—→] | [ ]-> )"

_LINKING_WORD = r"""
    (?i: for | of | to | on | in | i | we | you | is | are | was | as | will | should | or
       | here | string | default )\b
"""
_MORE_SQL_COLUMNS = r"[\w, ]{0,120} \)[ ]?(?i:values)"
# What often follows a name and leads to no value. Ruling it out at once spares most of the work.
NO_LINK = rf"""
    (?: [./;{{}}]                                   # auth.go
      | (?!{_MORE_SQL_COLUMNS}) (?: \) | ,[ ](?!it|use) )    # find(key)   token, err
      | \( (?![\\"'`] | [\w.]+,)                    # Key(id)
      | [ ]?\+ (?!=)                                # key + suffix
      | , (?: \\n | \n )                            # the end of an argument
      | :[ ]Test[A-Z]                               # --- PASS: TestLogin
      | [ ] (?!{_LINKING_WORD}) [A-Za-z][a-z]{{0,8}} [.,:)]? (?: \s | \\n )  # token expires
    )
"""

# The first link that leads to a secret wins.
LINKS = (
    # DB_PASSWORD=value   --password=value
    Link(_EQUALS, name=r"^[A-Z0-9_]+$ | ^-", is_literal=True),
    # db.password=value at the start of a line   ?token=value   ;Pwd=value
    Link(_EQUALS, before=r"^ | \d[\t→] | [?&;]", name=r"^(?!this\.|self\.)", is_literal=True),
    # Authorization: Basic value
    Link(rf"(?:{_ASSIGN} | {QUOTE},[ ]) {QUOTE}? [A-Za-z][\w-]{{2,15}}[ ]", name="(?i:auth)"),
    # auth=("user", "value")   SetBasicAuth("user", "value")
    Link(
        rf"(?:{_ASSIGN})? [(\[] [^,()\n]{{1,60}} ,[ ]? (?={QUOTE})",
        name="(?i:auth|credentials?)$",
        strength=Strength.PASSWORD,
    ),
    # password: str = "value"
    Link(rf"{_TYPE} [ ]?=[ ]? {_WRAPPER}? (?=b?{QUOTE})"),
    # password: value   "password": "value"   token := []byte("value")   keys: ["value"]
    Link(rf"{_ASSIGN} (?: {_WRAPPER} | {_YAML_TAG} | \[(?={QUOTE}) )?"),
    # password: |   with the value on the next line
    Link(rf"{_ASSIGN} {_BLOCK_START} {_ALONE_ON_ITS_LINE}"),
    # name: DB_PASSWORD, value: value   key="ApiKey" value="value"   variable "token" { default =
    Link(rf"{QUOTE}? [ ]?[,:{{]? {_SPACE_OR_LINE} {_OTHER_FIELD}{{0,2}} {_VALUE_FIELD}"),
    # <key>Password</key> <string>value</string>   <setting name="Token"> <value>value</value>
    Link(rf"(?: </\w+> | {QUOTE}[^<>\n]{{0,60}}> ) {_SPACE_OR_LINE} <(?i:value|string)>"),
    # <password>value</password>   <entry key="token">value</entry>
    Link(
        rf"{QUOTE}? (?:[ ][\w:]+=[^<>\n]{{2,120}})? > {_SPACE_OR_LINE} (?:<!\[CDATA\[)?",
        before=r"<[^<>/]*",
    ),
    # getenv("API_KEY", "value")
    Link(rf"{QUOTE}, {_SPACE_OR_LINE} (?={QUOTE})", before=rf"\([ ]? {QUOTE}"),
    # ["password", "value"]
    Link(rf"{QUOTE},[ ]? (?={QUOTE}\S{{1,100}}\])", before=rf"\[ {QUOTE}"),
    # ["--password", "value"], and the same as lines of a list
    Link(rf"{QUOTE}, {_SPACE_OR_LINE} | {QUOTE}? {NEXT_LINE} (?: -[ ] | \w+:[ ] )?", name="^--"),
    # setPassword("value")   env.TOKEN || "value"
    Link(rf"(?: \( | {QUOTE}?[)\]]? [ ](?: \|\| | \?\? | \?: | or )[ ] ) (?={QUOTE})"),
    # | API_KEY | value |
    Link(rf"{_CLOSE} [ ]{{1,60}} [|│] {SPACES}"),
    # API_KEY,value
    Link(rf"{QUOTE}? , {_ALONE_ON_ITS_LINE}", before=rf"(?: ^ | [\t→] ) {QUOTE}?"),
    # gh secret set TOKEN --body value
    Link(rf"{QUOTE}? (?:[ ]--[\w-]+[ ]\S{{1,60}}){{0,2}} {_VALUE_OPTION}"),
    # the credentials are user / value
    Link(
        rf"(?:{_ASSIGN} | [ ]are:?[ ]) [\w.@-]{{2,40}}[ ]/[ ]",
        name="(?i:cred|pass)",
        strength=Strength.PASSWORD,
    ),
    # AUTH default value
    Link(r"[ ][a-z]{3,20}[ ]", name="^AUTH$"),
    # the password for staging is value
    Link(rf"{_CLOSE} (?: {_WHOSE}? {_VERB} :? | {_WHOSE} : | {_ASIDE} ) [ ]"),
    # --token value   requirepass value   WITH PASSWORD 'value'   use the token value
    Link(rf"{_CLOSE} [ \t]{{1,60}}"),
)
