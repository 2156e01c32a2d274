"""Write a Sideroom plugin: decorate functions, and run `sideroom --plugin FILE.py`.

from sideroom import command

@command
def greet(arguments: str) -> str:
    return f"Hello, {arguments}!"
"""

from . import events as events
from . import exec as exec
from . import files as files
from . import http as http
from . import journal as journal
from . import messages as messages
from . import model as model
from . import notices as notices
from . import sessions as sessions
from . import timers as timers
from . import tools as tools
from . import ui as ui
from . import view as view
from ._generated.api import *  # noqa: F403
from ._manifest import manifest as manifest
from .calls import Call as Call
from .calls import current_call as current_call
from .config import setting as setting
from .failure import Conflict as Conflict
from .failure import Denied as Denied
from .failure import Failure as Failure
from .failure import Invalid as Invalid
from .failure import NotFound as NotFound
from .failure import TimedOut as TimedOut
from .failure import TooLarge as TooLarge
from .failure import TooMany as TooMany
from .hooks import Amendment as Amendment
from .hooks import Answer as Answer
from .hooks import Ask as Ask
from .hooks import Deny as Deny
from .hooks import Rewrite as Rewrite
from .hooks import Verdict as Verdict
from .hooks import action as action
from .hooks import after_tool as after_tool
from .hooks import before_tool as before_tool
from .hooks import command as command
from .hooks import model_provider as model_provider
from .hooks import on_event as on_event
from .hooks import remote as remote
from .hooks import render as render
from .hooks import tool as tool
from .log import log as log
from .storage import Scope as Scope
from .storage import Stored as Stored
