"""`oar/rule/*`."""

from oar_ls.core.app import App
from oar_ls.core.trust import real_folder
from oar_ls.handlers.routing import handles
from oar_ls.protocol import folder, methods


@handles(methods.RULE_LIST)
async def list_(app: App, params: folder.FolderRef) -> folder.RulesResult:
    return folder.RulesResult(rules=app.folders.rules(real_folder(params.folder)))


@handles(methods.RULE_REMOVE)
async def remove(app: App, params: folder.RuleRef) -> None:
    app.folders.remove_rule(params.rule_id)
