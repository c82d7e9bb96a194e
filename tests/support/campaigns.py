"""A small test campaign, written in the current folder."""

from support.checking import write_spec, write_trace

REQUIREMENTS = """
-- Stay <below> the ceiling.
ceiling: x < 5.0;
answered: p -> F[0,1] x > 3.0;
deal: q => p;
"""


def write_campaign():
    """The spec and its traces."""
    return (
        write_spec(REQUIREMENTS),
        write_trace("calm.csv", p="000", q="000", x="121"),
        write_trace("high.csv", p="000", q="000", x="126"),
        write_trace("crashed.csv", p="", q="", x=""),
        write_trace("asked.csv", p="100", q="000", x="141"),
        write_trace("higher.csv", p="000", q="000", x="191"),
    )
