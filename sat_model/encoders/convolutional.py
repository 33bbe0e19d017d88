"""The paper's encoder, VGG-19, and the one that most later implementations use, a ResNet."""

from collections.abc import Mapping

from torch import Tensor, nn

# torchvision takes seconds to import, and the default encoder does without it.


class _Cells(nn.Module):
    def forward(self, maps: Tensor) -> Tensor:
        return maps.flatten(2).transpose(1, 2)  # (P, D, 14, 14) → (P, L, D), row-major


def resnet50(weights: Mapping[str, Tensor]) -> nn.Module:
    from torchvision import models

    network = models.resnet50(replace_stride_with_dilation=[False, False, True]).float()  # stride 16, not 32
    network.load_state_dict(weights)
    return nn.Sequential(*list(network.children())[:-2], _Cells())


def vgg19(weights: Mapping[str, Tensor]) -> nn.Module:
    from torchvision import models

    layers = models.vgg.make_layers(models.vgg.cfgs["E"]).float()
    layers.load_state_dict({name: weights[f"features.{name}"] for name in layers.state_dict()})
    return nn.Sequential(layers[:-1], _Cells())  # before the last pooling, as in the paper
