"""`oar/task/*`."""

from oar_ls.handlers.routing import to_owner
from oar_ls.protocol import methods

to_owner(methods.TASK_STOP, methods.TASK_OUTPUT)
