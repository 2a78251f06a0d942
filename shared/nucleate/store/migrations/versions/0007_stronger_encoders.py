"""Precision, vectors in any order, a stronger encoder's, and a model's lean towards recall."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def _count(name: str) -> sa.Column[int]:
    return sa.Column(name, sa.Integer(), nullable=False, server_default="0")


def upgrade() -> None:
    op.add_column("corpora", sa.Column("precision", sa.String()))
    op.add_column("corpora", sa.Column("stronger", sa.JSON(none_as_null=True)))
    op.add_column("corpora", _count("stronger_embedded"))
    op.execute("""UPDATE corpora SET "precision" = 'half' WHERE revision IS NOT NULL""")
    op.add_column("vector_chunks", sa.Column("rows", sa.LargeBinary()))
    op.add_column(
        "models", sa.Column("recall_weight", sa.Float(), nullable=False, server_default="1")
    )
    op.create_table(
        "stronger_chunks",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("corpus_id", sa.String(), sa.ForeignKey("corpora.id"), nullable=False),
        sa.Column("earlier", sa.Integer(), nullable=False),
        sa.Column("rows", sa.LargeBinary(), nullable=False),
        sa.UniqueConstraint("corpus_id", "earlier"),
    )
    # SQLite makes the table anew. Others refer to its rows, so they are taken out and put back.
    is_sqlite = op.get_bind().dialect.name == "sqlite"
    if is_sqlite:
        op.execute("PRAGMA defer_foreign_keys = ON")
        op.execute("CREATE TEMPORARY TABLE kept AS SELECT * FROM feature_sets")
        op.execute("DELETE FROM feature_sets")
    with op.batch_alter_table("feature_sets") as table:
        table.add_column(_count("unembedded"))
        table.add_column(_count("stronger"))
        table.drop_constraint("uq_feature_sets_corpus_id_version_documents")
        columns = ["corpus_id", "version", "documents", "unembedded", "stronger"]
        table.create_unique_constraint("uq_features", columns)
    if is_sqlite:
        names = "id, created_at, corpus_id, version, documents"
        op.execute(f"INSERT INTO feature_sets ({names}) SELECT {names} FROM kept")
        op.execute("DROP TABLE kept")
