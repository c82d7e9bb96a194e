"""Text and JSON views of what a specification costs."""

import json

from mltlkit.analysis.footprint import Footprint
from mltlkit.report.wording import padded, shown_width


def footprint_json(footprint: Footprint) -> str:
    memory, *others = footprint.figures
    content = {
        memory.key: memory.value,
        f"common_{footprint.unit}": footprint.common_memory,
        **{figure.key: figure.value for figure in others},
        "requirements": [
            {"id": cost.id, "label": cost.label, "worst_delay": cost.worst_delay, memory.key: cost.memory}
            for cost in footprint.requirements
        ],
    }
    return json.dumps(content, indent=2)


def footprint_text(footprint: Footprint) -> str:
    width = max(len("requirement"), *(shown_width(cost.label) for cost in footprint.requirements))
    whole = max(footprint.figures[0].value, 1)

    def row(number: object, label: str, delay: object, size: int) -> str:
        return f"{number:>4}  {padded(label, width)}  {delay:>11}  {size:>9}  {size / whole:>5.0%}"

    return "\n".join(
        [
            *(f"{figure.title:<8}  {figure.wording.format(figure.value)}" for figure in footprint.figures),
            "",
            f"  id  {'requirement':<{width}}  worst delay  {footprint.unit:>9}  share",
            *(row(*cost) for cost in footprint.requirements),
            row("", "(common)", "", footprint.common_memory),
        ]
    )
