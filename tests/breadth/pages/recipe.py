"""How a visit differs from what its route and the fixtures give."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Visit:
    # What is typed into the form. Its other fields keep the values that the page gave them.
    typed: dict[str, str] = field(default_factory=dict)
    # The parameters that are not the usual fixtures.
    path: dict[str, str] = field(default_factory=dict)
    query: str = ""
    # The page that has the form, if that is neither the same address nor the one above it.
    form_on: str = ""
    # If not 200 for a page, or 303 for a form.
    status: int = 0
    # If not the site's usual one.
    key: str = ""
    # Tells it from the route's other visits, where nothing else does.
    note: str = ""

    @property
    def label(self) -> str:
        parameters = [f"{name}={value}" for name, value in self.path.items()]
        return " ".join(filter(None, [*parameters, self.query, self.key and f"as {self.key}", self.note]))


def with_queries(*queries: str) -> list[Visit]:
    return [Visit(query=query) for query in queries]


def of_both_sites(site: str, key: str) -> dict[str, list[Visit]]:
    return {
        f"GET {site}/": [Visit(status=303)],
        f"GET {site}/{{*rest}}": [Visit(path={"rest": "no-such-page"}, status=404)],
        f"POST {site}/sign-in": [Visit({"key": key})],
        f"POST {site}/sign-out": [Visit()],
    }
