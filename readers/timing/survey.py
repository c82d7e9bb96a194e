"""What a log holds: each field's type, rate and range."""

from typing import NamedTuple

import numpy as np

from mltlkit.common.operators import Type
from mltlkit.readers.timing.log import Log, Samples
from mltlkit.readers.timing.pace import usual_interval


class Field(NamedTuple):
    name: str  # as an input's `from` gives it
    series: str
    type: Type | None  # the one to declare; None for text
    samples: int
    interval: int | None  # the usual nanoseconds between samples, if there are two with times
    least: int | float | None  # of the values that are not NaN
    greatest: int | float | None
    length: int  # in nanoseconds, from its first sample to its last
    is_finite: bool  # it has only numbers or bools, and none is NaN or infinite
    has_gaps: bool  # it is missing from some of its series' samples

    @property
    def rate(self) -> float:
        """The mean, in Hz, of a field that has an `interval`."""
        return 1e9 * (self.samples - 1) / self.length


def survey(log: Log) -> list[Field]:
    fields = []
    times, interval = None, None
    for name, samples in log.survey():
        if samples.times is not times:  # the fields of a series come together
            times = samples.times
            interval = usual_interval(times) if log.has_times else None
        least, greatest = _range(samples)
        kind = _type(samples, least, greatest)
        is_finite = kind is not None and bool(np.isfinite(samples.values).all())
        facts = int(times[-1] - times[0]), is_finite, len(times) < len(samples.series.times)
        fields.append(Field(name, samples.series.name, kind, len(times), interval, least, greatest, *facts))
    return fields


def _range(samples: Samples) -> tuple[int | float | None, int | float | None]:
    values = samples.values
    if values.dtype.kind not in "biuf":
        return None, None
    if values.dtype.kind != "f":
        return int(values.min()), int(values.max())
    least, greatest = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    return (least, greatest) if least == least else (None, None)


def _type(samples: Samples, least: float | None, greatest: float | None) -> Type | None:
    kind = samples.values.dtype.kind
    if kind in "iu":
        assert least is not None and greatest is not None
        fitting = (
            each for each in (Type.INT, Type.INT64) if each.least <= least and greatest <= each.greatest
        )
        return next(fitting, Type.FLOAT)
    return {"b": Type.BOOL, "f": Type.FLOAT}.get(kind)
