"""What Kibana answers to an import."""

import msgspec


class _Object(msgspec.Struct, rename="camel"):
    type: str
    id: str
    destination_id: str | None = None


class _Cause(msgspec.Struct):
    type: str
    message: str = ""
    references: list[_Object] = []


class _Failure(msgspec.Struct):
    type: str
    id: str
    error: _Cause

    def describe(self) -> str:
        details = self.error.message or ", ".join(f"{missing.type} {missing.id}" for missing in self.error.references)
        return f"{self.type} {self.id}: {self.error.type.replace('_', ' ')}{f' ({details})' if details else ''}"


class ImportResult(msgspec.Struct, rename="camel"):
    """Kibana's answer to an import of saved objects."""

    success: bool
    success_results: list[_Object] = []
    errors: list[_Failure] = []

    @property
    def dashboard_id(self) -> str | None:
        """Kibana chooses another id if ours is taken in another space."""
        ids = (saved.destination_id or saved.id for saved in self.success_results if saved.type == "dashboard")
        return next(ids, None)


class _Complaint(msgspec.Struct):
    message: str


def complaint_in(body: bytes) -> str:
    """Empty unless Kibana wrote it: a proxy's error page is not worth showing."""
    try:
        return msgspec.json.decode(body, type=_Complaint).message
    except (msgspec.DecodeError, UnicodeError):
        return ""
