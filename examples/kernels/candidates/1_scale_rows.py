"""Faster: one multiplication an element, and no diagonal matrix."""

import torch


class ModelNew(torch.nn.Module):
    def forward(self, scales, matrix):
        return scales[:, None] * matrix
