"""The queues, and what a job in one carries."""

from typing import ClassVar, Literal, get_args

from pydantic import BaseModel

# Services have further queues, so that nothing interactive waits behind heavy work.
Queue = Literal[
    "embedding",
    "encoding",
    "erasing",
    "strengthening",
    "sampling",
    "training",
    "tuning",
    "connectors",
    "reading",
]
QUEUES: tuple[Queue, ...] = get_args(Queue)
SERVICES: dict[str, tuple[Queue, ...]] = {
    "embedding": ("embedding", "encoding", "erasing", "strengthening"),
    "sampling": ("sampling",),
    "training": ("training", "tuning"),
    "connectors": ("connectors", "reading"),
}


class Payload(BaseModel):
    """`subject` is the id of the corpus or study that the job is about."""

    queue: ClassVar[Queue]
    subject: str
