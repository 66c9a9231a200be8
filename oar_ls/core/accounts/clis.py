"""What the installed CLIs say of themselves. It is asked once for each version of a program."""

from attrs import frozen

from oar_ls.core.accounts.setup import Setup
from oar_ls.core.background import Background
from oar_ls.protocol.provider import JobKind
from oar_ls.providers import programs
from oar_ls.store.cache import Cache
from oar_ls.store.shared import Store
from oar_ls.store.signals import Topic


@frozen(kw_only=True)
class Facts:
    version: str | None = None
    offered: list[JobKind]


class Clis:
    def __init__(self, store: Store, background: Background) -> None:
        self._store = store
        self._cache = Cache(store.db)
        self._background = background
        self._asked: set[str] = set()

    def facts(self, setup: Setup) -> Facts | None:
        """What is known. The rest is found out behind."""
        facts = self._cache.get(f"program/{setup.program_stamp}", Facts)
        if not (facts and facts.version) and setup.program_stamp not in self._asked:
            self._asked.add(setup.program_stamp)
            self._background.start(self.ask, setup)
        return facts

    def offers(self, setup: Setup, kind: JobKind) -> bool:
        command = setup.row.program and setup.row.program.commands.get(kind)
        if command and command.offered_if:
            return bool((facts := self.facts(setup)) and kind in facts.offered)
        return bool(command)

    async def ask(self, setup: Setup) -> None:
        program, path = setup.row.program, setup.program
        if program and path:
            facts = Facts(version=await programs.version(program, path), offered=[])
            self._keep(setup, facts)
            for kind, command in program.commands.items():
                if command.offered_if and await programs.is_offered(program, path, command):
                    facts.offered.append(kind)
                    self._keep(setup, facts)

    def _keep(self, setup: Setup, facts: Facts) -> None:
        self._cache.put(f"program/{setup.program_stamp}", facts)
        self._store.signals.broadcast(Topic.PROVIDERS)
