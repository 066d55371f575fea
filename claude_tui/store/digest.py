"""Records reduced to the numbers that the index keeps. Every record passes here, so it is lean."""

from _blake2 import blake2b  # as hashlib has it, without the time to load OpenSSL
from typing import Any
from zlib import crc32

from claude_tui.clock import QUARTER_HOUR
from claude_tui.store.facts import Facts
from claude_tui.store.parts import CALL_BLOCKS, Role, blocks_of, visible_parts
from claude_tui.store.record_types import DAMAGED, kind_of
from claude_tui.store.usage import usages_of
from claude_tui.store.values import Json, count, mapping, moment, name, number, text

# A row's flags. Plain integers, because an enum costs more than parsing the record.
SHOWN, PROMPT, COMMAND, CALL, RESULT, FAILED, SIDECHAIN, MODE, TITLE, SPEECH, BROKEN = (
    1 << n for n in range(11)
)
# The kinds of event.
PROMPTED, TURN_ENDED, MODE_SET, COMPACTED = range(4)

_LONGEST_PATH = 4096
_LARGEST_LENGTH = 2**32 - 1


def short_hash(value: object) -> int:
    """For ids that are compared within a file. 0 stands for none."""
    return crc32(value.encode()) or 1 if type(value) is str else 0


def long_hash(value: str) -> int:
    """For ids that are compared across the store."""
    digest = blake2b(value.encode("utf-8", "surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def kind_id(kind: str, subtype: str) -> int:
    return short_hash(f"{kind}\n{subtype}")


def _differ(one: object, other: object) -> bool:
    try:
        return one != other
    except RecursionError:  # JSON can nest deeper than Python compares
        return True


class Digest:
    """Takes the records of one stretch of a file, and needs nothing from the stretch before."""

    def __init__(self, file_name: str) -> None:
        self._file_name = file_name  # with its offset, it stands in for a record's missing id
        # (line, offset, length, time, kind, flags, uuid, parent)
        self.rows: list[tuple[int, ...]] = []
        self.tallies: dict[tuple[str, str], list[int]] = {}  # [kind id, records, bytes]
        # Bytes by quarter hour. An undated record goes with the one before it, or under 0.
        self.growth: dict[int, int] = {}
        self.responses: dict[str, tuple[Any, ...]] = {}  # (offset, time, version, flags.., usage)
        self.calls: list[list[Any]] = []  # [id, offset, uuid, time, tool, result, failed, bytes]
        self.late_results: list[tuple[int, int, bool, int]] = []  # their calls lie further back
        self.events: list[tuple[int, int, int, int, object]] = []  # offset, kind, uuid, time, value
        self._found: dict[str, Any] = {}
        self._distinct: dict[str, dict[str, None]] = {}
        self._open_calls: dict[str, list[Any]] = {}
        # Most records repeat these from the one before, and comparing is quicker than reading.
        self._surroundings: tuple[object, ...] = ()
        self._authorship: tuple[object, ...] = ()
        self._report: tuple[object, ...] = ()
        self._origin = ""
        self._started = self._last_time = self._ended = 0.0
        self._prompts = 0

    def facts(self) -> Facts:
        totals = [(kind, tally[1]) for (kind, _), tally in self.tallies.items()]
        damaged = sum(records for kind, records in totals if kind == DAMAGED)
        distinct: dict[str, Any] = {field: list(seen) for field, seen in self._distinct.items()}
        return Facts(
            records=len(self.rows) - damaged,
            damaged=damaged,
            messages=sum(records for kind, records in totals if kind in ("user", "assistant")),
            prompts=self._prompts,
            started=self._started,
            last_time=self._last_time,
            ended=self._ended,
            **self._found,
            **distinct,
        )

    def add(
        self, line: int, offset: int, length: int, record: Json | None, recovered: bool
    ) -> None:
        if record is None:
            kind, flags, time, uuid, parent = (DAMAGED, ""), SHOWN | BROKEN, 0.0, 0, 0
        else:
            get = record.get
            kind, time = kind_of(record), moment(get("timestamp"))
            uuid, parent = short_hash(get("uuid")), short_hash(get("parentUuid"))
            if time:
                self._started = self._started or time
                self._last_time = time
                if time > self._ended:
                    self._ended = time
            around = get("cwd"), get("version"), get("slug"), get("entrypoint")
            if around[0] is not None or around[1] is not None:
                self._note_surroundings(record, around)
            if kind[0] == "assistant":
                flags = self._add_assistant(record, offset, length, uuid, int(time))
            elif kind[0] == "user" and self._is_lone_result(record):
                flags = RESULT | self._add_result(record["message"]["content"][0], offset, length)
            else:
                flags = self._add_other(record, kind, offset, length)
            if get("isSidechain") is True:
                flags |= SIDECHAIN
        if (tally := self.tallies.get(kind)) is None:
            tally = self.tallies[kind] = [kind_id(*kind), 0, 0]
        tally[1] += 1
        if recovered:  # its bytes came in with the damaged line
            tally[2] += length
            self.tallies[DAMAGED, ""][2] -= length
        else:
            tally[2] += length + 1
            quarter = int(self._last_time) // QUARTER_HOUR
            self.growth[quarter] = self.growth.get(quarter, 0) + length + 1
        length = length if length < _LARGEST_LENGTH else _LARGEST_LENGTH
        self.rows.append((line, offset, length, int(time), tally[0], flags, uuid, parent))

    def _note(self, field: str, value: str) -> None:
        if value and len(value) <= _LONGEST_PATH:
            self._distinct.setdefault(field, {})[value] = None

    def _note_first(self, field: str, value: object) -> None:
        if value:
            self._found.setdefault(field, value)

    def _note_last(self, field: str, value: object) -> None:
        if value:
            self._found[field] = value

    def _note_surroundings(self, record: Json, around: tuple[object, ...]) -> None:
        if _differ(around, self._surroundings):
            self._surroundings = directory, version, slug, entrypoint = around
            self._note("directories", text(directory))
            self._note("versions", name(version))
            self._note("slugs", name(slug))
            self._note_first("first_entrypoint", name(entrypoint))
            self._note_last("last_entrypoint", name(entrypoint))
        self._note_last("branch", name(record.get("gitBranch")))

    @staticmethod
    def _is_lone_result(record: Json) -> bool:
        try:
            (block,) = record["message"]["content"]
            return bool(block["type"] == "tool_result")
        except (LookupError, TypeError, ValueError):
            return False

    def _add_result(self, block: Json, offset: int, length: int) -> int:
        call_id, failed = name(block.get("tool_use_id")), block.get("is_error") is True
        if call := self._open_calls.pop(call_id, None):
            call[5:] = offset, failed, length
        else:
            self.late_results.append((long_hash(call_id), offset, failed, length))
        return FAILED if failed else 0

    def _add_assistant(self, record: Json, offset: int, length: int, uuid: int, time: int) -> int:
        message = record.get("message")
        flags = 0
        for block in blocks_of(message.get("content") if type(message) is dict else message):
            kind = block.get("type")
            if kind in CALL_BLOCKS:
                call_id, tool = name(block.get("id")), name(block.get("name"))
                call = [long_hash(call_id), offset, uuid, time, tool, None, False, 0]
                self.calls.append(call)
                self._open_calls[call_id] = call
                flags |= CALL
            elif kind == "text" or kind == "thinking":
                if text(block.get(kind)).strip():
                    flags |= SHOWN | SPEECH if kind == "text" else SHOWN
            elif name(kind).endswith("tool_result"):
                flags |= RESULT | self._add_result(block, offset, length)
            elif kind != "redacted_thinking":
                flags |= SHOWN
        if type(message) is dict:
            self._add_response(record, message, offset, time)
        return flags | FAILED if record.get("isApiErrorMessage") is True else flags

    def _note_authorship(self, authorship: tuple[object, ...]) -> None:
        self._authorship = session, asked_by, fork = authorship
        session, asked_by = name(session), name(asked_by)
        origin = name(mapping(fork).get("sessionId"))
        self._origin = origin or (asked_by if asked_by != session else "")
        self._note_first("session_id", session)
        self._note_first("forked_from", self._origin)

    def _add_response(self, record: Json, message: Json, offset: int, time: int) -> None:
        get = record.get
        authorship = get("sessionId"), get("requestSessionId"), get("forkedFrom")
        if _differ(authorship, self._authorship):
            self._note_authorship(authorship)
        key = text(message.get("id")) or text(get("uuid")) or f"{self._file_name}:{offset}"
        if not _differ(report := (key, message.get("model"), message.get("usage")), self._report):
            return
        self._report = report
        for step, usage in enumerate(usages_of(message)):
            step_key = f"{key}#{step}" if step else key
            if (known := self.responses.get(step_key)) is None:
                is_aside = step > 0 or get("isSidechain") is True
                version, is_copy = name(get("version")), bool(self._origin)
                self.responses[step_key] = offset, time, version, is_copy, is_aside, usage
                self._note("models", usage.model)
            elif usage > known[-1]:
                self.responses[step_key] = (*known[:-1], usage)
                self._note("models", usage.model)

    def _add_event(self, record: Json, offset: int, kind: int, value: object) -> None:
        identity = long_hash(text(record.get("uuid")) or f"{self._file_name}:{offset}")
        self.events.append((offset, kind, identity, int(moment(record.get("timestamp"))), value))

    def _add_other(self, record: Json, kind: tuple[str, str], offset: int, length: int) -> int:
        self._note_first("session_id", name(record.get("sessionId")))
        self._add_bookkeeping(record, kind, offset)
        flags = 0
        for part in visible_parts(record):
            if part.role is Role.TITLE:
                flags |= TITLE
                self._add_title(record, kind[0], [offset, length])
            elif part.role is Role.MODE:
                flags |= MODE
                self._add_event(record, offset, MODE_SET, part.label)
            elif part.role is Role.RESULT:
                block = {"tool_use_id": part.call_id, "is_error": part.failed}
                flags |= RESULT | self._add_result(block, offset, length)
            elif not part.call_id:
                flags |= SHOWN | (FAILED if part.failed else 0)
                if part.role is Role.COMPACTION:
                    flags |= SPEECH
                    self._add_event(record, offset, COMPACTED, None)
                elif part.role in (Role.PROMPT, Role.BRIEF):
                    flags |= SPEECH | PROMPT if part.role is Role.PROMPT else SPEECH
                    if part.role is Role.PROMPT or record.get("agentId"):
                        self._note_first("first_prompt", [offset, length])
                elif part.role in (Role.COMMAND, Role.SHELL):
                    flags |= COMMAND
                    self._note_first("first_command", [offset, length])
        if flags & PROMPT:
            self._prompts += 1
            self._add_event(record, offset, PROMPTED, name(record.get("permissionMode")))
        return flags

    def _add_title(self, record: Json, kind: str, place: list[int]) -> None:
        if kind == "summary":
            leaf = short_hash(record.get("leafUuid"))
            self._found.setdefault("summaries", []).append([leaf, *place])
        else:
            self._note_last("custom_title" if kind == "custom-title" else "ai_title", place)

    def _add_bookkeeping(self, record: Json, kind: tuple[str, str], offset: int) -> None:
        match kind:
            case "system", "turn_duration" if number(record.get("durationMs")) is not None:
                self._add_event(record, offset, TURN_ENDED, count(record["durationMs"]))
            case "relocated", _:
                self._note("relocations", text(record.get("relocatedCwd")))
            case "continued-in", _:
                self._note_last("continued_in", name(record.get("continuedInSessionId")))
            case "cost-state", _:
                self._note_last("client_cost", number(record.get("totalCostUSD")))
            case "worktree-state", _:
                tree = mapping(record.get("worktreeSession"))
                paths = [
                    text(tree.get(key))[:_LONGEST_PATH] for key in ("worktreePath", "originalCwd")
                ]
                self._note_last("worktree", paths if all(paths) else None)
