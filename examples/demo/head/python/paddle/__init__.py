from . import _C_ops

__all__ = ["blur"]


def blur(x, dim=0, name=None):
    """Blurs a tensor along one axis."""
    return _C_ops.blur(x, dim)
