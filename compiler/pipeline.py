"""From a checked specification to bytecode. Imports no parser."""

from mltlkit.common.bytecode import encode
from mltlkit.common.collector import collector_paused
from mltlkit.common.image import Image
from mltlkit.common.specification import Specification
from mltlkit.compiler.backends.bytecode.assemble import assemble
from mltlkit.compiler.graph.build import build_graph
from mltlkit.compiler.options import DEFAULTS, Options

ON_THE_HOST = Options(may_grow=True)


@collector_paused()
def build_image(specification: Specification, options: Options = DEFAULTS) -> Image:
    return assemble(specification, build_graph(specification, options), options)


def build_bytecode(specification: Specification, options: Options = DEFAULTS) -> bytes:
    return encode(build_image(specification, options))
