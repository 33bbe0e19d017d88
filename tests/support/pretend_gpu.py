"""A stand-in for a GPU. Values stay on the CPU, and torch's rules about mixing devices are enforced on them."""

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

GPU = torch.device("cuda")
MAY_MIX = {"copy_", "__set__", "_has_compatible_shallow_copy_type"}
TAKE_CPU_INDICES = {"__getitem__", "__setitem__", "index_put"}


def on_gpu(tensor):
    return getattr(tensor.untyped_storage(), "on_pretend_gpu", False)


def tensors(values):
    return [value for value in tree_leaves(values) if isinstance(value, torch.Tensor)]


def placed(result, gpu):
    for tensor in tensors(result):
        tensor.untyped_storage().on_pretend_gpu = gpu
    return result


def is_device(value):
    return isinstance(value, torch.device) or (isinstance(value, str) and value.startswith(("cpu", "cuda")))


class PretendGpu(TorchFunctionMode):
    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs, name = dict(kwargs or {}), function.__name__
        inputs = tensors([args, kwargs])
        gpu = any(map(on_gpu, inputs))
        if name == "__get__" and gpu:
            answers = {"device": GPU, "is_cpu": False}
            if (attribute := function.__self__.__name__) in answers:
                return answers[attribute]
        if name in ("numpy", "__array__") and gpu:
            raise TypeError("can't convert a GPU tensor to numpy")
        if name in ("_parse_to", "device"):
            return function(*args, **kwargs)

        wanted = "cpu" if name == "cpu" else kwargs.get("device")
        if name == "to":
            wanted = next((value for value in args[1:] if is_device(value)), wanted)
            args = ["cpu" if is_device(value) else value for value in args]
        if wanted is not None:
            if "device" in kwargs:
                kwargs["device"] = "cpu"
            result, to_gpu = function(*args, **kwargs), torch.device(wanted).type == "cuda"
            return result if on_gpu(result) == to_gpu else placed(result.clone(), to_gpu)

        strays = [tensor for tensor in inputs if tensor.ndim and not on_gpu(tensor)]
        if name in TAKE_CPU_INDICES and on_gpu(args[0]):
            strays = [tensor for tensor in strays if tensor.is_floating_point()]
        if gpu and strays and name not in MAY_MIX:
            raise RuntimeError(f"{name} expected all tensors to be on the same device")
        result = function(*args, **kwargs)
        return placed(result, True) if gpu and name not in MAY_MIX else result
