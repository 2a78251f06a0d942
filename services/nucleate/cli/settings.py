"""What the environment may set, as NUCLEATE_* variables."""

from pathlib import Path
from typing import Annotated

from platformdirs import user_cache_path
from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="NUCLEATE_", env_ignore_empty=True, hide_input_in_errors=True
    )

    admin_token: Annotated[SecretStr, Field(min_length=16)] | None = None
    database_url: Annotated[str, Field(pattern="^postgres(ql)?://")] | None = None
    encoders: str = ""
    model_cache: Path = user_cache_path("nucleate", appauthor=False)

    @property
    def encoder_patterns(self) -> list[str]:
        return [pattern.strip() for pattern in self.encoders.split(",") if pattern.strip()]
