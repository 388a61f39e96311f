"""Settings of `samestory serve`."""

from ipaddress import ip_address
from typing import Self

from pydantic import Field, model_validator

from samestory.settings.section import Section


class ServeSettings(Section):
    """Where the page and the API listen, and who may use them."""

    host: str = Field("127.0.0.1", title="ADDRESS", description="The address to listen on.")
    port: int = Field(8000, ge=0, le=65535, description="The port to listen on; 0 takes a free one.")
    token: str | None = Field(
        None,
        repr=False,
        pattern=r"^[!-~]+$",
        description="The secret that clients must send. Any address but loopback needs one.",
    )

    @model_validator(mode="after")
    def _is_closed_to_strangers(self) -> Self:
        if not self.token and not is_loopback(self.host):
            raise ValueError(
                f"host: other machines can reach {self.host!r}, so it needs a token. "
                "Set SAMESTORY_TOKEN to a long secret, such as the output of `openssl rand -hex 24`"
            )
        return self


def is_loopback(host: str) -> bool:
    """Names are not resolved: whoever owns one can point it anywhere."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
