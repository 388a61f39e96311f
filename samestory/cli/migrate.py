"""`samestory migrate`: move stored state to another model or store."""

import sys
from contextlib import closing
from typing import Annotated

import typer

from samestory.cli.options import Flags, configured
from samestory.cli.progress import announce_compiling
from samestory.errors import SettingsError, StateError
from samestory.settings import Settings

_ENGINE = Flags(*(name for name in Settings.model_fields if name not in ("workers", "batch_size")))


@configured
def migrate(
    *,
    from_state: Annotated[
        str | None, typer.Option("--from", metavar="STATE", help="The old file or redis:// URL; by default, --state.")
    ] = None,
    from_namespace: Annotated[
        str | None, typer.Option(metavar="NAME", help="The old namespace; by default, --namespace.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Go on even if Kafka is still owed decisions.")] = False,
    settings: Annotated[Settings, _ENGINE],
) -> None:
    """Copy stored state to another model or store, with its story ids and what was already alerted.

    The settings describe the new state, as they will for `run` or `consume`. The old state is left as it was.

    ```
    samestory migrate --from news.db --state redis://127.0.0.1
    samestory migrate --from-namespace samestory --state redis://127.0.0.1 --namespace refitted --model my-model
    ```
    """
    if not settings.state:
        raise SettingsError("say where the new state goes, with --state FILE or --state redis://HOST:PORT")
    place = {"state": from_state or settings.state, "namespace": from_namespace or settings.namespace}
    old = Settings.of(**dict(settings) | place)
    if old == settings:
        raise SettingsError("say where the old state is, with --from or --from-namespace")
    _check(old, force)
    announce_compiling()
    from samestory import migration

    print(f"{migration.migrate(old, settings):,} articles moved; the old state is unchanged", file=sys.stderr)


def _check(old: Settings, force: bool) -> None:
    from samestory.store.opening import open_store
    from samestory.store.redis import RedisStore

    with closing(open_store(old, None)) as store:
        if not store.head().version:
            raise StateError("the old state is empty: check --from and --from-namespace")
        # Receipts are not moved, so the new state would take those messages for repeats and alert on none.
        feeds = store.undelivered() if isinstance(store, RedisStore) and not force else []
        if any(feed.startswith("kafka/") for feed in feeds):
            raise StateError(
                "a consumer is running, or ended before it had published all its decisions: let one catch up on the "
                "old state and stop it with SIGTERM. To move the state without those alerts, give --force"
            )
