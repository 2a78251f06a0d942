"""Users' tables and workbooks, in and out."""
