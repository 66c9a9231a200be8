"""`oar/queue/*`."""

from oar_ls.handlers.routing import to_owner
from oar_ls.protocol import methods

to_owner(
    methods.QUEUE_EDIT, methods.QUEUE_MOVE, methods.QUEUE_CANCEL, methods.QUEUE_RESUME, methods.QUEUE_RESEND
)
