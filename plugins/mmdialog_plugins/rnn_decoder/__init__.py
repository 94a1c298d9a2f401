"""The RNN response decoder of UMD (Cui et al. 2019, Eq. 10-13), of its baselines and of the AVSD systems."""

from mmdialog import Registry, hookimpl
from mmdialog_plugins.rnn_decoder.decoder import RnnDecoder

__all__ = ["RnnDecoder"]


@hookimpl
def mmdialog_register(registry: Registry) -> None:
    registry.add(RnnDecoder)
