"""The known record types, subtypes and attachment kinds, and what each is for."""

from typing import NamedTuple

from claude_tui.store.values import Json, mapping, name

DAMAGED = "(damaged)"
UNTYPED = "(untyped)"
NO_SUBTYPE = "(none)"

TYPES = {
    "user": "A prompt, a tool's result, or text that the client added in the user's name",
    "assistant": "One block of a response: text, thinking or a tool call, with its token usage",
    "system": "A notice from the client: compaction, timing, commands, errors",
    "attachment": "Context that the client attached to a turn",
    "summary": "A title for the conversation that ends at leafUuid, often in another file",
    "custom-title": "The title that the user gave the session",
    "ai-title": "The title that a model gave the session",
    "last-prompt": "The latest prompt and the tip of the conversation, for the resume picker",
    "queue-operation": "A prompt or notification entering or leaving the input queue",
    "file-history-snapshot": "The checkpoint of each edited file, as of one prompt",
    "file-history-delta": "A checkpoint made before a file's first edit",
    "progress": "Progress of a running hook, command or subagent",
    "permission-mode": "The permission mode in force",
    "mode": "The input mode in force",
    "cost-state": "The client's own running total of tokens and cost",
    "worktree-state": "The git worktree that the session works in",
    "relocated": "The directory that the session moved to",
    "continued-in": "The session that carries this one on",
    "pr-link": "A pull request that the session opened",
    "agent-name": "The name shown for the session's agent",
    "agent-color": "The colour shown for the session's agent",
    "agent-setting": "The agent that the session runs as",
    "atis-latch": "Internal state of the client",
    "isolation-latch": "Internal state of the client",
    "bridge-session": "The link to a remote-control session",
    "frame-link": "A link to an attached view",
    "api-request": "The outline of one request to the API",
    "api-request-blob": "A copy of one message of a request",
    "api-request-shape": "The system prompt and tool schemas of a request",
    "api-request-route": "The provider and kind of credential of a request",
    "call-started": "A tool call that has begun to run",
    "declined-call": "A tool call that the user declined",
    "tools-used": "The tools that the session has used so far",
}

_SYSTEM = {
    "turn_duration": "How long a turn took",
    "compact_boundary": "Where the context was compacted",
    "microcompact_boundary": "Where old tool results were dropped from the context",
    "local_command": "A slash command that the client ran itself, or its output",
    "stop_hook_summary": "The hooks that ran at the end of a turn",
    "api_error": "A failed request that will be retried",
    "away_summary": "A recap for a user who came back",
    "informational": "A notice to the user",
    "bridge_status": "The state of remote control",
    "model_refusal_fallback": "A change of model after a refusal",
}

_ATTACHMENTS = {
    "A prompt or notification that arrived during a turn": "queued_command",
    "A file that the user mentioned": "file",
    "A file that the model was told about": "opened_file_in_ide selected_lines_in_ide "
    "edited_text_file compact_file_reference plan_file_reference read_truncation_notice",
    "Problems that the editor reported": "diagnostics",
    "Instructions and memory given to the model": "nested_memory instructions "
    "sandbox_instructions prompt_snapshot",
    "The outcome of a hook": "hook_success hook_additional_context hook_non_blocking_error "
    "hook_blocking_error hook_cancelled hook_permission_decision hook_system_message",
    "A change of mode": "plan_mode plan_mode_exit auto_mode auto_mode_exit ultra_effort_enter "
    "ultra_effort_exit",
    "Whether a goal was met": "goal_status",
    "The skills, tools or agents on offer": "skill_listing deferred_tools_delta invoked_skills "
    "mcp_instructions_delta agent_listing_delta dynamic_skill deferred_tools_record "
    "command_permissions",
    "A reminder to the model": "task_reminder todo_reminder task_status date_change budget_usd "
    "total_tokens_reminder companion_intro silent_turn_reminder batching_reminder_sent",
    "The session's surroundings, for the model": "environment session_context model date "
    "language credential_org remote_session_change",
    "Bookkeeping about a response": "structured_output thinking_stripped thinking_drop",
}

_PURPOSES = {
    **{(kind, ""): purpose for kind, purpose in TYPES.items()},
    **{("system", subtype): purpose for subtype, purpose in _SYSTEM.items()},
    **{("attachment", sub): what for what, subs in _ATTACHMENTS.items() for sub in subs.split()},
    (DAMAGED, ""): "A line that is not one JSON object. Whole records in it are recovered",
    **{(kind, NO_SUBTYPE): "Records without a subtype" for kind in TYPES},
    (UNTYPED, ""): "A record without a type",
}


class Kind(NamedTuple):
    """A record's type, and its subtype or attachment kind if it has one."""

    type: str
    subtype: str = ""

    def __str__(self) -> str:
        return f"{self.type}/{self.subtype}" if self.subtype else self.type

    @property
    def purpose(self) -> str:
        return _PURPOSES.get(self, "")

    def is_named(self, wanted: str) -> bool:
        return wanted in (self.type, f"{self.type}/{self.subtype or NO_SUBTYPE}")


def kind_of(record: Json) -> tuple[str, str]:
    kind = name(record.get("type")) or UNTYPED
    if kind == "attachment":
        return kind, name(mapping(record.get("attachment")).get("type"))
    if kind == "progress":
        return kind, name(mapping(record.get("data")).get("type"))
    return kind, name(record.get("subtype"))


def is_known(kind: str, subtype: str) -> bool:
    if kind in ("system", "attachment"):
        return (kind, subtype) in _PURPOSES
    return kind in TYPES
