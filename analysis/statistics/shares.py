"""The interval of a share, such as that of the rows which people accepted."""

_Z = 1.96


def wilson_interval(successes: int, count: int) -> tuple[float, float]:
    """Wilson's 95% interval, which has some width even where none or all succeeded."""
    share, prior = successes / count, _Z**2 / count
    centre, reach = share + prior / 2, _Z * ((share * (1 - share) + prior / 4) / count) ** 0.5
    return max(0.0, (centre - reach) / (1 + prior)), min(1.0, (centre + reach) / (1 + prior))
