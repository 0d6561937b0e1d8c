"""Translations into a pivot language and back."""

from parapivot.analysis.sources.base import Source
from parapivot.basics.records import Route


class RoundTrips(Source):
    name = "round trips"
    judge = "round_trip"

    def owns(self, route: Route) -> bool:
        """Any language can be a pivot, so this source has every route that no other claims."""
        return True
