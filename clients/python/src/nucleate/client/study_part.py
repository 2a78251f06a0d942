"""What each group of a study's methods works with."""

from nucleate.client.connection import Connection, Json


class StudyPart:
    def __init__(self, service: Connection, record: Json) -> None:
        self._service, self.record = service, record
        self.id: str = record["id"]
        self.path = f"/v1/studies/{self.id}"

    @property
    def concepts(self) -> list[str]:
        return [one["name"] for one in self._service.get(f"{self.path}/codebook")["concepts"]]
