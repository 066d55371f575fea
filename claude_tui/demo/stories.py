"""The demo's invented conversations."""

import string
from typing import NamedTuple

from claude_tui.demo.script import Script

CART = '''from decimal import Decimal


class Cart:
    """The items that a customer means to buy."""

    def __init__(self, items: list[Item]) -> None:
        self.items = items

    def total(self) -> Decimal:
        return sum(item.price * item.count for item in self.items)
'''
PLAN = """# Discount codes

1. Add a `discounts` table: code, percentage, last day.
2. Apply the code in `Cart.total()`, **before** rounding.
3. Refuse expired codes with a clear message.
"""
_FIXED = """The total was summed without rounding, so thirds of a cent leaked into invoices.

```python
def total(self) -> Decimal:
    return sum(self.lines(), Decimal()).quantize(CENT)
```

| Cart | Before | Now |
|---|---|---|
| 3 × 3.333 | 9.999 | **10.00** |
| empty | `0` | `0.00` |

All 48 tests pass. The client's `List<Money>` needs no change."""


class Chore(NamedTuple):
    title: str
    prompt: str
    file: str
    finding: str


CHORES = [
    Chore(
        "Migrate to Postgres",
        "Move the orders table to Postgres",
        "db/orders.py",
        "The dates were stored as text",
    ),
    Chore(
        "Speed up the search page",
        "Why does search take two seconds?",
        "search.py",
        "Each row ran a query of its own",
    ),
    Chore(
        "Retry failed webhooks",
        "Webhooks get lost when the receiver is down",
        "hooks.py",
        "A timeout counted as delivered",
    ),
    Chore(
        "Tidy the settings module",
        "Split the settings by environment",
        "settings.py",
        "Three values were set twice",
    ),
    Chore(
        "Fix the flaky upload test",
        "test_upload fails about once in ten runs",
        "upload.py",
        "Two tests shared one folder",
    ),
    Chore(
        "Add CSV export",
        "Let people download the list as CSV",
        "export.py",
        "Commas in names need quoting",
    ),
    Chore(
        "Upgrade the web framework",
        "Upgrade to the next major version",
        "app.py",
        "Two middleware hooks were renamed",
    ),
    Chore(
        "Explain the cache",
        "How does the cache decide what to evict?",
        "cache.py",
        "It evicts by age, not by use",
    ),
    Chore(
        "Handle time zones in reports",
        "The daily report is off by a day in Sydney",
        "report.py",
        "Days were cut at UTC midnight",
    ),
    Chore(
        "Paginate the audit log",
        "The audit page loads every row at once",
        "audit.py",
        "Nothing limited the query",
    ),
    Chore(
        "Shrink the container image",
        "Why is the image over a gigabyte?",
        "build.py",
        "The build tools were left in",
    ),
]
_FOLLOW_UPS = (
    "Add a test for that",
    "Does anything else depend on it?",
    "Run everything once more",
    "Update the changelog",
    "Make the error message clearer",
)
_VERBS = ("load", "check", "merge", "count")
_WORDS = ("order", "batch", "entry", "record", "limit", "cursor", "window", "source", "total")


def _module(script: Script, functions: int) -> str:
    pick = script.random.choice
    return "\n\n".join(
        f"def {pick(_VERBS)}_{pick(_WORDS)}({(name := pick(_WORDS))}):\n"
        f"    if not {name}:\n        return None\n"
        f"    return [item.{pick(_WORDS)} for item in {name}[:{script.random.randint(2, 90)}]]\n"
        for _ in range(functions)
    )


def test_log(script: Script, count: int) -> str:
    names = (f"tests/test_{script.random.choice(_WORDS)}.py::test_{n} PASSED" for n in range(count))
    return "\n".join((*names, f"{count} passed"))


def chore_turn(script: Script, chore: Chore, prompt: str, scale: int = 1) -> None:
    chance = script.random
    script.prompt(prompt).attach("task_reminder", content=[], itemCount=0)
    script.reply(f"I'll start with `{chore.file}`.", thinking=f"The place to look is {chore.file}.")
    for _ in range(chance.randint(1, 3)):
        script.read(chore.file, _module(script, chance.randint(4, 30) * scale))
    script.edit(chore.file, "        return None", "        return []", chance.randint(3, 40))
    if chance.random() < 0.3:
        script.bash(
            "pytest -q", "FAILED tests/test_order.py::test_empty - TypeError: not iterable", 1
        )
    script.bash("pytest -v", test_log(script, chance.randint(5, 40) * scale))
    script.reply(
        f"{chore.finding}. That is mended in `{chore.file}`, and the tests pass."
    ).end_turn()
    script.note("last-prompt", lastPrompt=prompt, leafUuid=script.parent)


def follow_up(script: Script, chore: Chore, scale: int = 1) -> None:
    chore_turn(script, chore, script.random.choice(_FOLLOW_UPS), scale)


def chore_session(script: Script, chore: Chore) -> None:
    scale = script.random.choice((1, 1, 2, 4, 9))
    chore_turn(script, chore, chore.prompt, scale)
    script.note("ai-title", aiTitle=chore.title)
    for _ in range(script.random.randint(0, 5)):
        script.time += script.random.uniform(30, 900)
        follow_up(script, chore, scale)


def cart_session(script: Script) -> Script:
    """The session that the demo goes on writing. Gives its subagent."""
    script.prompt("The cart total is sometimes a cent off. Find out why and fix it.")
    script.note("ai-title", aiTitle="Fix the cart total")
    script.reply("I'll look at how the total is computed.", thinking="Probably rounding.")
    agent = script.subagent(
        "survey the money code", "List where prices are added up.", "Only `Cart.total`."
    )
    agent.bash("grep -rn price src", "src/cart.py:11:  item.price * item.count").reply(
        "Only `Cart.total`."
    )
    script.read("src/cart.py", CART)
    script.bash(
        "pytest tests/test_cart.py", "AssertionError: Decimal('9.999') != Decimal('10.00')", 1
    )
    old = "        return sum(item.price * item.count for item in self.items)"
    script.edit(
        "src/cart.py", old, "        return sum(self.lines(), Decimal()).quantize(CENT)", 11
    )
    script.bash("pytest -q", "48 passed in 0.61s").reply(_FIXED).end_turn()
    return agent


def discount_session(script: Script, spill: str) -> None:
    """Has one of nearly every kind of item."""
    script.mode, script.slug = "plan", "calm-counting-heron"
    script.note("permission-mode", permissionMode="plan").prompt("Plan discount codes for the shop")
    options = [
        {"label": "Percent", "description": "10% off"},
        {"label": "Fixed", "description": "5 € off"},
    ]
    asked = {"questions": [{"question": "Which kind of discount?", "options": options}]}
    script.tool(
        "AskUserQuestion", asked, "Answered.", {"answers": {"Which kind of discount?": "Percent"}}
    )
    script.tool("ExitPlanMode", {"plan": PLAN}, "The plan is approved.")
    script.mode = "acceptEdits"
    states = {
        "Add the table": "completed",
        "Apply the code": "in_progress",
        "Refuse old codes": "pending",
    }
    script.tool(
        "TodoWrite", {"todos": [{"content": k, "status": v} for k, v in states.items()]}, "Noted."
    )
    script.tool(
        "Write", {"file_path": f"{script.cwd}/src/discount.py", "content": CART[:28]}, "Created."
    )
    script.attach("queued_command", prompt="Codes should ignore letter case", commandMode="prompt")
    stub = f"<persisted-output>\nOutput too large. Full output saved to: {spill}\n\nPreview:\n"
    script.tool(
        "Bash", {"command": "pytest -v"}, f"{stub}{test_log(script, 2)}\n</persisted-output>"
    )
    script.tool(
        "mcp__tracker__create_issue",
        {"title": "Expire old codes", "labels": ["shop"]},
        "Created SHOP-12",
    )
    script.attach("hook_success", hookName="PostToolUse:Write", content="2 files formatted")
    script.reply("Discount codes work, whatever their case.").end_turn()
    before = script.parent
    script.prompt("Call them vouchers").reply("Renamed to vouchers.")
    script.parent = before
    script.prompt("Call them coupons")
    script.link(
        "system",
        subtype="api_error",
        error={"status": 529, "message": "Overloaded"},
        retryAttempt=1,
    )
    script.reply("Renaming them to").user(
        [{"type": "text", "text": "[Request interrupted by user]"}]
    )
    script.shell("git status --short", " M src/cart.py\n?? src/discount.py")
    script.command("/rename", "Add discount codes", "Session renamed to: Add discount codes")
    script.note("custom-title", customTitle="Add discount codes")
    script.compact("Discount codes were planned and built. They are now called coupons.")
    image = {
        "type": "image",
        "source": {"type": "base64", "media_type": "image/png", "data": "iVBO" * 4000},
    }
    script.user([{"type": "text", "text": "The field looks cramped here"}, image]).log(
        "The field looks cramped here"
    )
    script.reply("I gave it the width of the card.").end_turn().note(
        "cost-state", totalCostUSD=0.71
    )


def leak_session(script: Script) -> str:
    """Gives the file that leaks. Its keys are made of random letters."""
    key = "AKIA" + "".join(script.random.choices(string.ascii_uppercase + "234567", k=16))
    password = "".join(script.random.choices(string.ascii_letters + string.digits, k=18))
    settings = f"AWS_ACCESS_KEY_ID={key}\nDATABASE_URL=postgres://shop:{password}@db.internal/shop\nREGION=eu-west-1\n"
    script.prompt("The deploy cannot reach the bucket").note("ai-title", aiTitle="Debug the deploy")
    script.read(".env", settings).edit(".env", "REGION=eu-west-1", "REGION=eu-central-1", 3)
    backup = {"backupFileName": "5f0c2a9e41d7b386@v1", "version": 1}
    script.note("file-history-delta", trackingPath=".env", backup=backup)
    script.reply("The region was wrong. The deploy reaches the bucket now.").end_turn()
    return settings
