"""Scales each row of a matrix, as a product with a diagonal matrix."""

import torch


class Model(torch.nn.Module):
    def forward(self, scales, matrix):
        return torch.diag(scales) @ matrix


def get_inputs():
    return [torch.randn(512), torch.randn(512, 256)]


def get_init_inputs():
    return []
