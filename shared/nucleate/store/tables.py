"""The SQL tables. The schema is built by the migrations, and a test keeps the two equal."""

import secrets
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy import JSON, Boolean, Column, Float, Index, Integer, String, Table, UniqueConstraint

metadata = sa.MetaData(
    naming_convention={
        "ix": "ix_%(column_0_N_label)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)


def now() -> datetime:
    return datetime.now(UTC)


def new_id() -> str:
    return secrets.token_hex(8)


class Moment(sa.TypeDecorator[datetime]):
    """A time in UTC, whose zone SQLite would forget."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def _record(name: str, *columns: Any) -> Table:
    key = Column("id", String, primary_key=True, default=new_id)
    return Table(name, metadata, key, _needed("created_at", Moment, default=now), *columns)


def _needed(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def _part_of(name: str, table: str, **options: Any) -> Column[str]:
    return Column(name, String, sa.ForeignKey(f"{table}.id"), **{"nullable": False, **options})


def _sparse_index(name: str) -> Index:
    """Of a study's rows that have a value in the column."""
    filled = sa.text(f"{name} IS NOT NULL")
    return Index(None, "study_id", name, sqlite_where=filled, postgresql_where=filled)


accounts = _record(
    "accounts",
    _needed("lab", String),
    _needed("name", String),
    _needed("role", String),
    UniqueConstraint("lab", "name"),
)
tokens = _record(
    "tokens",
    _part_of("account_id", "accounts"),
    _needed("digest", String, unique=True),
    Column("revoked_at", Moment),
)
requests = Table(
    "requests",
    metadata,
    _part_of("account_id", "accounts", primary_key=True),
    Column("key", String, primary_key=True),
    _needed("digest", String),
    _needed("outcome", String),
    Column("study_id", String),  # whose labels the call may have changed
    _needed("created_at", Moment, default=now),
)
jobs = _record(
    "jobs",
    _needed("lab", String),
    _needed("kind", String),
    _needed("lane", String),  # its queue
    _needed("subject", String, index=True),
    _needed("payload", JSON),
    _needed("state", String, default="queued"),
    _needed("queued_at", Moment, default=now),
    _needed("attempts", Integer, default=0),
    _needed("progress", Float, default=0.0),
    _needed("cancel", Boolean, default=False),
    Column("lease", String),
    Column("leased_until", Moment),
    Column("waits_for", String),
    Column("holds", JSON(none_as_null=True)),  # what it has reserved while it runs
    Column("asked_by", String),
    Column("result_url", String),
    Column("result", JSON(none_as_null=True)),
    Column("error", JSON(none_as_null=True)),
    Index(None, "state", "lane", "queued_at"),
)
corpora = _record(
    "corpora",
    _needed("lab", String),
    _needed("name", String),
    _needed("pooling", String),
    Column("encoder", String),
    Column("revision", String),
    _needed("encoder_named", Boolean),
    Column("language", String),
    Column("dimensions", Integer),
    Column("engine", String),
    Column("engine_note", String),
    Column("precision", String),
    Column("stronger", JSON(none_as_null=True)),
    _needed("stronger_embedded", Integer, server_default="0"),
    _needed("unit", String, default="document"),
    _part_of("parent_id", "corpora", nullable=True),
    _needed("columns", JSON, default=list),
    _needed("documents", Integer, default=0),
    _needed("empty", Integer, default=0),
    _needed("embedded", Integer, default=0),
)
imports = _record(
    "imports",
    _part_of("corpus_id", "corpora"),
    _needed("filename", String),
    _needed("sha256", String),
    _needed("layout", JSON),
    _needed("first_row", Integer),
    _needed("documents", Integer),
    _needed("notes", JSON),
    UniqueConstraint("corpus_id", "first_row"),
)
metadata_imports = _record(
    "metadata_imports",
    _part_of("corpus_id", "corpora", index=True),
    _needed("filename", String),
    _needed("sha256", String),
    _needed("joined_by", String),
    _needed("documents", Integer),  # that the corpus had then
    _needed("effect", JSON),
)
vector_chunks = _record(
    "vector_chunks",
    _part_of("corpus_id", "corpora"),
    _needed("first_row", Integer),
    _needed("documents", Integer),
    Column("rows", sa.LargeBinary),  # little-endian int32, where they are not consecutive
    UniqueConstraint("corpus_id", "first_row"),
)
stronger_chunks = _record(
    "stronger_chunks",
    _part_of("corpus_id", "corpora"),
    _needed("earlier", Integer),  # the documents in the chunks before it
    _needed("rows", sa.LargeBinary),
    UniqueConstraint("corpus_id", "earlier"),
)
text_vectors = Table(
    "text_vectors",
    metadata,
    _part_of("corpus_id", "corpora", primary_key=True),
    Column("digest", String, primary_key=True),
    _needed("vector", sa.LargeBinary),
)
feature_sets = _record(
    "feature_sets",
    _part_of("corpus_id", "corpora"),
    _needed("version", Integer),
    _needed("documents", Integer),
    _needed("unembedded", Integer, server_default="0"),  # documents known only by their words
    _needed("stronger", Integer, server_default="0"),  # that the stronger encoder had read
    UniqueConstraint(
        "corpus_id", "version", "documents", "unembedded", "stronger", name="uq_features"
    ),
)
studies = _record(
    "studies",
    _needed("lab", String),
    _part_of("corpus_id", "corpora"),
    _needed("name", String),
    _needed("exclusive", Boolean),
    _needed("seed", sa.BigInteger),
    _needed("codebook_version", Integer, default=1),
    _needed("log_length", Integer, default=0),
    _needed("training_length", Integer, default=0),
    _needed("machine_version", Integer, server_default="0"),  # rises as machines' answers change
    _needed("team", JSON),
    _needed("method", JSON, server_default="{}"),
    _needed("hash_key", String, default=lambda: secrets.token_hex(32)),
)
codebooks = Table(
    "codebooks",
    metadata,
    _part_of("study_id", "studies", primary_key=True),
    Column("version", Integer, primary_key=True),
    _needed("concepts", JSON),
    Column("note", String),
    _needed("created_at", Moment, default=now),
)
examples = Table(
    "examples",
    metadata,
    _part_of("study_id", "studies", primary_key=True),
    Column("number", Integer, primary_key=True),
    _needed("text", String),
    Column("source", String),
)
searches = _record(
    "searches",
    _part_of("study_id", "studies", index=True),
    _needed("asked_by", String),
    _needed("request", JSON),
    Column("concept", Integer),
    Column("matches", Integer),
    _needed("hits", JSON),
)
models = _record(
    "models",
    _part_of("study_id", "studies", index=True),
    _part_of("feature_set_id", "feature_sets"),
    _needed("log_length", Integer),
    _needed("codebook_version", Integer),
    _needed("version", Integer),
    _needed("machine_version", Integer, server_default="0"),
    _needed("recall_weight", Float, server_default="1"),
    _needed("arrays", sa.LargeBinary),
    _needed("classifier", String, server_default="ridge"),
)
tunings = _record(
    "tunings",
    _part_of("study_id", "studies", index=True),
    _needed("request", JSON),
    _needed("revision", String),
    _needed("log_length", Integer),
    _needed("codebook_version", Integer),
    _needed("labels", Integer),
    _needed("cuts", JSON),
    _needed("documents", Integer),  # that it has scored
    _needed("device", String),
    _needed("seconds", Float),
    Column("deleted_at", Moment),
)
validations = _record(
    "validations",
    _part_of("study_id", "studies"),
    _needed("number", Integer),
    _part_of("model_id", "models"),
    _needed("log_length", Integer),
    _needed("codebook_version", Integer),
    _needed("documents", Integer),
    _needed("request", JSON),
    _needed("meanings_version", Integer),  # of the codebook that its answers must follow
    _needed("double_coding", Boolean),
    _needed("second_look", Boolean, server_default=sa.false()),  # by the first coder too
    _needed("machines", JSON, server_default="[]"),  # as they are disclosed
    Column("design", sa.LargeBinary),  # with the strata that top-ups have added
    UniqueConstraint("study_id", "number"),
)
analyses = _record(
    "analyses",
    _part_of("validation_id", "validations", index=True),
    _needed("name", String),
    _needed("kind", String),
    _needed("request", JSON),
)
batches = _record(
    "batches",
    _part_of("study_id", "studies"),
    _needed("number", Integer),
    _needed("purpose", String),
    _needed("strategy", String),
    _needed("seed", sa.BigInteger),
    _needed("request", JSON),
    _needed("log_length", Integer),
    _part_of("feature_set_id", "feature_sets"),
    _part_of("model_id", "models", nullable=True),
    _part_of("validation_id", "validations", nullable=True),
    Column("released_at", Moment),
    Index(None, "study_id", "created_at", "id"),
    UniqueConstraint("study_id", "number"),
)
batch_items = Table(
    "batch_items",
    metadata,
    _part_of("batch_id", "batches", primary_key=True),
    Column("position", Integer, primary_key=True),
    _needed("row", Integer),
    Column("concept", Integer),
    Column("score", Float),
    Column("stratum", Integer),
    Column("lower", Float),
    Column("upper", Float),
    Column("inclusion_probability", Float),
)
assignments = _record(
    "assignments",
    _part_of("study_id", "studies"),
    _part_of("batch_id", "batches"),
    _needed("turn", sa.BigInteger),
    _needed("row", Integer),
    _needed("state", String, default="open"),
    _needed("named", Boolean, default=False),
    _needed("planned", Boolean, default=False),  # with the batch, and not for what happened later
    Column("coder", String),
    _needed("spare", Boolean, default=False),  # asked for since an answer was lacking
    Column("codebook_version", Integer),
    Column("reserved_until", Moment),
    Column("answered_at", Moment),
    _needed("second_look", Boolean, server_default=sa.false()),
    Column("first_coder", String),  # of the training answer that it checks; empty if any may
    Index(None, "study_id", "state", "turn"),
    Index(None, "batch_id", "row"),
    Index(None, "batch_id", "state"),
    Index(None, "study_id", "coder", "state"),
)
platforms = _record(
    "platforms",
    _needed("lab", String),
    _needed("name", String),
    _needed("kind", String),
    _needed("url", String),
    Column("username", String),
    _needed("key", String),
)
links = _record(
    "links",
    _part_of("study_id", "studies", unique=True),
    _part_of("platform_id", "platforms"),
    _part_of("account_id", "accounts"),
    _needed("settings", JSON),
    Column("project", String),
    Column("codebook_version", Integer),  # that the project shows
    Column("last", JSON(none_as_null=True)),
    Column("synced_at", Moment),
    Column("error", String),
)
link_items = _record(
    "link_items",
    _part_of("link_id", "links", index=True),
    _part_of("batch_id", "batches"),
    _needed("row", Integer),
    _needed("codebook_version", Integer),
    Column("told", Integer),  # how many annotations its task asks for
    _needed("answers", JSON, default=dict),  # as last seen there
)
machines = _record(
    "machines",
    _part_of("study_id", "studies", index=True),
    _part_of("platform_id", "platforms", nullable=True),
    _needed("settings", JSON),
    _needed("setups", JSON, default=list),  # each model and prompt that it has answered with
)

machine_answers = Table(
    "machine_answers",
    metadata,
    _part_of("machine_id", "machines", primary_key=True),
    Column("number", Integer, primary_key=True),
    _needed("created_at", Moment, default=now),
    _needed("setup", Integer),
    _needed("codebook_version", Integer),
    _needed("arrays", sa.LargeBinary),  # some documents' rows and scores
    _needed("documents", Integer),
    _needed("unanswered", Integer),
    _needed("yeses", Integer),
    _needed("tokens", Integer),
    Column("job_id", String, index=True),
)

label_imports = _record(
    "label_imports",
    _part_of("study_id", "studies", index=True),
    _needed("filename", String),
    _needed("sha256", String),
    Column("source", String),
    _needed("effect", JSON),
)
label_log = Table(
    "label_log",
    metadata,
    _part_of("study_id", "studies", primary_key=True),
    Column("number", Integer, primary_key=True),
    _needed("kind", String),
    Column("row", Integer),  # of a document, or minus an example's number; see labels/log.py
    Column("concept", Integer),
    Column("answer", String),
    _needed("coder", String),
    Column("origin", String),
    _needed("codebook_version", Integer),
    _needed("created_at", Moment),
    Column("comment", String),
    Column("seconds", Float),
    Column("withdraws", Integer),
    Column("since", Moment),
    _part_of("account_id", "accounts"),
    _part_of("batch_id", "batches", nullable=True),
    _part_of("search_id", "searches", nullable=True),
    _part_of("import_id", "label_imports", nullable=True),
    _part_of("validation_id", "validations", nullable=True),
    Column("assignment_id", String),  # the key that it came under
    Column("second_look", Boolean),
    Index(None, "study_id", "row", "coder"),
    Index(None, "study_id", "batch_id", "coder"),
    Index(None, "study_id", "coder"),
    Index(None, "study_id", "kind"),
    *(_sparse_index(name) for name in ("withdraws", "search_id", "import_id", "validation_id")),
)
