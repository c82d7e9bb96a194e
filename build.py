"""The cffi build of the C core and its host layer."""

from cffi import FFI

ffibuilder = FFI()
ffibuilder.set_source("mltlkit.monitor_c._native", "")
