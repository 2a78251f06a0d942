"""The record: SQL tables, their migrations, and the files that belong to them."""
