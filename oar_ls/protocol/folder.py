"""What the user has decided about a folder: trust, and approval rules."""

from attrs import frozen


@frozen(kw_only=True)
class FolderRef:
    folder: str


@frozen(kw_only=True)
class TrustParams(FolderRef):
    trusted: bool
    window_only: bool = False
    """The editor's own workspace trust: it counts for this server, and is not stored."""


@frozen(kw_only=True)
class TrustStatus:
    trusted: bool
    question: str | None = None
    """Put this to the user, once, and send the answer with `oar/folder/trust`."""


@frozen(kw_only=True)
class Rule:
    """A remembered Always allow."""

    id: int
    label: str


@frozen(kw_only=True)
class RulesResult:
    rules: list[Rule]


@frozen(kw_only=True)
class RuleRef:
    rule_id: int
