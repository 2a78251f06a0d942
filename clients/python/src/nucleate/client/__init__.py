"""Drive a Nucleate study with data frames."""

from nucleate.client.connection import NucleateError
from nucleate.client.corpus import Corpus
from nucleate.client.lab import Nucleate
from nucleate.client.machine import Machine
from nucleate.client.model import Model
from nucleate.client.study import Study
from nucleate.client.validation import Validation

__all__ = ["Corpus", "Machine", "Model", "Nucleate", "NucleateError", "Study", "Validation"]
