"""Tells the operator whether the next `sam deploy` fits the account's Lambda quota, and what would."""

import textwrap
from collections.abc import Iterator

import capacity
from account import Account
from capacity import OPERATOR_RATE, RESERVATION, Sizes
from refusal import Refusal
from sam_project import SamProject

USUAL_QUOTA = 1000


class Preflight:
    def __init__(self, project: SamProject, account: Account) -> None:
        self.project, self.account = project, account
        # `sam deploy` keeps a stack's earlier value unless it is given another.
        self.values = project.defaults | account.deployed | project.overrides
        if self.values["DomainName"] and not self.values["CertificateArn"]:
            raise Refusal("DomainName needs CertificateArn")
        self.sizes = {name: project.number(name, self.values[name]) for name in capacity.PARAMETERS}
        self.defaults = {name: int(project.defaults[name]) for name in capacity.PARAMETERS}
        self.url_is_unbounded = self.values["PublishUrl"] == "true" and not self.sizes[RESERVATION]
        self.fits = capacity.fits(self.sizes, account.available) and not self.url_is_unbounded

    def report(self) -> str:
        return "\n\n".join([self.heading(), self.table(), *(self.approval() if self.fits else self.objection())])

    def heading(self) -> str:
        account = self.account
        others = f", of which other functions reserve {account.reserved_by_others:,}"
        state = "exists, and keeps its values unless they are set again" if account.deployed else "is not deployed yet"
        return (
            f"Lambda's quota in {account.region} is {account.quota:,} executions at once"
            f"{others if account.reserved_by_others else ''}.\nThe stack {account.stack} {state}."
        )

    def table(self) -> str:
        rows = [(use.executions, use.what, self.setting(use.parameter)) for use in capacity.uses(self.sizes)]
        rows.append((capacity.needed(self.sizes), f"at most, of {self.account.available:,}", ""))
        return "\n".join(f"{count:>7,}  {what:<27}{setting}".rstrip() for count, what, setting in rows)

    def setting(self, name: str | None) -> str:
        if name is None:
            return ""
        source = "kept from the stack" if name in self.account.deployed else "default"
        return f"{name}={self.sizes[name]} ({self.project.file.name if name in self.project.overrides else source})"

    def approval(self) -> Iterator[str]:
        yield "These parameters fit."
        if 0 < (reserved := self.sizes[RESERVATION]) < capacity.executions_for(self.sizes[OPERATOR_RATE]):
            yield paragraph(
                f"{RESERVATION}={reserved} also limits the operator to {reserved * capacity.REQUESTS_PER_EXECUTION:,} "
                f"requests a second, which is less than {OPERATOR_RATE}."
            )
        kept = [name for name in (*capacity.TRIGGER_CAPS, "DispatchersPerShard") if name not in self.project.overrides]
        raised = self.sizes | {name: max(self.sizes[name], self.defaults[name]) for name in kept}
        if raised != self.sizes and capacity.fits(raised, self.account.available):
            yield from self.proposal("The stack keeps values below the template's defaults, which fit too.", raised)

    def objection(self) -> Iterator[str]:
        available, wanted = self.account.available, dict(self.sizes)
        faults = ["These parameters do not fit."]
        if self.url_is_unbounded:
            wanted[RESERVATION] = capacity.executions_for(wanted[OPERATOR_RATE])
            faults.append(f"The deploy would be refused, because PublishUrl needs {RESERVATION}.")
        if wanted[RESERVATION] > capacity.most_reservable(available):
            faults.append(
                f"AWS would refuse {RESERVATION}={wanted[RESERVATION]}, because "
                f"{capacity.MUST_STAY_UNRESERVED} executions must stay unreserved."
            )
        if capacity.needed(self.sizes) > available:
            faults.append("Under load the functions would take the whole quota, and Lambda would throttle the API.")
        yield paragraph(*faults)

        smaller = capacity.shrunk(wanted, self.defaults, available)
        if capacity.fits(smaller, available):
            yield from self.proposal("The values below fit.", smaller)
        else:
            yield paragraph(
                f"No values fit: the least that the stack needs is {capacity.needed(smaller)}.",
                "Until the quota is raised, it works while it is quiet. When it is busy, some requests get a 5xx",
                "status, deliveries are late, and messages can become dead letters. No accepted event is lost.",
            )
            yield from self.proposal("The values below come closest.", smaller)
        if not capacity.fits(wanted, available):
            yield from self.how_to_ask(wanted)

    def proposal(self, lead: str, sizes: Sizes) -> Iterator[str]:
        changes = {name: str(value) for name, value in sizes.items() if value != self.sizes[name]}
        if self.values["PublishUrl"] == "true" and not sizes[RESERVATION]:
            changes["PublishUrl"] = "false"
        if changes:
            yield paragraph(lead, f"Put them under {self.project.section} in {self.project.file.name}:")
            yield self.project.overrides_with(changes)

    def how_to_ask(self, sizes: Sizes) -> Iterator[str]:
        least = max(capacity.needed(sizes), sizes[RESERVATION] and sizes[RESERVATION] + capacity.MUST_STAY_UNRESERVED)
        # The API refuses a request that is not above the usual quota, even from an account that has less.
        quota = max(USUAL_QUOTA + 1, least + self.account.reserved_by_others)
        yield "To ask for a higher quota, which is free, open Lambda's Concurrent executions in Service Quotas, or run:"
        yield (
            f"aws service-quotas request-service-quota-increase --region {self.account.region} \\\n"
            f"    --service-code lambda --quota-code L-B99A9384 --desired-value {quota}"
        )


def paragraph(*sentences: str) -> str:
    return textwrap.fill(" ".join(sentences), 110)
