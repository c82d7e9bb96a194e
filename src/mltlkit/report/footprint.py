"""Text and JSON views of what a specification costs."""

import json

from mltlkit.analysis.footprint import Footprint


def footprint_json(footprint: Footprint) -> str:
    requirements = [cost._asdict() for cost in footprint.requirements]
    return json.dumps(footprint._asdict() | {"requirements": requirements}, indent=2)


def footprint_text(footprint: Footprint) -> str:
    width = max(len("requirement"), *(len(cost.label) for cost in footprint.requirements))

    def row(number: object, label: str, delay: object, size: int) -> str:
        return f"{number:>4}  {label:<{width}}  {delay:>11}  {size:>9}  {size / footprint.arena_bytes:>5.0%}"

    return "\n".join(
        [
            f"arena     {footprint.arena_bytes} bytes, for one-row blocks",
            f"bytecode  {footprint.bytecode_bytes} bytes",
            f"one step  at most {footprint.max_step_instructions} instructions on Cortex-M4 or RV32",
            "",
            f"  id  {'requirement':<{width}}  worst delay      bytes  share",
            *(row(*cost) for cost in footprint.requirements),
            row("", "(common)", "", footprint.common_bytes),
        ]
    )
