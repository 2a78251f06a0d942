"""What the environment may set, as NUCLEATE_* variables."""

from pathlib import Path
from typing import Annotated

from click import ClickException
from platformdirs import user_cache_path
from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from nucleate.encoders.choice import Hardware


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="NUCLEATE_", env_ignore_empty=True, hide_input_in_errors=True
    )

    admin_token: Annotated[SecretStr, Field(min_length=16)] | None = None
    database_url: Annotated[str, Field(pattern="^postgres(ql)?://")] | None = None
    redis_url: Annotated[str, Field(pattern="^rediss?://")] | None = None
    qdrant_url: Annotated[str, Field(pattern="^https?://")] | None = None
    qdrant_key: str | None = None
    probe_host: str = "127.0.0.1"
    probe_port: Annotated[int, Field(ge=1, le=65535)] | None = None
    lab_gigabytes: Annotated[float, Field(gt=0)] | None = None
    lab_jobs: Annotated[int, Field(ge=1)] = 100
    encoders: str = ""
    stronger: bool = True
    model_cache: Path = user_cache_path("nucleate", appauthor=False)
    device: Annotated[str, Field(pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")] = "auto"
    gpu_gigabytes: Annotated[float, Field(gt=0)] | None = None

    @property
    def hardware(self) -> Hardware:
        return Hardware(self.model_cache, self.device, self.gpu_gigabytes)

    @property
    def encoder_patterns(self) -> list[str]:
        return [pattern.strip() for pattern in self.encoders.split(",") if pattern.strip()]

    def required(self, *names: str) -> list[str]:
        if unset := [f"NUCLEATE_{name.upper()}" for name in names if not getattr(self, name)]:
            raise ClickException(
                f"A deployment needs {', '.join(unset)}. On one machine, `nucleate serve` needs "
                "none."
            )
        return [getattr(self, name) for name in names]

    def alone(self) -> Settings:
        """For a short-lived service, which must not touch an installation's records."""
        return Settings.model_construct(
            model_cache=self.model_cache,
            device=self.device,
            gpu_gigabytes=self.gpu_gigabytes,
            stronger=False,
        )


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        faults = (f"NUCLEATE_{str(e['loc'][0]).upper()}: {e['msg']}" for e in error.errors())
        raise ClickException("; ".join(faults)) from None
